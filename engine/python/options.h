#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "engine/core/index.h"

namespace stridescope {

enum class Library { NumPy, PyTorch };

constexpr std::string_view nameOf(Library library) {
    return library == Library::NumPy ? "NumPy" : "PyTorch";
}

/// The code writes out tensors that Python cannot make again, such as random ones, up to this many cells.
inline constexpr Index kMaxEmbeddedCells = 256;

struct CodeOptions {
    Library library = Library::NumPy;
    /// If set, only the line at this position is exported. Its code uses the names of the lines above it.
    std::optional<std::size_t> line;
    /// The .npz archive that holds the larger of such tensors.
    std::filesystem::path dataFile = "data.npz";
    /// Whether the code looks for that archive in its own folder.
    bool isBesideData = false;
};

}  // namespace stridescope
