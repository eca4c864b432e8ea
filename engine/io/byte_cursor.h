#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "engine/io/readers.h"

namespace stridescope::io {

/// Reads a number that lies at `bytes` in this byte order. It need not be aligned.
template <typename Number>
Number numberAt(const void* bytes, bool isBigEndian) {
    std::array<char, sizeof(Number)> copy;
    std::copy_n(static_cast<const char*>(bytes), copy.size(), copy.begin());
    if (isBigEndian) std::ranges::reverse(copy);
    return std::bit_cast<Number>(copy);
}

/// Reads a header from front to back. A read past the end fails, and says that the file was cut short.
class ByteCursor {
public:
    /// `what` is for that message: "the header".
    ByteCursor(std::string_view bytes, std::string_view what) : bytes_(bytes), what_(what) {}

    Index position() const { return position_; }
    std::string_view rest() const { return bytes_.substr(position_); }

    Result<std::string_view> take(std::uint64_t count) {
        if (count > rest().size()) {
            const auto needed = static_cast<Index>(std::min<std::uint64_t>(count, kLargestIndex - position_));
            return cutShort(what_, position_ + needed, std::ssize(bytes_));
        }
        const std::string_view taken = rest().substr(0, count);
        position_ += std::ssize(taken);
        return taken;
    }

    template <typename Number>
    Result<Number> number(bool isBigEndian = false) {
        return numberAt<Number>(TRY(take(sizeof(Number))).data(), isBigEndian);
    }

    /// Takes a length of this type, and then that many bytes.
    template <typename Length>
    Result<std::string_view> string(bool isBigEndian = false) {
        return take(TRY(number<Length>(isBigEndian)));
    }

private:
    std::string_view bytes_;
    std::string_view what_;
    Index position_ = 0;
};

}  // namespace stridescope::io
