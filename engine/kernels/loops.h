#pragma once

#include <array>
#include <cstdint>

#include "engine/kernels/kernels.h"

/// What stands behind `apply` and `cast`: the loops, and the files that have them.
namespace stridescope::kernels {

/// A whole number of vectors of every type, on every target.
inline constexpr Index kGroupCells = 64;

using Inputs = const void* const*;

struct Loop {
    void (*run)(Inputs inputs, void* out, Index count) = nullptr;
    /// In bytes; 0 past the last input.
    std::array<std::uint8_t, 3> inputSizes{};
    std::uint8_t outputSize = 0;
    /// A vector loop takes only multiples of `kGroupCells`.
    bool needsWholeGroups = false;

    explicit operator bool() const { return run != nullptr; }
};

/// Runs any number of cells. A ragged end goes through the same code as the rest, so it gets the same bits.
void runLoop(const Loop& loop, Inputs inputs, void* out, Index count);

// Each of these gives an empty loop for what it does not have.

const Loop& arithmeticLoop(Op op, DType type);
const Loop& mathLoop(Op op, DType type);
Loop scalarLoop(Op op, DType type);
Loop complexLoop(Op op, DType type);
const Loop& vectorCastLoop(DType from, DType to);

/// `find(key, dtype)`, worked out by the compiler for every pair, since a search would cost more than a short loop.
template <auto find, auto kLastKey>
const Loop& lookUpLoop(decltype(kLastKey) key, DType dtype) {
    static constexpr auto kTable = [] {
        std::array<std::array<Loop, kDTypes.size()>, static_cast<std::size_t>(kLastKey) + 1> table{};
        for (std::size_t row = 0; row < table.size(); ++row) {
            for (std::size_t column = 0; column < kDTypes.size(); ++column) {
                table[row][column] = find(static_cast<decltype(kLastKey)>(row), kDTypes[column].dtype);
            }
        }
        return table;
    }();
    return kTable[static_cast<std::size_t>(key)][static_cast<std::size_t>(dtype)];
}

/// `function` of each cell, one at a time.
template <typename In, auto function>
constexpr Loop unaryCellLoop() {
    using Out = decltype(function(In{}));
    const auto run = [](Inputs inputs, void* out, Index count) {
        const auto* in = static_cast<const In*>(inputs[0]);
        for (Index i = 0; i < count; ++i) static_cast<Out*>(out)[i] = function(in[i]);
    };
    return {run, {sizeof(In)}, sizeof(Out)};
}

template <typename In, auto function>
constexpr Loop binaryCellLoop() {
    using Out = decltype(function(In{}, In{}));
    const auto run = [](Inputs inputs, void* out, Index count) {
        const auto* left = static_cast<const In*>(inputs[0]);
        const auto* right = static_cast<const In*>(inputs[1]);
        for (Index i = 0; i < count; ++i) static_cast<Out*>(out)[i] = function(left[i], right[i]);
    };
    return {run, {sizeof(In), sizeof(In)}, sizeof(Out)};
}

}  // namespace stridescope::kernels
