// The six orders of a matrix product as `for` blocks, beside the same scalar loops in C++.
#include <fmt/format.h>

#include <array>
#include <string>
#include <vector>

#include "tests/benchmarks/engine/measure.h"

namespace stridescope::benchmarks {
namespace {

constexpr int kSide = 512;
using Matrix = std::array<std::array<float, kSide>, kSide>;

/// The parameters are the depths of i, j and k.
template <int kI, int kJ, int kK>
[[gnu::noinline]] void multiplyInOrder(const Matrix& a, const Matrix& b, Matrix& __restrict c) {
    for (int outer = 0; outer < kSide; ++outer) {
        for (int middle = 0; middle < kSide; ++middle) {
            for (int inner = 0; inner < kSide; ++inner) {
                const std::array at{outer, middle, inner};
                c[at[kI]][at[kJ]] += a[at[kI]][at[kK]] * b[at[kK]][at[kJ]];
            }
        }
    }
}

template <int kI, int kJ, int kK>
bool addOrder() {
    std::string order = "...";
    order[kI] = 'i';
    order[kJ] = 'j';
    order[kK] = 'k';
    add("loops/" + order, 5, [order](benchmark::State& state) {
        TimedLine block({"a = ones(512, 512)", "b = ones(512, 512)", "c = zeros(512, 512)",
                         fmt::format("for {} in range(512):\n for {} in range(512):\n  for {} in range(512):\n"
                                     "   c[i, j] += a[i, k] * b[k, j]",
                                     order[0], order[1], order[2])});
        std::vector<Matrix> matrices(3);
        const auto compiled = [&] { multiplyInOrder<kI, kJ, kK>(matrices[0], matrices[1], matrices[2]); };
        const std::vector<double> shortest =
            race(state, {[&] { return block.seconds(); }, [&] { return secondsOf(compiled); }});
        state.counters["x_compiled"] = shortest[0] / shortest[1];
    });
    return true;
}

[[maybe_unused]] const bool kHasOrders = addOrder<0, 1, 2>() && addOrder<0, 2, 1>() && addOrder<1, 0, 2>() &&
                                         addOrder<2, 0, 1>() && addOrder<1, 2, 0>() && addOrder<2, 1, 0>();

}  // namespace
}  // namespace stridescope::benchmarks
