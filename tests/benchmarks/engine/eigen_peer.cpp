#include "tests/benchmarks/engine/eigen_peer.h"

#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

namespace stridescope::benchmarks::eigen {
namespace {

template <typename T, int Rank>
using Map = Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>>;

template <std::size_t Rank>
using Extents = std::array<Eigen::Index, Rank>;

const Eigen::ThreadPoolDevice& pool() {
    static Eigen::ThreadPool threads(2);
    static const Eigen::ThreadPoolDevice kDevice(&threads, threads.NumThreads());
    return kDevice;
}

template <typename T = float, std::size_t Rank>
Map<T, Rank> mapped(const void* data, const Extents<Rank>& extents) {
    return {static_cast<T*>(const_cast<void*>(data)), extents};
}

template <typename T, std::size_t Rank>
void shuffle(const void* in, const std::vector<std::int64_t>& shape, const std::vector<int>& axes, void* out) {
    Extents<Rank> from{};
    Extents<Rank> order{};
    Extents<Rank> to{};
    for (std::size_t k = 0; k < Rank; ++k) {
        from[k] = shape[k];
        order[k] = axes[k];
        to[k] = shape[axes[k]];
    }
    mapped<T>(out, to).device(pool()) = mapped<T>(in, from).shuffle(order);
}

constexpr Extents<2> kSquare{4096, 4096};
constexpr Extents<3> kImages{32, 64, 96 * 96};

auto perChannel(const Map<float, 3>& channels) {
    return channels.broadcast(Extents<3>{32, 1, 96 * 96});
}

/// Contracts the columns of the first input with this axis of the second.
void contract(const Arrays& arrays, const Extents<2>& left, const Extents<2>& right, int axis) {
    mapped(arrays.out, Extents<2>{left[0], right[1 - axis]}).device(pool()) =
        mapped(arrays.in[0], left).contract(mapped(arrays.in[1], right), std::array{Eigen::IndexPair<int>(1, axis)});
}

}  // namespace

void permute(int elementSize, const void* in, const std::vector<std::int64_t>& shape, const std::vector<int>& axes,
             void* out) {
    static constexpr std::array kByRank{shuffle<float, 2>, shuffle<float, 3>, shuffle<float, 4>, shuffle<float, 5>,
                                        shuffle<float, 6>};
    const auto run = elementSize == 1   ? shuffle<std::uint8_t, 3>
                     : elementSize == 2 ? shuffle<Eigen::half, 2>
                                        : kByRank.at(shape.size() - 2);
    run(in, shape, axes, out);
}

void add(const Arrays& arrays) {
    mapped(arrays.out, kSquare).device(pool()) = mapped(arrays.in[0], kSquare) + mapped(arrays.in[1], kSquare);
}

void bias(const Arrays& arrays) {
    const auto channels = mapped(arrays.in[1], Extents<3>{1, 64, 1});
    mapped(arrays.out, kImages).device(pool()) = mapped(arrays.in[0], kImages) + perChannel(channels);
}

void narrow(const Arrays& arrays) {
    constexpr Extents<2> kPixels{2160 * 3840, 3};
    mapped(arrays.out, kPixels).device(pool()) =
        mapped(arrays.in[0], kPixels) * mapped(arrays.in[1], Extents<2>{1, 3}).broadcast(Extents<2>{kPixels[0], 1});
}

void addTransposed(const Arrays& arrays) {
    mapped(arrays.out, kSquare).device(pool()) =
        mapped(arrays.in[0], kSquare) + mapped(arrays.in[1], kSquare).shuffle(Extents<2>{1, 0});
}

void exp(const Arrays& arrays) {
    mapped(arrays.out, kSquare).device(pool()) = mapped(arrays.in[0], kSquare).exp();
}

void select(const Arrays& arrays) {
    mapped(arrays.out, kSquare).device(pool()) =
        mapped<bool>(arrays.in[0], kSquare).select(mapped(arrays.in[1], kSquare), mapped(arrays.in[2], kSquare));
}

void selectBroadcast(const Arrays& arrays) {
    constexpr Extents<2> kHeads{64, 512 * 512};
    const auto yes = mapped(arrays.in[1], kHeads);
    mapped(arrays.out, kHeads).device(pool()) =
        mapped<bool>(arrays.in[0], Extents<2>{1, kHeads[1]})
            .broadcast(Extents<2>{kHeads[0], 1})
            .select(yes, yes.constant(*static_cast<const float*>(arrays.in[2])));
}

void normalise(const Arrays& arrays) {
    const auto means = mapped(arrays.in[1], Extents<3>{1, 64, 1});
    const auto scales = mapped(arrays.in[2], Extents<3>{1, 64, 1});
    mapped(arrays.out, kImages).device(pool()) =
        (mapped(arrays.in[0], kImages) - perChannel(means)) / perChannel(scales);
}

void gate(const Arrays& arrays) {
    const auto a = mapped(arrays.in[0], kSquare);
    const auto b = mapped(arrays.in[1], kSquare);
    mapped(arrays.out, kSquare).device(pool()) = (a > 0.0F).select(a * b + 1.0F, b - a);
}

void sumRows(const Arrays& arrays) {
    mapped(arrays.out, Extents<1>{kSquare[0]}).device(pool()) =
        mapped(arrays.in[0], kSquare).sum(Eigen::IndexList<Eigen::type2index<1>>());
}

void sumColumns(const Arrays& arrays) {
    mapped(arrays.out, Extents<1>{kSquare[1]}).device(pool()) =
        mapped(arrays.in[0], kSquare).sum(Eigen::IndexList<Eigen::type2index<0>>());
}

void squaredError(const Arrays& arrays) {
    mapped(arrays.out, Extents<1>{kSquare[0]}).device(pool()) =
        (mapped(arrays.in[0], kSquare) - mapped(arrays.in[1], kSquare))
            .square()
            .mean(Eigen::IndexList<Eigen::type2index<1>>());
}

void squareProduct(const Arrays& arrays) {
    contract(arrays, {1536, 1536}, {1536, 1536}, 0);
}

void linear(const Arrays& arrays) {
    contract(arrays, {512, 2048}, {4096, 2048}, 1);
}

}  // namespace stridescope::benchmarks::eigen
