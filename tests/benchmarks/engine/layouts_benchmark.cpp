// Large operations beside a threaded memcpy ("of_copy") and Eigen ("x_eigen").
#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <random>

#include "engine/core/text.h"
#include "engine/storage/memory.h"
#include "tests/benchmarks/engine/eigen_peer.h"
#include "tests/benchmarks/engine/measure.h"

namespace stridescope::benchmarks {
namespace {

constexpr int kRounds = 6;

using Peer = std::function<void(const eigen::Arrays&)>;

/// Sets the counters, and returns the share of copy speed.
double measureLines(benchmark::State& state, const std::vector<std::string>& lines, const Peer& peer) {
    TimedLine timed(lines);
    std::vector<Contender> contenders{[&] { return timed.seconds(); }, [&] { return copySeconds(timed.bytes()); }};
    eigen::Arrays arrays;
    const auto peerResult = ResultBuffer::allocate(peer ? timed.result().bytes() : 0).value();
    if (peer) {
        for (std::size_t line = 0; line + 1 < lines.size(); ++line) arrays.in.push_back(timed.dataOf(line));
        arrays.out = peerResult->data();
        contenders.emplace_back([&] { return secondsOf([&] { peer(arrays); }); });
    }
    const std::vector<double> shortest = race(state, contenders);
    if (peer) state.counters["x_eigen"] = shortest[2] / shortest[0];
    return state.counters["of_copy"] = shortest[1] / shortest[0];
}

void addLines(const std::string& name, const std::vector<std::string>& lines, const Peer& peer = {}) {
    add(name, kRounds, [=](benchmark::State& state) { measureLines(state, lines, peer); });
}

double measurePermutation(benchmark::State& state, const Shape& shape, const Permutation& axes, DType dtype,
                          bool withEigen) {
    const Peer peer = [&](const eigen::Arrays& arrays) {
        eigen::permute(sizeOf(dtype), arrays.in[0], shape, axes, arrays.out);
    };
    return measureLines(state,
                        {fmt::format("a = ones({}, dtype={})", tupleText(shape), nameOf(dtype)),
                         fmt::format("a.permute({}).contiguous()", fmt::join(axes, ", "))},
                        withEigen ? peer : Peer());
}

void addPermutation(const std::string& name, const Shape& shape, const Permutation& axes, DType dtype = DType::Float32,
                    bool withEigen = true) {
    add("permute/" + name, kRounds,
        [=](benchmark::State& state) { measurePermutation(state, shape, axes, dtype, withEigen); });
}

/// About 200 MB of float32 at rank 2 to 6. Extents are drawn over a wide range, so most are odd or ragged.
void addRandomPermutations() {
    constexpr int kCases = 30;
    constexpr double kCells = 50e6;
    std::mt19937 random(2026);
    const auto shares = std::make_shared<std::vector<double>>();
    for (int number = 0; number < kCases; ++number) {
        const int rank = 2 + number % 5;
        Shape shape;
        for (int left = rank; left > 0; --left) {
            const double even = std::pow(kCells / static_cast<double>(countOf(shape)), 1.0 / left);
            const double spread = left == 1 ? 1 : std::exp2(static_cast<double>(random() % 4001) / 1000 - 2);
            shape.push_back(std::max<Index>(2, std::llround(even * spread)));
        }
        Permutation axes = identityPermutation(rank);
        while (axes == identityPermutation(rank)) {
            for (int last = rank - 1; last > 0; --last) std::swap(axes[last], axes[random() % (last + 1)]);
        }
        add(fmt::format("random/{}/{}", fmt::join(shape, "x"), fmt::join(axes, "")), kRounds / 2,
            [=](benchmark::State& state) {
                shares->push_back(std::log(measurePermutation(state, shape, axes, DType::Float32, true)));
                state.counters["mean_so_far"] =
                    std::exp(std::reduce(shares->begin(), shares->end()) / static_cast<double>(shares->size()));
            });
    }
}

void addPermutations() {
    addPermutation("square", {4096, 4096}, {1, 0});
    addPermutation("odd", {4099, 4093}, {1, 0});
    addPermutation("nchw-to-nhwc", {32, 64, 96, 96}, {0, 2, 3, 1});
    addPermutation("nhwc-to-nchw", {32, 96, 96, 64}, {0, 3, 1, 2});
    addPermutation("heads", {4, 2048, 32, 64}, {0, 2, 1, 3});
    addPermutation("reverse-6d", {16, 15, 15, 15, 15, 24}, {5, 4, 3, 2, 1, 0});
    addPermutation("photo-to-planes", {4320, 7680, 3}, {2, 0, 1}, DType::UInt8);
    addPermutation("planes-to-photo", {3, 4320, 7680}, {1, 2, 0}, DType::UInt8);
    addPermutation("photo-transposed", {4320, 7680, 3}, {1, 0, 2}, DType::UInt8);
    addPermutation("float16", {4096, 11008}, {1, 0}, DType::Float16);
    addPermutation("uint8", {9001, 9011}, {1, 0}, DType::UInt8, false);
    addPermutation("float64", {3001, 3500}, {1, 0}, DType::Float64, false);
    addPermutation("complex128", {2001, 2500}, {1, 0}, DType::Complex128, false);
    addPermutation("pairs", {2000, 3001, 2}, {1, 0, 2});
    addPermutation("small-squares", {300'000, 8, 8}, {0, 2, 1});
    addPermutation("kernels", {1024, 2048, 3, 3}, {2, 3, 1, 0});
}

void addArithmetic() {
    const std::string a = "a = rand(4096, 4096) - 0.5";
    const std::string b = "b = rand(4096, 4096, seed=1)";
    const std::string mask = "m = rand(4096, 4096, seed=2) > 0.5";
    const std::string images = "a = rand(32, 64, 96, 96)";
    const std::string photo = "a = (rand(2160, 3840, 3) * 255).astype(uint8)";
    addLines("pointwise/add", {a, b, "a + b"}, eigen::add);
    addLines("pointwise/bias", {images, "b = rand(64, 1, 1)", "a + b"}, eigen::bias);
    addLines("pointwise/narrow", {"a = rand(2160, 3840, 3)", "b = rand(3)", "a * b"}, eigen::narrow);
    addLines("pointwise/add-transposed", {a, b, "a + b.T"}, eigen::addTransposed);
    addLines("pointwise/exp", {a, "exp(a)"}, eigen::exp);
    addLines("pointwise/reversed", {a, b, "a + b[::-1, ::-1]"});
    addLines("pointwise/per-pixel", {"a = rand(2160, 3840, 3)", "b = rand(2160, 3840, 1)", "a * b"});
    addLines("pointwise/channels-reversed", {"a = rand(2160, 3840, 3)", "a[..., ::-1] * 2"});
    addLines("pointwise/mixed-dtypes", {a, "b = rand(4096, 4096, dtype=float16)", "a * b"});
    addLines("select/random-mask", {mask, a, b, "where(m, a, b)"}, eigen::select);
    addLines("select/broadcast-mask",
             {"m = rand(512, 512) > 0.5", "a = rand(4, 16, 512, 512)", "b = rand(1)", "where(m, a, b)"},
             eigen::selectBroadcast);
    addLines("select/transposed-mask", {mask, a, b, "where(m.T, a, b)"});
    addLines("fused/normalise", {images, "b = rand(64, 1, 1)", "c = rand(64, 1, 1)", "(a - b) / c"}, eigen::normalise);
    addLines("fused/gate", {a, b, "where(a > 0, a * b + 1, b - a)"}, eigen::gate);
    addLines("fused/photo-to-input", {photo, "(a.permute(2, 0, 1).float() / 255 - 0.5) * 2"});
}

/// Each reduces a tensor and its transpose, and reports how much longer the transpose takes.
void addReductions() {
    for (const std::string name : {"max", "sum"}) {
        add("reduce/" + name, kRounds, [=](benchmark::State& state) {
            TimedLine plain({"a = rand(8192, 4096)", name + "(a)"});
            TimedLine transposed({"a = rand(8192, 4096)", name + "(a.T)"});
            const std::vector<double> shortest =
                race(state, {[&] { return plain.seconds(); }, [&] { return transposed.seconds(); },
                             [&] { return copySeconds(plain.bytes()); }});
            state.counters["transposed"] = shortest[1] / shortest[0];
            state.counters["of_copy"] = shortest[2] / shortest[0];
        });
    }
}

[[maybe_unused]] const bool kLayoutsAdded =
    (addPermutations(), addArithmetic(), addReductions(), addRandomPermutations(), true);

}  // namespace
}  // namespace stridescope::benchmarks
