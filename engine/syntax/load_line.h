#pragma once

#include "engine/io/tensor_file.h"

/// Reads and writes the text of lines that bring data in.
namespace stridescope {

/// Whether an argument with this keyword gives `load` its path. NumPy calls it `file`.
constexpr bool isPathKeyword(std::string_view keyword) {
    return keyword == "path" || keyword == "file";
}

/// The first call of `load` in a line, if its path and member are written out.
struct LoadCall {
    std::string path;
    std::optional<std::string> member;

    static std::optional<LoadCall> in(std::string_view line);

    bool operator==(const LoadCall&) const = default;
};

/// Rewrites the line so that this call takes the reading's options, in place of arguments of the same names.
std::string withReading(std::string_view line, const io::Reading& reading);

/// Writes a tensor as `tensor([[1, 2], [3, 4]])`, with the same values and dtype. LimitExceeded if a line cannot hold
/// it.
Result<std::string> literalOf(const HeldTensor& held);

}  // namespace stridescope
