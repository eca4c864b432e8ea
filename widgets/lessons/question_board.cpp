#include "widgets/lessons/question_board.h"

#include <QMouseEvent>
#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr double kSlideWidth = 640;
constexpr double kSlideRow = 21;
constexpr double kSlideGap = 16;
constexpr Index kSlideColumns = 12;
constexpr Index kMaxSlideCells = 48;

QFont slideFont(int pixels, bool isCode, bool isBold = false) {
    QFont font = isCode ? theme().mono : theme().text;
    font.setPixelSize(pixels);
    font.setBold(isBold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

void paintSlideCell(QPainter& painter, const QRectF& area, const Cell& cell, const QColor& fill = {}) {
    if (!cell.value) return paintCell(painter, area, cell);
    painter.setPen(QPen(theme().grid, 1));
    painter.setBrush(fill.isValid() ? fill : theme().paper);
    painter.drawRect(area);
    painter.setFont(slideFont(14, true));
    painter.setPen(theme().ink);
    painter.drawText(area, Qt::AlignCenter, fittedText(*cell.value, static_cast<int>(area.width() / 9)));
}

std::vector<Spans> layoutRowsOf(const Question::Given& given) {
    const Tensor& tensor = given.tensor;
    std::vector<Spans> rows{{{qText(given.label), {}, true}, {"  " + qText(nameOf(tensor.dtype)), theme().muted}},
                            factSpans(QObject::tr("shape"), tupleSpans(tensor.shape(), tensor.axes))};
    if (tensor.plan()) {
        rows.push_back(factSpans(QObject::tr("bands"), {{qGrouped(std::ssize(tensor.plan()->leaves()))}}));
        return rows;
    }
    rows.push_back(factSpans(QObject::tr("strides"), tupleSpans(tensor.layout.strides, tensor.axes)));
    if (tensor.layout.offset != 0)
        rows.push_back(factSpans(QObject::tr("offset"), {{QString::number(tensor.layout.offset)}}));
    return rows;
}

}  // namespace

QuestionBoard::QuestionBoard(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Question"));
    setMouseTracking(true);
}

void QuestionBoard::display(const QStringList& lines, std::optional<Question> question) {
    question_ = std::move(question);
    parts_.clear();
    storageCells_.clear();
    hovered_.reset();
    height_ = 0;
    update();
    if (!question_) return;

    setAccessibleDescription(lines.join(u'\n') + u'\n' + qText(question_->premise + " " + question_->prompt));
    addLines(lines);
    const double top = height_ + kSlideGap;
    const double width = kSlideWidth / std::max<Index>(std::ssize(question_->givens), 1);
    double bottom = height_;
    double left = 0;
    for (const Question::Given& given : question_->givens) {
        height_ = top;
        addGiven(given, std::exchange(left, left + width), width);
        bottom = std::max(bottom, height_);
    }
    height_ = bottom;
    if (!question_->premise.empty()) addText(qText(question_->premise), 15, false, kSlideGap);
    if (question_->storage) addStorage(*question_->storage);
    addText(qText(question_->prompt), 19, true, kSlideGap);
}

void QuestionBoard::addLines(const QStringList& lines) {
    const QRectF box(0, 0, kSlideWidth, lines.size() * kSlideRow + kSlideGap);
    height_ = box.bottom();
    parts_.emplace_back([box, lines](QPainter& painter) {
        painter.fillRect(box, theme().shade);
        painter.setFont(slideFont(15, true));
        for (qsizetype k = 0; k < lines.size(); ++k) {
            const bool isAsked = k + 1 == lines.size();
            drawSpans(painter, {kSlideGap, kSlideGap / 2 + k * kSlideRow, kSlideWidth - 2 * kSlideGap, kSlideRow},
                      {{lines[k].simplified(), isAsked ? theme().ink : theme().muted, isAsked}});
        }
    });
}

void QuestionBoard::addGiven(const Question::Given& given, double left, double width) {
    parts_.emplace_back([given, left, width, top = height_](QPainter& painter) {
        painter.setFont(slideFont(14, true));
        const std::vector<Spans> rows = layoutRowsOf(given);
        double widest = 0;
        for (const Spans& row : rows) widest = std::clamp(widthOf(row, painter.font()) + 4, widest, width);
        QRectF area(left + (width - widest) / 2, top, widest, kSlideRow);
        for (const Spans& row : rows) drawSpans(painter, std::exchange(area, area.translated(0, kSlideRow)), row);
    });
    height_ += kSlideRow * std::ssize(layoutRowsOf(given));
    if (given.showsValues) addGrid(given.tensor, left, width);
}

// The last two axes make a block, and the blocks of the others stand side by side.
void QuestionBoard::addGrid(const Tensor& tensor, double left, double width) {
    constexpr Index kMaxRows = 8;
    if (tensor.count() == 0 || tensor.count() > kMaxRows * kSlideColumns) return;
    const Index columns = tensor.rank() > 0 ? tensor.shape().back() : 1;
    const Index rows = tensor.rank() > 1 ? tensor.shape().end()[-2] : 1;
    const Index blocks = tensor.count() / rows / columns;
    const QSizeF cell(std::min(48.0, (width - kSlideGap * blocks) / (blocks * columns)), rows > 4 ? 21 : 27);
    if (rows > kMaxRows || cell.width() < 30) return;
    const double pitch = columns * cell.width() + kSlideGap;
    const QPointF corner(left + (width - blocks * pitch + kSlideGap) / 2, height_ + kSlideGap / 2);
    for (Index flat = 0; flat < tensor.count(); ++flat) {
        const Index block = flat / (rows * columns);
        const Index row = flat / columns % rows;
        const QRectF area(corner + QPointF(block * pitch + flat % columns * cell.width(), row * cell.height()), cell);
        parts_.emplace_back(
            [area, content = valueAtFlat(tensor, flat)](QPainter& painter) { paintSlideCell(painter, area, content); });
    }
    height_ = corner.y() + rows * cell.height();
}

void QuestionBoard::addStorage(const Tensor& tensor) {
    const Reach reach = tensor.layout.reach();
    const Index first = std::min<Index>(reach.lowest, 0);
    const Index count = std::max(reach.highest, tensor.storageCount() - 1) - first + 1;
    if (count > kMaxSlideCells)
        return addText(tr("The storage is too long to draw, so type the address."), 15, false, kSlideGap);
    const Index columns = ceilDivide(count, ceilDivide(count, kSlideColumns + 2));
    const QSizeF cell(std::min(56.0, kSlideWidth / columns), 36);
    const double pitch = cell.height() + kSlideRow + 3;
    const QPointF corner((kSlideWidth - columns * cell.width()) / 2, height_ + kSlideGap);
    for (Index k = 0; k < count; ++k) {
        const Index address = first + k;
        const Index row = k / columns;
        const QRectF area = storageCells_[address] = {corner + QPointF(k % columns * cell.width(), row * pitch), cell};
        const bool wasRead = std::ranges::count(question_->visited, address) > 0;
        parts_.emplace_back([area, address, wasRead, content = cellAtAddress(tensor, address)](QPainter& painter) {
            paintSlideCell(painter, area, content, wasRead ? theme().tint(theme().read, 0.3) : QColor());
            painter.setFont(slideFont(12, true));
            painter.setPen(theme().muted);
            painter.drawText(QRectF(area.bottomLeft(), QSizeF(area.width(), kSlideRow)), Qt::AlignCenter,
                             QString::number(address));
        });
    }
    height_ = corner.y() + ceilDivide(count, columns) * pitch;
}

void QuestionBoard::addText(const QString& text, int pixels, bool isBold, double gap) {
    constexpr int kFlags = Qt::AlignHCenter | Qt::TextWordWrap;
    constexpr qsizetype kLongest = 400;
    const QString shown = text.left(kLongest).trimmed();
    QRectF area(0, height_ + gap, kSlideWidth, 0);
    area.setHeight(QFontMetricsF(slideFont(pixels, false, isBold)).boundingRect(area, kFlags, shown).height() + 2);
    height_ = area.bottom();
    parts_.emplace_back([=](QPainter& painter) {
        painter.setFont(slideFont(pixels, false, isBold));
        painter.drawText(area, kFlags, shown);
    });
}

QTransform QuestionBoard::toWidget() const {
    const double scale = std::min(width() / (kSlideWidth + 4 * kSlideGap), height() / (height_ + 2 * kSlideGap));
    return QTransform::fromTranslate((width() - kSlideWidth * scale) / 2, (height() - height_ * scale) / 2)
        .scale(scale, scale);
}

QRectF QuestionBoard::cellRect(Index address) const {
    return storageCells_.contains(address) ? toWidget().mapRect(storageCells_.at(address)) : QRectF();
}

std::optional<Index> QuestionBoard::addressAt(const QPointF& point) const {
    for (const auto& entry : storageCells_) {
        if (cellRect(entry.first).contains(point)) return entry.first;
    }
    return std::nullopt;
}

void QuestionBoard::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setTransform(toWidget(), true);
    for (const auto& paint : parts_) {
        painter.setPen(theme().ink);
        paint(painter);
    }
    if (!storageCells_.empty() && !question_->visited.empty())
        paintOutline(painter, storageCells_.at(question_->visited.back()), theme().read);
    if (hovered_) paintPickOutline(painter, storageCells_.at(*hovered_));
}

void QuestionBoard::mouseMoveEvent(QMouseEvent* event) {
    hovered_ = addressAt(event->position());
    setCursor(hovered_ ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void QuestionBoard::mouseReleaseEvent(QMouseEvent* event) {
    if (const std::optional<Index> address = addressAt(event->position()); address && event->button() == Qt::LeftButton)
        Q_EMIT clicked(*address);
}

void QuestionBoard::leaveEvent(QEvent* /*event*/) {
    hovered_.reset();
    update();
}

}  // namespace stridescope
