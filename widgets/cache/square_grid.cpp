#include "widgets/cache/square_grid.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "engine/cache/cell_tallies.h"
#include "widgets/common/theme.h"

namespace stridescope {

SquareGrid::SquareGrid(Shape shape, Shape block, const QSize& room, int largest)
    : shape_(std::move(shape)), block_(std::move(block)), gap_(theme().px(4)) {
    constexpr int kSmallestSquare = 2;
    int length = arrange(room, largest);
    while (length < kSmallestSquare && coarsen(block_, shape_)) length = arrange(room, largest);
    length = std::max(length, 1);
    // A few long rows or columns would be a sliver.
    const QSize most = largestSquare(room).boundedTo(QSize(theme().px(12), theme().px(12)));
    const auto widened = [length](Index squares, int limit) {
        return std::max(length, std::min(static_cast<int>(theme().px(36) / squares), limit));
    };
    square_ = {widened(columns_ * across_, most.width()), widened(rows_ * facetRows(), most.height())};
}

QSize SquareGrid::largestSquare(const QSize& room) const {
    return {static_cast<int>((room.width() - (across_ - 1) * gap_) / (across_ * columns_)),
            static_cast<int>((room.height() - (facetRows() - 1) * gap_) / (facetRows() * rows_))};
}

int SquareGrid::arrange(const QSize& room, int largest) {
    counts_ = blockCounts(block_, shape_);
    count_ = countOf(counts_);
    const auto rank = static_cast<int>(counts_.size());
    rows_ = rank >= 2 ? counts_[rank - 2] : 1;
    // The columns of a facet, and the facets across. A row of facets never mixes two indices of an outer axis.
    std::vector<std::pair<Index, Index>> choices{{rank >= 1 ? counts_.back() : 1, 1}};
    const Index columns = choices.front().first;
    for (auto wrapped = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(columns)));
         rank == 1 && wrapped >= 16; wrapped /= 2)
        choices.emplace_back(wrapped, 1);
    for (int axis = rank - 3; axis >= 0; --axis) {
        const Index inner = choices.back().second;
        const bool isOutermost = inner * counts_[axis] * rows_ * columns == count_;
        for (Index taken = 2; taken <= counts_[axis]; ++taken) {
            if (isOutermost || counts_[axis] % taken == 0) choices.emplace_back(columns, inner * taken);
        }
    }
    if (rank >= 3) std::ranges::reverse(choices);
    const auto sideOf = [&](const std::pair<Index, Index>& choice) {
        std::tie(columns_, across_) = choice;
        const QSize most = largestSquare(room);
        return std::min({most.width(), most.height(), largest});
    };
    // A vector stays on one line for as long as its cells can be told apart.
    if (rank == 1 && sideOf(choices.front()) >= theme().px(6)) choices.resize(1);
    return sideOf(*std::ranges::max_element(choices, {}, sideOf));
}

QRect SquareGrid::area() const {
    return {origin_, QSize(static_cast<int>(across_ * (columns_ * square_.width() + gap_) - gap_),
                           static_cast<int>(facetRows() * (rows_ * square_.height() + gap_) - gap_))};
}

QRect SquareGrid::rectOf(Index square) const {
    const Index facet = square / (rows_ * columns_);
    const Index x = facet % across_ * (columns_ * square_.width() + gap_) + square % columns_ * square_.width();
    const Index y = facet / across_ * (rows_ * square_.height() + gap_) + square / columns_ % rows_ * square_.height();
    return {origin_ + QPoint(static_cast<int>(x), static_cast<int>(y)), square_};
}

std::optional<Index> SquareGrid::squareAt(const QPoint& point) const {
    if (!area().contains(point)) return std::nullopt;
    const QPoint inside = point - origin_;
    const Index width = columns_ * square_.width() + gap_;
    const Index height = rows_ * square_.height() + gap_;
    const Index column = inside.x() % width / square_.width();
    const Index row = inside.y() % height / square_.height();
    const Index square = ((inside.y() / height * across_ + inside.x() / width) * rows_ + row) * columns_ + column;
    return column < columns_ && row < rows_ && square < count_ ? std::optional(square) : std::nullopt;
}

Index SquareGrid::squareOf(const Coordinate& cell) const {
    Index square = 0;
    for (std::size_t axis = 0; axis < cell.size(); ++axis) square = square * counts_[axis] + cell[axis] / block_[axis];
    return square;
}

Coordinate SquareGrid::firstCellOf(Index square) const {
    Coordinate cell = coordinateOf(square, counts_);
    for (std::size_t axis = 0; axis < cell.size(); ++axis) cell[axis] *= block_[axis];
    return cell;
}

std::optional<Index> SquareGrid::neighbourOf(Index square, int across, int down) const {
    const Index column = square % columns_ + across;
    const Index row = square / columns_ % rows_ + down;
    const Index other = square + across + down * columns_;
    const bool isInside = column >= 0 && column < columns_ && row >= 0 && row < rows_ && other < count_;
    return isInside ? std::optional(other) : std::nullopt;
}

}  // namespace stridescope
