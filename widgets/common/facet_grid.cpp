#include "widgets/common/facet_grid.h"

#include <QObject>
#include <QPainter>

#include "engine/ops/access.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kFacetGap = 12;
constexpr int kLineGap = 5;
constexpr int kLowestCell = 17;
constexpr int kRoomyCell = 26;
constexpr QSize kLargestCell(92, 42);
/// More than this cannot be followed by eye, and each costs a read.
constexpr Index kMaxFacetCells = 144;

Index fittingCount(double room, double each, Index most) {
    return std::clamp<Index>(static_cast<Index>(room / each), 1, std::max<Index>(most, 1));
}

}  // namespace

void FacetGrid::Page::scrollTo(Index focus) {
    first = std::min(focus / count * count, extent - count);
}

double FacetGrid::headerHeight() {
    return theme().px(18);
}

double FacetGrid::cellWidthFor(const Tensor& tensor) {
    constexpr Index kSamples = 8;
    const Index apart = std::max<Index>(tensor.count() / kSamples, 1);
    std::size_t characters = 2;
    for (Index sample = 0; sample < std::min(kSamples, tensor.count()); ++sample) {
        const Cell cell = valueAtFlat(tensor, tensor.count() - 1 - apart * sample);
        if (cell.value) characters = std::max(characters, cell.value->text().size());
    }
    const std::size_t most = isInteger(tensor.dtype) || isComplex(tensor.dtype) ? 13 : 6;
    return theme().px(8 + 7.0 * std::min(characters, most));
}

FacetGrid::FacetGrid(Shape shape, const QSizeF& room, double narrowestCell, const Coordinate& focus,
                     const Limits& limits)
    : shape_(std::move(shape)),
      leading_(shape_.begin(), shape_.end() - std::min<Index>(std::ssize(shape_), 2)),
      roomWidth_(room.width()) {
    const Theme& look = theme();
    const double gap = look.px(kFacetGap);
    const double lowest = look.px(kLowestCell);
    const std::size_t rank = shape_.size();
    facets_.extent = countOf(leading_);
    columns_.extent = rank > 0 ? shape_.back() : 1;
    columns_.count = fittingCount(room.width(), narrowestCell, std::min(columns_.extent, kMaxFacetCells / 6));
    if (rank == 1) {
        // Lines of equal length if there are few, else of a length that is easy to count in.
        const Index lines = ceilDivide(shape_[0], columns_.count);
        columns_.count = lines <= 4 ? ceilDivide(shape_[0], lines)
                                    : (columns_.count >= 10 ? columns_.count / 10 * 10 : columns_.count);
        columns_.extent = columns_.count;
    }
    rows_.extent = rank > 1 ? shape_[rank - 2] : rank == 1 ? ceilDivide(shape_[0], columns_.count) : 1;
    const auto fittingRows = [&](double cell, double between) {
        return fittingCount(room.height() + between, cell + between,
                            std::min(rows_.extent, kMaxFacetCells / columns_.count));
    };
    rows_.count = fittingRows(lowest, 0);
    if (wraps()) {
        // The lines go without their headers only if that lets all of them fit.
        const Index roomy = fittingRows(look.px(kRoomyCell), headerHeight());
        const bool squeezes = roomy < rows_.extent && fittingRows(lowest, look.px(kLineGap)) == rows_.extent;
        rows_.count = squeezes ? rows_.extent : roomy;
        lineGap_ = squeezes ? look.px(kLineGap) : headerHeight();
    }

    const Index affordable =
        limits.isOneFacet ? 1 : std::min(facets_.extent, kMaxFacetCells / (rows_.count * columns_.count));
    const double facetWidth = std::max(columns_.count * narrowestCell, widestHeader());
    across_ = fittingCount(room.width() + gap, facetWidth + gap, affordable);
    down_ = fittingCount(room.height() + headerHeight(), rows_.count * lowest + headerHeight(),
                         affordable == facets_.extent ? ceilDivide(affordable, across_) : affordable / across_);
    facets_.count = std::min(across_ * down_, facets_.extent);
    across_ = ceilDivide(facets_.count, down_);

    const double width = ((room.width() + gap) / across_ - gap) / columns_.count;
    const double gaps = (rows_.count - 1) * lineGap_;
    const double height = ((room.height() + headerHeight()) / down_ - headerHeight() - gaps) / rows_.count;
    cell_.setWidth(std::floor(std::clamp(width, 1.0, std::max<double>(look.px(kLargestCell.width()), narrowestCell))));
    cell_.setHeight(
        std::floor(std::clamp(height, 1.0, std::min<double>(look.px(kLargestCell.height()), cell_.width()))));
    if (limits.cell.isValid()) cell_ = cell_.boundedTo(limits.cell);
    pitch_ = {std::ceil(std::max(cell_.width() * columns_.count, widestHeader())) + gap,
              cell_.height() * rows_.count + gaps + headerHeight()};
    size_ = {pitch_.width() * across_ - gap, pitch_.height() * down_ - headerHeight()};

    facets_.scrollTo(flatIndexOf({focus.begin(), focus.begin() + std::ssize(leading_)}, leading_));
    if (rank > 0) rows_.scrollTo(rank == 1 ? focus[0] / columns_.count : focus[rank - 2]);
    if (rank > 1) columns_.scrollTo(focus.back());
}

bool FacetGrid::showsAll() const {
    return facets_.count == facets_.extent && rows_.count == rows_.extent && columns_.count == columns_.extent;
}

FacetGrid::PageNumber FacetGrid::pages() const {
    return showsAll() ? PageNumber{1, 1} : PageNumber{facets_.total() * rows_.total(), columns_.total()};
}

FacetGrid::PageNumber FacetGrid::page() const {
    return showsAll() ? PageNumber{} : PageNumber{facets_.number() * rows_.total() + rows_.number(), columns_.number()};
}

Coordinate FacetGrid::focusOf(PageNumber page) const {
    if (showsAll()) return Coordinate(shape_.size());
    const Index down = std::clamp<Index>(page.down, 0, pages().down - 1);
    const Index row = down % rows_.total() * rows_.count;
    if (shape_.size() == 1) return {row * columns_.count};
    Coordinate focus = coordinateOf(down / rows_.total() * facets_.count, leading_);
    focus.insert(focus.end(), {row, std::clamp<Index>(page.across, 0, pages().across - 1) * columns_.count});
    return focus;
}

double FacetGrid::widestHeader() const {
    if (leading_.empty()) return 0;
    Coordinate last = shape_;
    for (Index& entry : last) --entry;
    return std::min(widthOf(headerOf({{}, last}, {}), theme().monoCaption), roomWidth_);
}

FacetGrid::Facet FacetGrid::facetAt(Index place) const {
    Coordinate corner = coordinateOf(facets_.first + place, leading_);
    if (shape_.size() > 1) corner.insert(corner.end(), {rows_.first, columns_.first});
    if (shape_.size() == 1) corner.push_back(rows_.first * columns_.count);
    const Index line = place / across_;
    return {{origin_ + QPointF(place % across_ * pitch_.width(), line * pitch_.height()),
             QSizeF(cell_.width() * columns_.count, pitch_.height() - headerHeight())},
            std::move(corner)};
}

void FacetGrid::forEachCell(const std::function<void(const Coordinate&, const QRectF&)>& visit) const {
    const std::size_t rank = shape_.size();
    for (Index place = 0; place < facets_.count; ++place) {
        const Facet facet = facetAt(place);
        Coordinate cell = facet.corner;
        for (Index row = 0; row < rows_.count; ++row) {
            if (rank > 1) cell[rank - 2] = facet.corner[rank - 2] + row;
            for (Index column = 0; column < columns_.count; ++column) {
                const Index along = column + (rank == 1 ? row * columns_.count : 0);
                if (rank > 0 && along >= shape_.back() - facet.corner.back()) break;
                if (rank > 0) cell.back() = facet.corner.back() + along;
                visit(cell,
                      QRectF(facet.area.topLeft() + QPointF(column * cell_.width(), row * (cell_.height() + lineGap_)),
                             cell_));
            }
        }
    }
}

std::optional<Coordinate> FacetGrid::coordinateAt(const QPointF& point) const {
    std::optional<Coordinate> found;
    forEachCell([&](const Coordinate& cell, const QRectF& area) {
        if (area.contains(point)) found = cell;
    });
    return found;
}

std::optional<QRectF> FacetGrid::rectOf(const Coordinate& coordinate) const {
    std::optional<QRectF> found;
    forEachCell([&](const Coordinate& cell, const QRectF& area) {
        if (cell == coordinate) found = area;
    });
    return found;
}

Spans FacetGrid::headerOf(const Facet& facet, const std::vector<AxisTag>& axes) const {
    Spans spans{{"["}};
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        const Index first = facet.corner[axis];
        const Index count = axis + 1 == shape_.size() ? columns_.count : rows_.count;
        const QString text =
            axis < leading_.size() ? QString::number(first)
            : count >= shape_[axis]
                ? QStringLiteral(":")
                : QStringLiteral("%1:%2").arg(first).arg(first + std::min(count, shape_[axis] - first));
        if (axis > 0) spans.push_back({shape_.size() > 4 ? "," : ", "});
        spans.push_back({text, axis < axes.size() ? theme().axis(axes[axis].id) : QColor()});
    }
    return spans + Spans{{"]"}};
}

void FacetGrid::paintLineHeaders(QPainter& painter, const std::vector<AxisTag>& axes) const {
    for (Index line = 0; line < rows_.count; ++line) {
        const Index first = (rows_.first + line) * columns_.count;
        const QString range =
            QStringLiteral("%1:%2").arg(first).arg(first + std::min(columns_.count, shape_[0] - first));
        const QRectF above(origin_.x(), origin_.y() + line * (cell_.height() + lineGap_) - lineGap_, size_.width(),
                           lineGap_);
        drawSpans(painter, above, {{"["}, {range, axes.empty() ? QColor() : theme().axis(axes[0].id)}, {"]"}});
    }
}

void FacetGrid::paintHeaders(QPainter& painter, const std::vector<AxisTag>& axes) const {
    if (shape_.size() < 2 && !wraps()) return;
    painter.setFont(theme().monoCaption);
    painter.setPen(theme().muted);
    if (hasLineHeaders()) return paintLineHeaders(painter, axes);
    for (Index place = 0; place < facets_.count; ++place) {
        const Facet facet = facetAt(place);
        const Spans header = wraps() ? Spans{{QObject::tr("wraps at %1").arg(columns_.count)}} : headerOf(facet, axes);
        const QRectF above(facet.area.left(), facet.area.top() - headerHeight(),
                           std::max(facet.area.width(), std::min(widthOf(header, painter.font()), roomWidth_)),
                           headerHeight());
        drawSpans(painter, above, header, Qt::AlignHCenter);
    }
}

}  // namespace stridescope
