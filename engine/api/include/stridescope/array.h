#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stridescope/error.h"

namespace stridescope {

/// Statistics of an array's values. A complex cell counts as its magnitude.
struct ArrayHealth {
    std::int64_t nans = 0;
    std::int64_t infinities = 0;
    std::int64_t zeros = 0;
    /// Over the finite cells, and empty if there are none. The deviation divides by n.
    std::optional<double> minimum;
    std::optional<double> maximum;
    std::optional<double> mean;
    std::optional<double> deviation;
};

/// A tensor whose values never change. Copies share them, and any thread may use one.
class Array {
public:
    using Extents = std::vector<std::int64_t>;

    /// Copies cells that lie in row-major order and native byte order. `dtype` is a name such as "float32".
    Array(std::string_view dtype, const Extents& shape, std::span<const std::byte> cells);

    std::string_view dtype() const;
    const Extents& shape() const;
    /// The cell at c lies at `offset() + c[0] * strides()[0] + ...` of its storage, counted in elements.
    const Extents& strides() const;
    std::int64_t offset() const;

    /// Returns one cell, or the real part of a complex one. For integers past 2^53, use `bytes`.
    double at(const Extents& coordinate) const;
    /// A copy of all cells, as the constructor takes them.
    std::vector<std::byte> bytes() const;
    ArrayHealth health() const;

private:
    friend struct ArrayAccess;
    struct State;

    explicit Array(std::shared_ptr<const State> state) : state_(std::move(state)) {}

    std::shared_ptr<const State> state_;
};

using Arrays = std::map<std::string, Array, std::less<>>;

/// Loads every tensor of a file, in any format that the worksheet's `load` reads. Uncompressed values are mapped.
/// It throws if any of them cannot be read; `load(path, "name")` in `compute` reads one alone.
Arrays loadArrays(const std::filesystem::path& path);

/// Writes .npy (one array), .npz or .safetensors, by the extension. The file is replaced whole or not at all.
void saveArrays(const std::filesystem::path& path, const Arrays& arrays);

}  // namespace stridescope
