#include "engine/pictures/slicing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "engine/pictures/value_sample.h"

namespace stridescope {
namespace {

constexpr Index kLongestChannelAxis = 4;

bool isChannelCount(Index extent) {
    return extent == 3 || extent == kLongestChannelAxis;
}

/// Whether a few cells vary as a photo's do, on any scale: neighbours are alike, though not evenly as in a ramp, and
/// the channels rise and fall together.
bool variesLikePhoto(const Tensor& tensor, int channels, int columns) {
    constexpr int kProbes = 96;
    std::mt19937_64 scatter;
    double steps = 0;
    double largestStep = 0;
    double leaps = 0;
    double sharedLeaps = 0;
    std::array<double, 2> before{};
    for (int probe = 0; probe < kProbes; ++probe) {
        Coordinate at;
        for (const Index extent : tensor.shape()) at.push_back(static_cast<Index>(scatter() % extent));
        const auto read = [&](Index channel, Index column) {
            at[channels] = channel;
            at[columns] = column;
            return PixelStats::of(valueAt(tensor, at)).lowest;
        };
        const Index column = std::max<Index>(at[columns], 1);
        const std::array here{read(0, column), read(1, column)};
        const double step = std::abs(here[0] - read(0, column - 1));
        steps += step;
        largestStep = std::max(largestStep, step);
        const double leap = probe == 0 ? 0 : here[0] - before[0];
        leaps += std::abs(leap);
        sharedLeaps += here[1] > before[1] ? leap : -leap;
        before = here;
    }
    return steps < leaps / 2 && largestStep > 2 * steps / kProbes && sharedLeaps > leaps / 2;
}

/// Three heads of attention also lie between 0 and 1, but a row adds up to 1, so few cells are bright.
bool isNearlyBlack(const ValueSample& sample) {
    constexpr double kBright = 0.2;
    constexpr Index kFewestBright = ValueSample::kFewCells / 8;
    return sample.kept().end() - std::ranges::lower_bound(sample.kept(), kBright) < kFewestBright;
}

std::optional<int> photoChannelsOf(const Tensor& tensor) {
    constexpr Index kSmallestSide = 24;
    const int rank = tensor.rank();
    if (rank < 3 || tensor.count() == 0 || isComplex(tensor.dtype)) return std::nullopt;
    const Shape& shape = tensor.shape();
    for (const int axis : {rank - 1, rank - 3}) {
        const Index otherEnd = shape[axis == rank - 1 ? rank - 3 : rank - 1];
        if (!isChannelCount(shape[axis]) || std::min(shape[rank - 2], otherEnd) < kSmallestSide) continue;
        if (tensor.dtype == DType::UInt8) return axis;
        // Four channels of floats are more often heads or features than colours.
        if (shape[axis] != 3) continue;
        const ValueSample sample = ValueSample::scattered(tensor);
        const ValueRange range = sample.range().value_or(ValueRange{0, 0});
        const bool isLight = range.lowest >= 0 && range.highest > range.lowest && range.highest <= 1;
        if (isLight && axis == rank - 3 && isNearlyBlack(sample)) continue;
        if (isLight && isFloat(tensor.dtype)) return axis;
        if (variesLikePhoto(tensor, axis, axis == rank - 1 ? rank - 2 : rank - 1)) return axis;
    }
    return std::nullopt;
}

/// Picks the axes for columns and rows: the last two that are free. A large tensor, such as a convolution's weights,
/// takes its last two long ones.
std::vector<int> screenAxesOf(const Slicing& slicing) {
    constexpr Index kMaxCellsAsPrinted = 256;
    std::vector<int> axes;
    for (const Index longerThan : {kLongestChannelAxis, Index{1}, Index{-1}}) {
        if (longerThan >= 0 && countOf(slicing.shape) <= kMaxCellsAsPrinted) continue;
        axes.clear();
        for (int axis = std::ssize(slicing.shape) - 1; axis >= 0 && axes.size() < 2; --axis) {
            if (slicing.roles[axis] == AxisRole::Slider && slicing.shape[axis] > longerThan) axes.push_back(axis);
        }
        if (axes.size() == 2) break;
    }
    return axes;
}

Index* entryFor(AxisRole role, PicturePlace& place) {
    switch (role) {
        case AxisRole::Rows: return &place.row;
        case AxisRole::Columns: return &place.column;
        case AxisRole::Facets: return &place.facet;
        case AxisRole::Colour: return &place.channel;
        case AxisRole::Slider: break;
    }
    return nullptr;
}

}  // namespace

Slicing Slicing::suggestedFor(const Tensor& tensor) {
    constexpr Index kMaxSuggestedFacets = 24;
    Slicing slicing{tensor.shape(), std::vector(tensor.rank(), AxisRole::Slider), Coordinate(tensor.rank())};
    if (const std::optional<int> channels = photoChannelsOf(tensor)) slicing.roles[*channels] = AxisRole::Colour;
    const std::vector<int> onScreen = screenAxesOf(slicing);
    if (!onScreen.empty()) slicing.roles[onScreen.front()] = AxisRole::Columns;
    if (onScreen.size() == 2) slicing.roles[onScreen.back()] = AxisRole::Rows;
    for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
        const Index facets = saturatedProduct(slicing.extentOf(AxisRole::Facets), slicing.shape[axis]);
        if (slicing.roles[axis] == AxisRole::Slider && facets <= kMaxSuggestedFacets)
            slicing.roles[axis] = AxisRole::Facets;
    }
    return slicing;
}

bool Slicing::isValid() const {
    if (roles.size() != shape.size() || at.size() != shape.size()) return false;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (at[axis] < 0 || at[axis] >= std::max<Index>(shape[axis], 1)) return false;
    }
    for (const AxisRole role : {AxisRole::Rows, AxisRole::Columns, AxisRole::Colour}) {
        if (std::ranges::count(roles, role) > 1) return false;
    }
    return extentOf(AxisRole::Facets) <= kMaxFacets &&
           (!axisOf(AxisRole::Colour) || isChannelCount(extentOf(AxisRole::Colour)));
}

std::optional<int> Slicing::axisOf(AxisRole role) const {
    const auto found = std::ranges::find(roles, role);
    return found == roles.end() ? std::nullopt : std::optional<int>(found - roles.begin());
}

Index Slicing::extentOf(AxisRole role) const {
    Index extent = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (roles[axis] == role) extent *= shape[axis];
    }
    return extent;
}

std::optional<Slicing> Slicing::with(int axis, AxisRole role) const {
    Slicing next = *this;
    next.roles[axis] = role;
    const std::optional<int> holder = axisOf(role);
    if (holder && *holder != axis && role != AxisRole::Facets && role != AxisRole::Slider) {
        next.roles[*holder] = roles[axis];
        if (!next.isValid()) next.roles[*holder] = AxisRole::Slider;
    }
    return next.isValid() ? std::optional(std::move(next)) : std::nullopt;
}

std::optional<Slicing> Slicing::asPicture() const {
    using enum AxisRole;
    const Index rank = std::ssize(shape);
    if (rank < 3 || (shape[rank - 1] != 3 && shape[rank - 3] != 3)) return std::nullopt;
    Slicing next = *this;
    std::ranges::replace_if(next.roles, [](AxisRole role) { return role != Facets; }, Slider);
    const bool areLast = shape[rank - 1] == 3 && shape[rank - 3] != 3;
    std::ranges::copy(areLast ? std::array{Rows, Columns, Colour} : std::array{Colour, Rows, Columns},
                      next.roles.end() - 3);
    return next;
}

Slicing Slicing::showing(const Coordinate& coordinate) const {
    Slicing next = *this;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (roles[axis] == AxisRole::Slider) next.at[axis] = coordinate[axis];
    }
    return next;
}

Coordinate Slicing::coordinateAt(const PicturePlace& place) const {
    PicturePlace rest = place;
    Coordinate coordinate = at;
    for (int axis = std::ssize(shape) - 1; axis >= 0; --axis) {
        if (Index* entry = entryFor(roles[axis], rest)) {
            coordinate[axis] = *entry % shape[axis];
            *entry /= shape[axis];
        }
    }
    return coordinate;
}

PicturePlace Slicing::placeOf(const Coordinate& coordinate) const {
    PicturePlace place;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (Index* entry = entryFor(roles[axis], place)) *entry = *entry * shape[axis] + coordinate[axis];
    }
    return place;
}

Tensor Slicing::planeOf(const Tensor& tensor, Index facet, Index channel) const {
    Tensor plane = tensor;
    plane.layout = {{1, 1}, {0, 0}, tensor.layout.addressOf(coordinateAt({.facet = facet, .channel = channel}))};
    plane.axes = plainAxes(2);
    for (const int side : {0, 1}) {
        const std::optional<int> axis = axisOf(side == 0 ? AxisRole::Rows : AxisRole::Columns);
        if (!axis) continue;
        plane.layout.shape[side] = shape[*axis];
        plane.layout.strides[side] = shape[*axis] > 1 ? tensor.layout.strides[*axis] : 0;
        plane.axes[side] = tensor.axes[*axis];
    }
    return plane;
}

Tensor Slicing::facetOf(const Tensor& tensor, Index facet) const {
    Layout layout = tensor.layout;
    layout.offset = layout.addressOf(coordinateAt({.facet = facet}));
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (roles[axis] == AxisRole::Facets || roles[axis] == AxisRole::Slider) layout.shape[axis] = 1;
    }
    return tensor.withLayout(std::move(layout));
}

}  // namespace stridescope
