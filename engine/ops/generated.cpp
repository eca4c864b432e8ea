#include "engine/ops/generated.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "engine/core/float_format.h"
#include "engine/ops/run.h"

namespace stridescope {
namespace {

using Pattern = recipe::Generator::Pattern;

/// The SplitMix64 generator, started anew for each cell.
class CellRandom {
public:
    CellRandom(std::uint64_t seed, Index cell)
        : state_(mixed(mixed(seed) + kIncrement * static_cast<std::uint64_t>(cell))) {}

    /// A multiple of 2^-bits in [0, 1).
    double uniform(int bits = 53) {
        state_ += kIncrement;
        return static_cast<double>(static_cast<std::int64_t>(mixed(state_) >> (64 - bits) << (53 - bits))) * 0x1p-53;
    }

    /// Marsaglia's polar method.
    double normal() {
        while (true) {
            const double x = 2 * uniform() - 1;
            const double y = 2 * uniform() - 1;
            const double square = x * x + y * y;
            if (square > 0 && square < 1) return x * std::sqrt(-2 * portableLog(square) / square);
        }
    }

private:
    static constexpr std::uint64_t kIncrement = 0x9e3779b97f4a7c15;

    static std::uint64_t mixed(std::uint64_t value) {
        value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
        value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
        return value ^ (value >> 31);
    }

    /// The last bit of std::log differs between C libraries. This series uses only what IEEE 754 fixes.
    static double portableLog(double value) {
        int exponent = 0;
        const double fraction = std::frexp(value, &exponent) * std::numbers::sqrt2;
        const double ratio = (fraction - 1) / (fraction + 1);
        double series = 0;
#pragma GCC unroll 9
        for (int power = 17; power >= 1; power -= 2) series = series * (ratio * ratio) + 1.0 / power;
        return std::min(0.0, 2 * ratio * series + (exponent - 0.5) * std::numbers::ln2);
    }

    std::uint64_t state_;
};

/// Makes cells as int64 or float64, a few at a time, and casts them.
template <typename T, typename CellAt>
void generateAs(DType target, Index first, Index count, std::byte* out, CellAt cellAt) {
    constexpr DType kMade = std::is_integral_v<T> ? DType::Int64 : DType::Float64;
    std::array<T, 512> made;
    for (Index done = 0; done < count; done += std::ssize(made)) {
        const Index taken = std::min(std::ssize(made), count - done);
        for (Index k = 0; k < taken; ++k) made[k] = cellAt(first + done + k);
        kernels::cast(kMade, target, made.data(), out + done * sizeOf(target), taken);
    }
}

void generateRamp(const Node& node, const recipe::Generator& ramp, Index first, Index count, std::byte* out) {
    if (ramp.first.dtype() == DType::Int64) {
        generateAs<std::int64_t>(node.dtype(), first, count, out,
                                 [start = ramp.first.bits(), step = ramp.step.bits()](Index cell) {
                                     return static_cast<std::int64_t>(start + static_cast<std::uint64_t>(cell) * step);
                                 });
        return;
    }
    const double start = ramp.first.toDouble();
    const double step = ramp.step.toDouble();
    const Index lastCell = ramp.last ? node.count() - 1 : -1;
    const double last = ramp.last.value_or(Scalar()).toDouble();
    const bool floors = isInteger(node.dtype());
    generateAs<double>(node.dtype(), first, count, out, [&](Index cell) {
        const double value = cell == lastCell ? last : start + static_cast<double>(cell) * step;
        return floors ? std::floor(value) : value;
    });
}

/// Makes the cells [first, first + count) of the node.
void generate(const Node& node, const recipe::Generator& how, Index first, Index count, std::byte* out) {
    const DType dtype = node.dtype();
    switch (how.pattern) {
        case Pattern::Constant: kernels::fill(sizeOf(dtype), how.first.data(), out, count); break;
        case Pattern::Ramp: generateRamp(node, how, first, count, out); break;
        case Pattern::Identity:
            generateAs<std::int64_t>(dtype, first, count, out, [&, columns = node.shape().back()](Index cell) {
                return cell % columns - cell / columns == how.diagonal ? 1 : 0;
            });
            break;
        case Pattern::Uniform:
            // No more bits than the dtype has, or rounding could reach 1.
            generateAs<double>(dtype, first, count, out, [&, bits = formatOf(dtype).mantissaBits + 1](Index cell) {
                return CellRandom(how.seed, cell).uniform(bits);
            });
            break;
        case Pattern::Normal:
            generateAs<double>(dtype, first, count, out,
                               [&](Index cell) { return CellRandom(how.seed, cell).normal(); });
            break;
    }
}

Result<Tensor> generated(const recipe::Generator& how, const Shape& shape, int workers, const Permutation& order = {}) {
    TRY(checkedCount(shape));
    return filled(
        {.recipe = std::make_unique<recipe::Generated>(how), .nest = nestFilling(shape, how.dtype), .workers = workers},
        order);
}

Result<Tensor> drawn(Pattern pattern, const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    if (!isFloat(dtype)) {
        return fail(FailureKind::TypeMismatch, "Random values are floats, not {0}. Scale them, then use astype({0}).",
                    nameOf(dtype));
    }
    return generated({.pattern = pattern, .dtype = dtype, .seed = seed}, shape, workers);
}

}  // namespace

Pass recipe::Generated::plan(const Node& node) const {
    return Pass::unfused(node);
}

Result<StoragePtr> recipe::Generated::run(Run& run) const {
    const Node& node = run.node;
    return run.fill(generator.pattern >= Pattern::Uniform ? 5 : 0.3, [&](std::byte* output) {
        return [&, output](Index number, bool) {
            const Tile tile = run.record.loop.tileAt(number);
            generate(node, generator, tile.firstColumn, tile.columns, output + tile.firstColumn * sizeOf(node.dtype()));
        };
    });
}

std::optional<Scalar> recipe::Generated::cellAt(const Node& node, Index address, CellEvaluator& /*cells*/) const {
    alignas(16) std::array<std::byte, 16> bytes{};
    generate(node, generator, address, 1, bytes.data());
    return Scalar(node.dtype(), bytes.data());
}

namespace ops {

Result<Tensor> full(const Shape& shape, const Scalar& value, int workers, const Permutation& order) {
    Tensor tensor = TRY(generated({Pattern::Constant, value.dtype(), value}, shape, workers, order));
    tensor.fill = value;
    return tensor;
}

Result<Tensor> arange(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, int workers) {
    if (step.isZero()) return fail(FailureKind::InvalidArgument, "The step is 0, so the range would never end.");
    const bool isWhole = start.dtype() == DType::Int64;
    const double from = start.toDouble();
    // The quotient of two 64-bit integers is exact enough in a long double for its ceiling to be right.
    const long double steps = isWhole
                                  ? (static_cast<long double>(stop.toInteger()) - start.toInteger()) / step.toInteger()
                                  : (stop.toDouble() - from) / step.toDouble();
    if (!(steps < 0x1p63L)) {
        return fail(FailureKind::InvalidShape, "A range from {} to {} by {} has no count that fits 2^63 - 1.",
                    start.text(), stop.text(), step.text());
    }
    const Index count = steps > 0 ? static_cast<Index>(std::ceil(steps)) : 0;
    // NumPy steps by the distance between the first two values.
    const Scalar distance = isWhole ? step : Scalar((from + step.toDouble()) - from);
    return generated({Pattern::Ramp, dtype, start, distance}, {count}, workers);
}

Result<Tensor> linspace(double start, double stop, Index count, bool withEnd, DType dtype, int workers) {
    const double gaps = static_cast<double>(count) - (withEnd ? 1 : 0);
    recipe::Generator ramp{Pattern::Ramp, dtype, Scalar(start), Scalar(gaps > 0 ? (stop - start) / gaps : 0.0)};
    if (withEnd && count > 1) ramp.last = Scalar(stop);
    return generated(ramp, {count}, workers);
}

Result<Tensor> eye(Index rows, Index columns, DType dtype, int workers, Index diagonal) {
    return generated({.pattern = Pattern::Identity, .dtype = dtype, .diagonal = diagonal}, {rows, columns}, workers);
}

Result<Tensor> rand(const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    return drawn(Pattern::Uniform, shape, seed, dtype, workers);
}

Result<Tensor> randn(const Shape& shape, std::uint64_t seed, DType dtype, int workers) {
    return drawn(Pattern::Normal, shape, seed, dtype, workers);
}

}  // namespace ops
}  // namespace stridescope
