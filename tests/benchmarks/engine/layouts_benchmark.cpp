// Large operations beside a threaded memcpy ("of_copy"), Eigen ("x_eigen") and PyTorch ("x_torch").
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
    if (const std::optional<double> seconds = torchSeconds(lines)) state.counters["x_torch"] = *seconds / shortest[0];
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

using Random = std::mt19937;

/// Permutes the axes so that none merge.
Permutation randomAxes(int rank, Random& random) {
    Permutation axes = identityPermutation(rank);
    while (std::ranges::adjacent_find(axes, [](int one, int next) { return next == one + 1; }) != axes.end()) {
        for (int last = rank - 1; last > 0; --last) std::swap(axes[last], axes[random() % (last + 1)]);
    }
    return axes;
}

/// A kind of random permutation: its ranks, and the range of an extent. The inner axes are the last of either side.
struct Family {
    const char* name = nullptr;
    int lowestRank = 2;
    std::pair<double, double> innerExtents;
    std::pair<double, double> otherExtents;
};

/// Draws extents evenly over their orders of magnitude, until they make about 200 MB of float32.
Shape randomShape(const Family& family, const Permutation& axes, Random& random) {
    while (true) {
        Shape shape;
        double cells = 1;
        for (int axis = 0; axis < std::ssize(axes); ++axis) {
            const bool isInner = axis + 1 == std::ssize(axes) || axis == axes.back();
            const auto [fewest, most] = isInner ? family.innerExtents : family.otherExtents;
            shape.push_back(
                std::llround(fewest * std::pow(most / fewest, static_cast<double>(random() % 1001) / 1000)));
            cells *= static_cast<double>(shape.back());
        }
        if (cells > 45e6 && cells < 55e6) return shape;
    }
}

/// The last case's counters have the geometric mean and the worst of all.
void addRandomPermutations() {
    constexpr int kCasesPerFamily = 20;
    constexpr int kHighestRank = 6;
    Random random(2026);
    const auto shares = std::make_shared<std::vector<double>>();
    for (const Family& family : {Family{"wide", 2, {8, 50'000}, {2, 50'000}}, Family{"short", 3, {3, 32}, {2, 4e6}},
                                 Family{"even", 5, {15, 35}, {15, 40}}}) {
        for (int number = 0; number < kCasesPerFamily; ++number) {
            const Permutation axes =
                randomAxes(family.lowestRank + number % (kHighestRank + 1 - family.lowestRank), random);
            const Shape shape = randomShape(family, axes, random);
            add(fmt::format("random/{}/{}/{}", family.name, fmt::join(shape, "x"), fmt::join(axes, "")), kRounds / 2,
                [=](benchmark::State& state) {
                    shares->push_back(std::log(measurePermutation(state, shape, axes, DType::Float32, true)));
                    state.counters["mean_so_far"] =
                        std::exp(std::reduce(shares->begin(), shares->end()) / static_cast<double>(shares->size()));
                    state.counters["worst_so_far"] = std::exp(std::ranges::min(*shares));
                });
        }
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
    const std::string photo = "a = (rand(2160, 3840, 3) * 255).to(uint8)";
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

void addReductions() {
    const std::string a = "a = rand(4096, 4096)";
    addLines("reduce/rows", {a, "a.sum(1)"}, eigen::sumRows);
    addLines("reduce/columns", {a, "a.sum(0)"}, eigen::sumColumns);
    addLines("reduce/transposed", {a, "a.T.sum()"});
    addLines("reduce/short-rows", {"a = rand(5000000, 3)", "a.sum(1)"});
    addLines("reduce/long-rows", {"a = rand(3, 5000000)", "a.sum(1)"});
    addLines("reduce/channel-peaks", {"a = rand(32, 64, 96, 96)", "amax(abs(a), (0, 2, 3))"});
    addLines("reduce/argmax", {a, "a.argmax(1)"});
    addLines("reduce/squared-error", {a, "b = rand(4096, 4096, seed=1)", "((a - b) ** 2).mean(1)"},
             eigen::squaredError);
    addLines("reduce/softmax", {a, "softmax(a, -1)"});
    addLines("reduce/layer-norm", {"a = rand(20000, 768)", "layer_norm(a, (768,))"});
}

void addProducts() {
    addLines("product/square", {"a = rand(1536, 1536)", "b = rand(1536, 1536, seed=1)", "a @ b"}, eigen::squareProduct);
    addLines("product/linear", {"a = rand(512, 2048)", "b = rand(4096, 2048)", "a @ b.mT"}, eigen::linear);
    addLines("product/heads", {"a = rand(32, 512, 64)", "b = rand(32, 512, 64, seed=1)", "a @ b.mT"});
    addLines("product/vector-by-rows", {"a = rand(1, 4096)", "b = rand(8192, 4096)", "a @ b.mT"});
    addLines("product/vector-by-columns", {"a = rand(1, 4096)", "b = rand(4096, 8192)", "a @ b"});
}

void addLookups() {
    const std::string a = "a = rand(4096, 4096)";
    addLines("assemble/concatenate", {a, "b = rand(4096, 4096, seed=1)", "cat([a, b], 1)"});
    addLines("assemble/rows-by-index", {"a = rand(32768, 1024)", "i = argsort(rand(32768))", "a[i]"});
    addLines("assemble/by-mask", {a, "m = rand(4096, 4096, seed=1) > 0.5", "a[m]"});
}

[[maybe_unused]] const bool kLayoutsAdded =
    (addPermutations(), addArithmetic(), addReductions(), addProducts(), addLookups(), addRandomPermutations(), true);

}  // namespace
}  // namespace stridescope::benchmarks
