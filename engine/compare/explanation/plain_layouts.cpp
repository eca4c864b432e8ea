#include "engine/compare/explanation/plain_layouts.h"

#include <algorithm>
#include <numeric>

#include "engine/compare/diagnosis/fix.h"
#include "engine/compare/explanation/motif.h"

namespace stridescope::explaining {
namespace {

/// A motif, with the coordinates of its cells along the reference's long axes.
struct PlacedMotif {
    Motif motif;
    std::vector<Coordinate> cells;
};

/// Motifs along each axis, which a scale for each channel leaves intact, and scattered ones, for short axes.
std::vector<PlacedMotif> motifsAround(Cells& reference, const Shape& shape, const std::vector<Index>& flats) {
    constexpr Index kMotifs = 48;
    constexpr Index kLength = 8;
    std::vector<PlacedMotif> motifs;
    Draws draws;
    const auto anyCell = [&] { return coordinateOf(flats[draws.below(std::ssize(flats))], shape); };
    for (Index k = 0; k < kMotifs; ++k) {
        const Index axis = k % (std::ssize(shape) + 1);
        std::vector<Coordinate> cells(kLength);
        std::ranges::generate(cells, anyCell);
        if (axis < std::ssize(shape) && shape[axis] >= 4) {
            cells = std::vector(std::min(kLength, shape[axis]), cells.front());
            for (Index step = 1; step < std::ssize(cells); ++step)
                cells[step][axis] = (cells[0][axis] + step * (shape[axis] / std::ssize(cells))) % shape[axis];
        }
        std::vector<double> values;
        values.reserve(cells.size());
        for (const Coordinate& cell : cells) values.push_back(reference[flatIndexOf(cell, shape)]);
        motifs.push_back({Motif(values), std::move(cells)});
    }
    return motifs;
}

/// Layouts over the suspect's flat indices, with the reference's long axes. Extents are cut to what the suspect has.
std::vector<Layout> plainLayouts(const Shape& shape, Cells& suspect) {
    constexpr std::size_t kMaxAxes = 5;
    std::vector<Layout> layouts;
    std::vector<int> order(shape.size());
    std::iota(order.begin(), order.end(), 0);
    const auto addWithFlips = [&](const Layout& layout) {
        for (unsigned flips = 0; flips < (shape.size() > kMaxAxes ? 1 : 1U << shape.size()); ++flips) {
            Layout& flipped = layouts.emplace_back(layout);
            for (std::size_t axis = 0; flips >> axis != 0; ++axis) {
                if ((flips >> axis & 1U) == 0) continue;
                flipped.offset += (layout.shape[axis] - 1) * layout.strides[axis];
                flipped.strides[axis] *= -1;
            }
        }
    };
    do {
        const Layout dense = Layout::dense(shape, order);
        if (suspect.longAxes().size() == shape.size()) {
            Layout own = dense;
            for (std::size_t k = 0; k < order.size(); ++k) {
                own.shape[order[k]] = std::min(shape[order[k]], suspect.shape()[suspect.longAxes()[k]]);
                own.strides[order[k]] = suspect.strides()[suspect.longAxes()[k]];
            }
            if (own != dense) addWithFlips(own);
        }
        addWithFlips(dense);
    } while (shape.size() <= kMaxAxes && std::ranges::next_permutation(order).found);
    return layouts;
}

double bitsOfLayout(const Layout& layout, const std::vector<PlacedMotif>& motifs, Cells& suspect) {
    // A wrong layout that happens to keep some motifs exact must not outweigh a right one under noise.
    constexpr double kMaxBitsOfMotif = 60;
    double bits = 0;
    for (const PlacedMotif& placed : motifs) {
        const Regression found =
            placed.motif.fit([&](Index position) { return suspect[layout.addressOf(placed.cells[position])]; });
        if (found.misfit < kMaxMisfit) bits += std::min(placed.motif.bitsOf(found.misfit), kMaxBitsOfMotif);
    }
    return bits;
}

}  // namespace

std::vector<CellMap> likelyPlainLayouts(Cells& reference, Cells& suspect, const std::vector<Index>& flats) {
    constexpr std::size_t kMaxLayouts = 4;
    const Shape shape = withoutUnitAxes(reference.shape());
    const std::vector<PlacedMotif> motifs = motifsAround(reference, shape, flats);
    std::vector<std::pair<double, Layout>> ranked;
    for (Layout& layout : plainLayouts(shape, suspect)) {
        const double bits = bitsOfLayout(layout, motifs, suspect);
        if (bits > 0 || ranked.empty()) ranked.emplace_back(std::round(bits), std::move(layout));
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });

    std::vector<CellMap> maps;
    for (const auto& [bits, layout] : ranked) {
        if (maps.size() == kMaxLayouts || bits < ranked.front().first * 0.8) break;
        CellMap& map = maps.emplace_back(CellMap{layout.offset});
        for (std::size_t axis = 0; axis < shape.size(); ++axis)
            map.tracks.push_back(Track::straight(shape[axis], layout.strides[axis], layout.shape[axis]));
    }
    return maps;
}

}  // namespace stridescope::explaining
