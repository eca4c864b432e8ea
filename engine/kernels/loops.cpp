#include "engine/kernels/loops.h"

#include <cstring>

namespace stridescope::kernels {
namespace {

/// The last group overlaps the one before it, whose cells it writes again with the same values.
void runLastGroup(const Loop& loop, Inputs inputs, void* out, Index count) {
    const Index first = count - kGroupCells;
    std::array<const void*, 3> shifted{};
    for (std::size_t i = 0; i < shifted.size() && loop.inputSizes[i] != 0; ++i) {
        shifted[i] = static_cast<const std::byte*>(inputs[i]) + first * loop.inputSizes[i];
    }
    loop.run(shifted.data(), static_cast<std::byte*>(out) + first * loop.outputSize, kGroupCells);
}

void runPaddedGroup(const Loop& loop, Inputs inputs, void* out, Index count) {
    using Group = std::array<std::uint64_t, kGroupCells>;
    std::array<Group, 3> padded;
    for (std::size_t i = 0; i < padded.size() && loop.inputSizes[i] != 0; ++i) {
        std::memset(padded[i].data(), 0, kGroupCells * loop.inputSizes[i]);
        std::memcpy(padded[i].data(), inputs[i], count * loop.inputSizes[i]);
    }
    const std::array<const void*, 3> paddedInputs{padded[0].data(), padded[1].data(), padded[2].data()};
    Group result;
    loop.run(paddedInputs.data(), result.data(), kGroupCells);
    std::memcpy(out, result.data(), count * loop.outputSize);
}

}  // namespace

void runLoop(const Loop& loop, Inputs inputs, void* out, Index count) {
    const Index ragged = loop.needsWholeGroups ? count % kGroupCells : 0;
    loop.run(inputs, out, count - ragged);
    if (ragged == 0) return;
    if (count < kGroupCells) {
        runPaddedGroup(loop, inputs, out, count);
    } else {
        runLastGroup(loop, inputs, out, count);
    }
}

}  // namespace stridescope::kernels
