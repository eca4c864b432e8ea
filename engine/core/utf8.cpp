#include "engine/core/utf8.h"

#include <array>
#include <locale>

namespace stridescope::utf8 {
namespace {

const auto& converter() {
    return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
}

}  // namespace

Character first(std::string_view text) {
    if (static_cast<unsigned char>(text.front()) < 0x80) return {static_cast<char32_t>(text.front()), 1};
    const auto* begin = reinterpret_cast<const char8_t*>(text.data());
    const char8_t* next = begin;
    char32_t code = 0;
    char32_t* end = nullptr;
    std::mbstate_t state{};
    converter().in(state, begin, begin + text.size(), next, &code, &code + 1, end);
    if (next == begin || (code >= 0xd800 && code <= 0xdfff)) return {kReplacement, 1};
    return {code, static_cast<std::size_t>(next - begin)};
}

std::string encoded(char32_t code) {
    std::array<char8_t, 4> bytes{};
    char8_t* end = bytes.data();
    const char32_t* next = nullptr;
    std::mbstate_t state{};
    converter().out(state, &code, &code + 1, next, bytes.data(), bytes.data() + bytes.size(), end);
    return {bytes.data(), end};
}

std::size_t firstInvalid(std::string_view text) {
    for (std::size_t at = 0; at < text.size();) {
        const Character next = first(text.substr(at));
        if (next.code == kReplacement && next.bytes == 1) return at;
        at += next.bytes;
    }
    return std::string_view::npos;
}

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes) return std::string(text);
    while (bytes > 0 && isContinuation(text[bytes])) --bytes;
    return std::string(text.substr(0, bytes)) + "…";
}

}  // namespace stridescope::utf8
