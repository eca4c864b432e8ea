#include "widgets/bands/writer_canvas.h"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <array>
#include <map>

#include "widgets/bands/plan_painting.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/fitting_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kLegendWidth = 200;
constexpr int kLegendRow = 20;
constexpr int kIndexMargin = 44;
constexpr int kLargestSheetCell = 44;

/// "i = 0…23", or the iterations if the counter's values depend on an outer loop.
QString iterationsOf(const BandRun& run, int block) {
    const LoopStatement& statement = run.loop().statement;
    if (!statement.parallelLoop) return QObject::tr("all steps");
    const int loop = *statement.parallelLoop;
    const Layout& values = statement.counters[loop].values;
    const bool isFixed = std::ranges::count(values.strides, 0) + 1 == values.rank();
    const auto textOf = [&](Index iteration) {
        return qGrouped(isFixed ? values.offset + iteration * values.strides[loop] : iteration);
    };
    const Index first = run.blocks().firstIterationOf(block);
    const Index last = run.blocks().firstIterationOf(block + 1) - 1;
    return (isFixed ? qText(statement.counters[loop].name) + " = " : QObject::tr("iterations ")) + textOf(first) +
           (last > first ? "…" + textOf(last) : QString());
}

}  // namespace

WriterCanvas::WriterCanvas(Selection& selection) : CellWidget(selection, tr("Writers")) {
    setObjectName("writers");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void WriterCanvas::setScene(BandScenePtr scene, std::shared_ptr<const std::vector<Index>> sharedLines) {
    if (!scene || !scene_ || scene->run().operation().result->node != scene_->run().operation().result->node)
        map_.reset();
    scene_ = std::move(scene);
    sharedLines_ = std::move(sharedLines);
    arrange();
}

QSize WriterCanvas::minimumSizeHint() const {
    return {theme().px(360), theme().px(96)};
}

void WriterCanvas::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
}

// Cells are square, unless that would leave a side too thin to see.
void WriterCanvas::arrange() {
    const Theme& look = theme();
    const QRectF room =
        QRectF(rect()).adjusted(look.px(kIndexMargin), look.px(16), -look.px(kLegendWidth), -look.px(4));
    if (!scene_ || room.isEmpty()) return job_.cancel();
    sheet_ = CellSheet(target().own.shape(), room.width() / room.height());
    if (map_ && map_->sheet != sheet_) map_.reset();
    const auto rows = static_cast<double>(sheet_.rows());
    const auto columns = static_cast<double>(sheet_.columns());
    const double cell = std::min({room.width() / columns, room.height() / rows, 1.0 * look.px(kLargestSheetCell)});
    const auto sideOf = [&](double cells, double most) {
        return std::floor(std::min(std::max(cells * cell, std::min(cells, 6.0) * look.px(22)), most));
    };
    area_ = {room.topLeft(), QSizeF(sideOf(columns, room.width()), sideOf(rows, room.height()))};
    job_.start(
        [run = scene_->run(), sheet = sheet_, bins = (area_.size() / 2).toSize(), lines = sharedLines_](
            RunControl& control) { return WriterMap::of(run, sheet, bins.height(), bins.width(), *lines, control); },
        [this](Result<WriterMap> map) {
            if (map) map_ = std::move(*map);
            update();
        });
    update();
}

QRectF WriterCanvas::binRect(int row, int column) const {
    const auto corner = [&](int down, int across) {
        return area_.topLeft() + QPointF(std::round(area_.width() * across / map_->columns),
                                         std::round(area_.height() * down / map_->rows));
    };
    return {corner(row, column), corner(row + 1, column + 1)};
}

QPointF WriterCanvas::pointOf(const Coordinate& cell) const {
    const auto [row, column] = sheet_.placeOf(cell);
    return area_.topLeft() +
           QPointF((static_cast<double>(column) + 0.5) / static_cast<double>(sheet_.columns()) * area_.width(),
                   (static_cast<double>(row) + 0.5) / static_cast<double>(sheet_.rows()) * area_.height());
}

QRectF WriterCanvas::markRect(const Coordinate& cell) const {
    const QSizeF size(area_.width() / static_cast<double>(sheet_.columns()),
                      area_.height() / static_cast<double>(sheet_.rows()));
    QRectF mark(QPointF(), size.expandedTo(QSizeF(theme().px(7), theme().px(7))));
    mark.moveCenter(pointOf(cell));
    return mark;
}

bool WriterCanvas::showsNumbers() const {
    const QSizeF bin(area_.width() / map_->columns, area_.height() / map_->rows);
    const double digits = static_cast<double>(QString::number(scene_->plan().leafCount() - 1).size());
    return bin.height() >= theme().px(9) && bin.width() >= theme().px(3 + 6 * digits);
}

void WriterCanvas::paintEvent(QPaintEvent* /*event*/) {
    if (!scene_ || area_.isEmpty()) return;
    QPainter painter(this);
    paintAxes(painter);
    if (!map_) return painter.fillRect(area_, theme().shade);
    paintBins(painter);
    paintBorders(painter);
    paintNumbers(painter);
    paintMarks(painter);
    paintLegend(painter);
}

// Neighbours that look alike are one rectangle.
void WriterCanvas::paintBins(QPainter& painter) const {
    const Theme& look = theme();
    const Progress progress = scene_->progress();
    std::vector<Index> done(progress.plan.leafCount());
    for (int block = 0; block < std::ssize(done); ++block) done[block] = progress.doneOf(block);
    // Who writes a bin, and whether none, some or all of the writes are done.
    constexpr int kSeveral = -2;
    const auto stateOf = [&](int row, int column) {
        const WriterMap::Bin& bin = map_->at(row, column);
        if (bin.block == WriterMap::kNobody) return std::pair(bin.block, 0);
        return std::pair(bin.hasSeveral ? kSeveral : bin.block, done[bin.block] > bin.last    ? 2
                                                                : done[bin.block] > bin.first ? 1
                                                                                              : 0);
    };
    for (int row = 0; row < map_->rows; ++row) {
        for (int first = 0, end = 0; first < map_->columns; first = end) {
            const std::pair<int, int> state = stateOf(row, first);
            while (end < map_->columns && stateOf(row, end) == state) ++end;
            const QRectF part = binRect(row, first) | binRect(row, end - 1);
            const QColor colour = state.first < 0 ? look.muted : look.band(state.first);
            const double strength =
                std::array{kWaitingTint, (kWaitingTint + kWrittenTint) / 2, kWrittenTint}[state.second];
            painter.fillRect(part, state.first == WriterMap::kNobody ? look.paper : look.tint(colour, strength));
            if (state.first == kSeveral && !showsNumbers())
                painter.fillRect(part, QBrush(look.muted, Qt::BDiagPattern));
        }
    }
}

void WriterCanvas::paintBorders(QPainter& painter) const {
    const Theme& look = theme();
    const double side = std::min(area_.width() / map_->columns, area_.height() / map_->rows);
    const bool showsCells = map_->hasABinForEachCell() && side >= look.px(6);
    QList<QLineF> cells;
    QList<QLineF> blocks;
    QList<QLineF> shared;
    const WriterMap::Bin outside;
    const auto binAt = [&](int row, int column) -> const WriterMap::Bin& {
        return row < 0 || column < 0 || row == map_->rows || column == map_->columns ? outside : map_->at(row, column);
    };
    const auto sort = [&](const WriterMap::Bin& one, const WriterMap::Bin& other, const auto& edge) {
        const bool leavesShared = (one.sharedLine == WriterMap::kNoLine) != (other.sharedLine == WriterMap::kNoLine);
        if (leavesShared || (showsCells && one.sharedLine != other.sharedLine)) {
            shared << edge();
        } else if (one.block != other.block && !(one.hasSeveral && other.hasSeveral) &&
                   std::min(one.block, other.block) >= 0) {
            blocks << edge();
        } else if (showsCells && std::max(one.block, other.block) >= 0) {
            cells << edge();
        }
    };
    for (int row = 0; row <= map_->rows; ++row) {
        for (int column = 0; column <= map_->columns; ++column) {
            const auto above = [&] { return QLineF(binRect(row, column).topLeft(), binRect(row, column).topRight()); };
            const auto left = [&] { return QLineF(binRect(row, column).topLeft(), binRect(row, column).bottomLeft()); };
            if (column < map_->columns) sort(binAt(row, column), binAt(row - 1, column), above);
            if (row < map_->rows) sort(binAt(row, column), binAt(row, column - 1), left);
        }
    }
    painter.setPen(look.paper);
    painter.drawLines(cells);
    // Where blocks alternate cell by cell, their borders would hide them.
    const bool alternates = blocks.size() * 3 > std::ssize(map_->bins);
    painter.setPen(alternates ? look.paper : look.ink);
    if (showsCells || !alternates) painter.drawLines(blocks);
    painter.setPen(look.faint);
    painter.drawRect(area_);

    const QSizeF facet(
        area_.width() * static_cast<double>(sheet_.facetColumns()) / static_cast<double>(sheet_.columns()),
        area_.height() * static_cast<double>(sheet_.facetRows()) / static_cast<double>(sheet_.rows()));
    painter.setPen(QPen(look.paper, look.px(4), Qt::SolidLine, Qt::FlatCap));
    for (int k = 1; facet.width() >= look.px(16) && k < sheet_.columns() / sheet_.facetColumns(); ++k)
        painter.drawLine(QLineF(area_.topLeft(), area_.bottomLeft()).translated(k * facet.width(), 0));
    for (int k = 1; facet.height() >= look.px(16) && k < sheet_.rows() / sheet_.facetRows(); ++k)
        painter.drawLine(QLineF(area_.topLeft(), area_.topRight()).translated(0, k * facet.height()));
    // What follows the last cell is no part of the tensor.
    const CellSheet::Place last = sheet_.placeOf(coordinateOf(target().own.count() - 1, target().own.shape()));
    const double right = area_.width() * static_cast<double>(last.column + 1) / static_cast<double>(sheet_.columns());
    const double height = sheet_.wraps() ? area_.height() / static_cast<double>(sheet_.rows()) : facet.height();
    painter.fillRect(QRectF(area_.bottomLeft() + QPointF(right + 1, 1 - height), area_.bottomRight() + QPointF(1, 1)),
                     look.paper);

    // Frames that are smaller than their pen would be a scribble.
    if (showsCells || shared.size() < 4 * (map_->rows + map_->columns)) {
        painter.setPen(QPen(look.failure, look.px(showsCells && side < look.px(14) ? 1 : 2)));
        return painter.drawLines(shared);
    }
    QColor wash = look.failure;
    wash.setAlphaF(0.55F);
    for (int row = 0; row < map_->rows; ++row) {
        for (int column = 0; column < map_->columns; ++column) {
            if (map_->at(row, column).sharedLine != WriterMap::kNoLine) painter.fillRect(binRect(row, column), wash);
        }
    }
}

// Each bin has its block's number, or else each block has it once, in the middle of what it writes.
void WriterCanvas::paintNumbers(QPainter& painter) const {
    const Theme& look = theme();
    QFont font = look.mono;
    const bool numbersEach = showsNumbers();
    if (numbersEach) font.setPixelSize(std::min(font.pixelSize(), qFloor(area_.height() / map_->rows)));
    font.setBold(!numbersEach);
    painter.setFont(font);
    painter.setPen(look.ink);
    // By block and, if there are few, by facet: the box of its bins, and their count.
    constexpr Index kMaxNumberedFacets = 16;
    const Index across = sheet_.columns() / sheet_.facetColumns();
    const Index down = sheet_.rows() / sheet_.facetRows();
    std::map<std::pair<int, Index>, std::pair<QRect, int>> regions;
    for (int row = 0; row < map_->rows; ++row) {
        for (int column = 0; column < map_->columns; ++column) {
            const WriterMap::Bin& bin = map_->at(row, column);
            if (bin.block == WriterMap::kNobody) continue;
            if (numbersEach) {
                painter.drawText(binRect(row, column), Qt::AlignCenter | Qt::TextDontClip,
                                 bin.hasSeveral ? QStringLiteral("+") : QString::number(bin.block));
            } else if (!bin.hasSeveral) {
                const Index facet = across * down > kMaxNumberedFacets
                                        ? 0
                                        : (2 * row + 1) * down / (Index{2} * map_->rows) * across +
                                              (2 * column + 1) * across / (Index{2} * map_->columns);
                auto& [box, count] = regions[{bin.block, facet}];
                box |= QRect(column, row, 1, 1);
                ++count;
            }
        }
    }
    for (const auto& [key, region] : regions) {
        const auto& [box, count] = region;
        if (3 * count <= 2 * box.width() * box.height()) continue;
        paintFirstFitting(painter, binRect(box.top(), box.left()) | binRect(box.bottom(), box.right()),
                          {scene_->taskName(key.first), QString::number(key.first)});
    }
}

// The first and the last index of a facet. The rows of a vector that wraps begin with the index of their first cell.
void WriterCanvas::paintAxes(QPainter& painter) const {
    const Theme& look = theme();
    const int rank = target().own.rank();
    const double line = look.px(14);
    const QRectF first = markRect(Coordinate(rank));
    QRectF facet = area_;
    facet.setWidth(area_.width() * static_cast<double>(sheet_.facetColumns()) / static_cast<double>(sheet_.columns()));
    facet.setHeight(area_.height() * static_cast<double>(sheet_.facetRows()) / static_cast<double>(sheet_.rows()));
    QFont font = look.caption;
    font.setPixelSize(look.px(10));
    painter.setFont(font);
    painter.setPen(look.muted);
    const auto label = [&](QPointF centre, const QString& text, bool isAtLeft) {
        const double width = painter.fontMetrics().horizontalAdvance(text);
        if (isAtLeft && width > area_.left() - look.px(5)) return;
        if (isAtLeft) centre.setX(area_.left() - look.px(5) - width / 2);
        painter.drawText(QRectF(centre, centre), Qt::AlignCenter | Qt::TextDontClip, text);
    };
    if (rank > 0) label({first.center().x(), area_.top() - line * 0.6}, "0", false);
    if (rank > 0 && sheet_.facetColumns() > 1 && facet.width() > 3 * line) {
        const QString last =
            sheet_.wraps() ? u'+' + qGrouped(sheet_.facetColumns() - 1) : qGrouped(sheet_.facetColumns() - 1);
        label({facet.right() - first.width() / 2, area_.top() - line * 0.6}, last, false);
    }
    if (rank < 2 && !sheet_.wraps()) return;
    label(first.center(), "0", true);
    if (sheet_.facetRows() > 1 && facet.height() > 2 * line) {
        label({0, facet.bottom() - std::max(first.height(), line * 0.7) / 2},
              qGrouped((sheet_.facetRows() - 1) * (sheet_.wraps() ? sheet_.facetColumns() : 1)), true);
    }
}

void WriterCanvas::paintMarks(QPainter& painter) const {
    const Theme& look = theme();
    const BandRun& run = scene_->run();
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(look.ink, look.px(2), Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    for (const Index position : scene_->positionsNow())
        painter.drawRect(markRect(target().cellAt(run.coordinateAt(position))));
    for (const auto& [cell, paint] :
         {std::pair(selection().picked(), &paintPickOutline), std::pair(selection().hovered(), &paintHoverOutline)}) {
        if (const auto coordinate = cell ? cell->coordinateIn(target().own) : std::nullopt)
            paint(painter, markRect(*coordinate));
    }
    if (const std::optional<DataRace>& race = run.loop().race) {
        const QRectF cell = markRect(target().cellAt(run.trace().coordinateAt(race->firstStep)));
        const double radius = std::max<double>(std::min(cell.width(), cell.height()) / 2 - look.px(3), look.px(9));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(look.failure, look.px(3)));
        painter.drawEllipse(cell.center(), radius, radius);
    }
}

void WriterCanvas::paintLegend(QPainter& painter) const {
    const Theme& look = theme();
    const BandRun& run = scene_->run();
    const double left = std::min<double>(area_.right() + look.px(32), width() - look.px(kLegendWidth - 14));
    QRectF swatch(left, area_.top() - look.px(kLegendRow), look.px(24), look.px(kLegendRow - 4));
    painter.setFont(look.caption);
    const auto addRow = [&](const Spans& text) {
        swatch.translate(0, look.px(kLegendRow));
        painter.setPen(look.ink);
        drawSpans(painter,
                  QRectF(QPointF(swatch.right() + look.px(8), swatch.top()), QPointF(width(), swatch.bottom())), text);
    };
    const bool hasSeveral = std::ranges::any_of(map_->bins, &WriterMap::Bin::hasSeveral);
    const bool hasFrame = !sharedLines_->empty() || run.loop().race;
    const int room = qFloor((height() - area_.top()) / look.px(kLegendRow)) - (hasSeveral ? 1 : 0) - (hasFrame ? 1 : 0);
    const int blocks = run.plan().leafCount();
    const int listed = blocks <= room ? blocks : std::max(room - 1, 1);
    for (int block = 0; block < listed; ++block) {
        const QString thread =
            scene_->playsPrediction() ? QString() : tr(" on thread %1").arg(run.record()->timeline.tasks[block].thread);
        addRow({{iterationsOf(run, block)}, {thread, look.muted}});
        painter.fillRect(swatch, look.tint(look.band(block), kDoneTint));
        painter.drawText(swatch, Qt::AlignCenter, QString::number(block));
    }
    if (listed < blocks) addRow({{tr("and %1 more").arg(blocks - listed), look.muted}});
    if (hasSeveral) {
        addRow({{tr("several blocks")}});
        painter.fillRect(swatch, look.tint(look.muted, kWaitingTint));
        if (showsNumbers()) painter.drawText(swatch, Qt::AlignCenter, "+");
        if (!showsNumbers()) painter.fillRect(swatch, QBrush(look.muted, Qt::BDiagPattern));
    }
    if (!hasFrame) return;
    addRow({{run.loop().race ? tr("the cell of the race") : qCount(std::ssize(*sharedLines_), "shared cache line"),
             look.failure, true}});
    painter.setPen(QPen(look.failure, look.px(2)));
    if (run.loop().race) return painter.drawEllipse(swatch.center(), swatch.height() / 2, swatch.height() / 2);
    painter.drawRect(swatch.adjusted(1, 1, -1, -1));
}

std::optional<CellSheet::Place> WriterCanvas::placeAt(const QPointF& point) const {
    if (!scene_ || !map_ || !area_.contains(point)) return std::nullopt;
    const auto indexAt = [](double share, Index count) {
        return std::min(static_cast<Index>(share * static_cast<double>(count)), count - 1);
    };
    return CellSheet::Place{indexAt((point.y() - area_.top()) / area_.height(), sheet_.rows()),
                            indexAt((point.x() - area_.left()) / area_.width(), sheet_.columns())};
}

void WriterCanvas::mouseMoveEvent(QMouseEvent* event) {
    const std::optional<CellSheet::Place> place = placeAt(event->position());
    const std::optional<Coordinate> cell = place ? sheet_.cellAt(*place) : std::nullopt;
    selection().hover(cell ? std::optional(CellRef::at(target().own, *cell)) : std::nullopt);
}

void WriterCanvas::mousePressEvent(QMouseEvent* event) {
    const std::optional<CellSheet::Place> place = placeAt(event->position());
    if (!place) return;
    const WriterMap::Bin bin = map_->bins[map_->binOf(*place)];
    if (bin.block != WriterMap::kNobody) scene_->pick(scene_->plan().firstStepOf(bin.block) + bin.first);
}

}  // namespace stridescope
