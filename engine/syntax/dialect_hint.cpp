#include "engine/syntax/dialect_hint.h"

#include <algorithm>
#include <array>

#include "engine/core/limits.h"
#include "engine/core/utf8.h"
#include "engine/syntax/tokens.h"

namespace stridescope {

Result<Dialect> parseDialect(std::string_view name) {
    if (const std::optional<Dialect> dialect = dialectNamed(name)) return *dialect;
    return fail(FailureKind::InvalidArgument, "The dialect must be stridescope, numpy or torch, not '{}'.",
                utf8::shortened(name, 40));
}

Dialect libraryUsedIn(std::string_view line) {
    constexpr std::array<std::string_view, 3> kLibraries{"torch", "numpy", "np"};
    const auto isMentioned = [line](std::string_view name) { return line.find(name) != std::string_view::npos; };
    Dialect used = Dialect::Stridescope;
    if (std::ssize(line) > limits::kLineBytes || std::ranges::none_of(kLibraries, isMentioned)) return used;
    bool isImport = false;
    std::string_view before;
    for (Token token = tokenAt(line, 0); token.kind != TokenKind::End;) {
        const Token next = tokenAt(line, token.span.end);
        isImport |= token.text == "import" || token.text == "from";
        if (before != "." && (isImport || next.text == ".") && std::ranges::count(kLibraries, token.text) > 0) {
            if (token.text == "torch") return Dialect::Torch;
            used = Dialect::NumPy;
        }
        before = token.text;
        token = next;
    }
    return used;
}

}  // namespace stridescope
