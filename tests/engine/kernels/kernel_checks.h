#pragma once

#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "engine/core/scalar.h"
#include "engine/kernels/kernels.h"
#include "tests/support/targets.h"

namespace stridescope::testing {

using CellBytes = std::vector<std::byte>;
using CellList = std::vector<Scalar>;

/// Around every vector width and the group of 64 cells.
inline constexpr std::array<Index, 14> kAwkwardCounts{0, 1, 2, 3, 7, 8, 15, 17, 33, 63, 64, 65, 129, 200};

/// Room for a kernel's output, `shift` bytes off alignment, between bytes that must not change.
class GuardedOutput {
public:
    GuardedOutput(Index size, Index shift) : start_(kGuard + shift), bytes_(start_ + size + kGuard, kUntouched) {}

    std::byte* data() { return bytes_.data() + start_; }
    CellBytes content() const { return {bytes_.begin() + start_, bytes_.end() - kGuard}; }
    bool isIntact() const {
        static const CellBytes guard(kGuard, kUntouched);
        return std::equal(guard.begin(), guard.end(), bytes_.begin() + start_ - kGuard) &&
               std::equal(guard.begin(), guard.end(), bytes_.end() - kGuard);
    }

    /// Guards included.
    bool operator==(const GuardedOutput& other) const {
        return bytes_.size() == other.bytes_.size() &&
               std::memcmp(bytes_.data(), other.bytes_.data(), bytes_.size()) == 0;
    }

private:
    static constexpr Index kGuard = 128;
    static constexpr std::byte kUntouched{0xa5};

    Index start_;
    CellBytes bytes_;
};

inline CellBytes packCells(const CellList& cells) {
    const int size = sizeOf(cells.front().dtype());
    CellBytes bytes(cells.size() * size);
    for (std::size_t i = 0; i < cells.size(); ++i) std::memcpy(&bytes[i * size], cells[i].data(), size);
    return bytes;
}

/// Same bits, but for the payload of a NaN.
inline bool isSameCell(const Scalar& actual, const Scalar& expected) {
    if (actual == expected) return true;
    if (!isComplex(actual.dtype())) return actual.isNan() && expected.isNan();
    return isSameCell(actual.real(), expected.real()) && isSameCell(actual.imaginary(), expected.imaginary());
}

/// Zeros, limits and specials, then `randomCount` cells of random bits.
inline CellList edgeCells(DType dtype, int randomCount) {
    CellList cells;
    for (const double size :
         {0.0, 0.1, 0.5, 1.0, 2.0, 3.0, 7.5, 127.0, 128.0, 0x1p15, 0x1p31, 0x1p63, 1e-40, HUGE_VAL, std::nan("")}) {
        for (const double value : {size, -size}) cells.push_back(Scalar(value).as(dtype));
    }
    std::mt19937_64 random(1);
    for (int i = 0; i < randomCount; ++i) {
        const std::array bits{random(), random()};
        cells.push_back(dtype == DType::Bool ? Scalar(bits[0] % 2 == 1) : Scalar(dtype, bits.data()));
    }
    return cells;
}

using KernelCall = std::function<void(std::span<const void* const> inputs, void* out, Index count)>;
using CellJudge = std::function<bool(const Scalar& actual, Index position)>;

/// On every target: `isRight` accepts each cell, and any range of the inputs gives the same cells and no more.
inline void checkKernel(const std::string& name, const KernelCall& call, const std::vector<CellList>& inputs,
                        DType resultType, const CellJudge& isRight) {
    std::vector<CellBytes> packed(inputs.size());
    std::ranges::transform(inputs, packed.begin(), packCells);
    const auto total = static_cast<Index>(inputs[0].size());
    const int size = sizeOf(resultType);
    const auto run = [&](Index first, Index count) {
        std::vector<const void*> pointers(inputs.size());
        for (std::size_t i = 0; i < inputs.size(); ++i) pointers[i] = &packed[i][first * sizeOf(inputs[i][0].dtype())];
        GuardedOutput out(count * size, first % 5 * size);
        call(pointers, out.data(), count);
        return out;
    };
    forEachTarget([&] {
        GuardedOutput whole = run(0, total);
        QVERIFY2(whole.isIntact(), name.c_str());
        const std::byte* results = whole.data();
        for (Index i = 0; i < total; ++i) {
            const Scalar actual(resultType, results + i * size);
            if (isRight(actual, i)) continue;
            std::string operands;
            for (const CellList& input : inputs) operands += ' ' + input[i].text();
            QFAIL(fmt::format("{} of{} gave {}", name, operands, actual.text()).c_str());
        }
        for (const Index wanted : kAwkwardCounts) {
            const Index first = wanted % 11;
            const Index count = std::min(wanted, total - first);
            GuardedOutput part = run(first, count);
            QVERIFY2(part.isIntact() && std::memcmp(part.data(), results + first * size, count * size) == 0,
                     name.c_str());
        }
    });
}

inline void checkExactKernel(const std::string& name, const KernelCall& call, const std::vector<CellList>& inputs,
                             const CellList& expected) {
    checkKernel(name, call, inputs, expected[0].dtype(),
                [&](const Scalar& actual, Index i) { return isSameCell(actual, expected[i]); });
}

inline KernelCall callOf(kernels::Op op, DType type) {
    return [=](auto inputs, void* out, Index count) { kernels::apply(op, type, inputs, out, count); };
}

inline std::string labelOf(kernels::Op op, DType dtype) {
    return fmt::format("operation {} on {}", static_cast<int>(op), nameOf(dtype));
}

}  // namespace stridescope::testing
