#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace stridescope {

/// Whose rules a line follows: ours, or exactly those of a library.
enum class Dialect { Stridescope, NumPy, Torch };

inline constexpr std::array kDialects{Dialect::Stridescope, Dialect::NumPy, Dialect::Torch};

/// The name that flags and session files use.
constexpr std::string_view nameOf(Dialect dialect) {
    return dialect == Dialect::NumPy ? "numpy" : dialect == Dialect::Torch ? "torch" : "stridescope";
}

/// The name that people know it by.
constexpr std::string_view titleOf(Dialect dialect) {
    return dialect == Dialect::NumPy ? "NumPy" : dialect == Dialect::Torch ? "PyTorch" : "Stridescope";
}

constexpr std::optional<Dialect> dialectNamed(std::string_view name) {
    for (const Dialect dialect : kDialects) {
        if (nameOf(dialect) == name) return dialect;
    }
    return std::nullopt;
}

}  // namespace stridescope
