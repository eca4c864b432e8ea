#include "widgets/lessons/question_slide.h"

#include <QPainter>

#include "widgets/common/cell_painting.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr double kSlideRow = 21;
constexpr double kSlideGap = 16;
constexpr double kCharacterWidth = 8.5;
constexpr double kCellPadding = 7;
constexpr double kNarrowestStorageCell = 44;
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
    painter.drawText(area, Qt::AlignCenter,
                     fittedText(*cell.value, static_cast<int>((area.width() - kCellPadding + 1) / kCharacterWidth)));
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

QuestionSlide QuestionSlide::whole(const Question& question, const QStringList& lines) {
    QuestionSlide slide;
    slide.addLines(lines);
    slide.addGivens(question);
    if (!question.premise.empty()) slide.addText(qText(question.premise), 15, false, kSlideGap);
    if (question.storage) slide.addStorage(question);
    slide.addText(qText(question.prompt), 19, true, kSlideGap);
    return slide;
}

QuestionSlide QuestionSlide::ofTensors(const Question& question, double width) {
    QuestionSlide slide;
    slide.width_ = width;
    slide.stacks_ = width < kWidth;
    slide.addGivens(question);
    if (question.storage) slide.addStorage(question);
    return slide;
}

void QuestionSlide::paint(QPainter& painter) const {
    for (const auto& paintPart : parts_) {
        painter.setPen(theme().ink);
        paintPart(painter);
    }
}

void QuestionSlide::addGivens(const Question& question) {
    const double top = height_;
    const double width = stacks_ ? width_ : width_ / std::max<Index>(std::ssize(question.givens), 1);
    double bottom = height_;
    double left = 0;
    for (const Question::Given& given : question.givens) {
        height_ = stacks_ ? bottom : top;
        if (height_ > 0) height_ += kSlideGap;
        addGiven(given, std::exchange(left, stacks_ ? 0 : left + width), width);
        bottom = std::max(bottom, height_);
    }
    height_ = bottom;
}

// A `for` block keeps its rows, and the lines before it give way.
void QuestionSlide::addLines(const QStringList& lines) {
    constexpr qsizetype kMaxRows = 8;
    const qsizetype asked = lines.isEmpty() ? 0 : lines.last().trimmed().count(u'\n') + 1;
    QStringList rows = lines.join(u'\n').replace(u'\t', "  ").trimmed().split(u'\n');
    rows = rows.last(std::min(rows.size(), std::max(asked, kMaxRows)));
    const QRectF box(0, 0, width_, rows.size() * kSlideRow + kSlideGap);
    height_ = box.bottom();
    parts_.emplace_back([box, rows, asked](QPainter& painter) {
        painter.fillRect(box, theme().shade);
        painter.setFont(slideFont(15, true));
        for (qsizetype k = 0; k < rows.size(); ++k) {
            const bool isAsked = k + asked >= rows.size();
            drawSpans(painter, {kSlideGap, kSlideGap / 2 + k * kSlideRow, box.width() - 2 * kSlideGap, kSlideRow},
                      {{rows[k], isAsked ? theme().ink : theme().muted, isAsked}});
        }
    });
}

void QuestionSlide::addGiven(const Question::Given& given, double left, double width) {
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
void QuestionSlide::addGrid(const Tensor& tensor, double left, double width) {
    constexpr Index kMaxRows = 8;
    constexpr qsizetype kMaxCharacters = 5;
    if (tensor.count() == 0 || tensor.count() > Question::kMaxDrawnCells) return;
    const Index columns = tensor.rank() > 0 ? tensor.shape().back() : 1;
    const Index rows = tensor.rank() > 1 ? tensor.shape().end()[-2] : 1;
    const Index blocks = tensor.count() / rows / columns;
    qsizetype characters = 2;
    for (Index flat = 0; flat < tensor.count(); ++flat) {
        if (const std::optional<Scalar> value = valueAtFlat(tensor, flat).value)
            characters = std::max(characters, fittedText(*value, kMaxCharacters).size());
    }
    const double narrowest = characters * kCharacterWidth + kCellPadding;
    const auto fitting = static_cast<Index>((width + (stacks_ ? kSlideGap : 0)) / (narrowest * columns + kSlideGap));
    if (rows > kMaxRows || fitting == 0 || (ceilDivide(blocks, fitting) * rows > kMaxRows && !stacks_)) return;
    const Index abreast = ceilDivide(blocks, ceilDivide(blocks, fitting));
    const QSizeF cell(std::max(narrowest, std::min(std::max(48.0, narrowest + kCellPadding),
                                                   (width - kSlideGap * abreast) / (abreast * columns))),
                      ceilDivide(blocks, abreast) * rows > 4 && !stacks_ ? 21 : 27);
    const QSizeF pitch(columns * cell.width() + kSlideGap, rows * cell.height() + kSlideGap / 2);
    const QPointF corner(left + (width - abreast * pitch.width() + kSlideGap) / 2, height_ + kSlideGap / 2);
    for (Index flat = 0; flat < tensor.count(); ++flat) {
        const Index block = flat / (rows * columns);
        const Index row = flat / columns % rows;
        const Index tier = block / abreast;
        const QRectF area(corner + QPointF(block % abreast * pitch.width() + flat % columns * cell.width(),
                                           tier * pitch.height() + row * cell.height()),
                          cell);
        parts_.emplace_back(
            [area, content = valueAtFlat(tensor, flat)](QPainter& painter) { paintSlideCell(painter, area, content); });
    }
    height_ = corner.y() + ceilDivide(blocks, abreast) * pitch.height() - kSlideGap / 2;
}

void QuestionSlide::addStorage(const Question& question) {
    const Tensor& tensor = *question.storage;
    const Reach reach = tensor.layout.reach();
    const Index first = std::min<Index>(reach.lowest, 0);
    const Index count = std::max(reach.highest, tensor.storageCount() - 1) - first + 1;
    if (count > kMaxSlideCells)
        return addText(QObject::tr("The storage is too long to draw, so type the address."), 15, false, kSlideGap);
    const Index columns = ceilDivide(count, ceilDivide(count, static_cast<Index>(width_ / kNarrowestStorageCell)));
    const QSizeF cell(std::min(56.0, width_ / columns), 36);
    const double pitch = cell.height() + kSlideRow + 3;
    const QPointF corner((width_ - columns * cell.width()) / 2, height_ + kSlideGap);
    for (Index k = 0; k < count; ++k) {
        const Index address = first + k;
        const Index row = k / columns;
        const QRectF area = cells_[address] = {corner + QPointF(k % columns * cell.width(), row * pitch), cell};
        const bool wasRead = std::ranges::count(question.visited, address) > 0;
        parts_.emplace_back([area, address, wasRead, content = cellAtAddress(tensor, address)](QPainter& painter) {
            paintSlideCell(painter, area, content, wasRead ? theme().tint(theme().read, 0.3) : QColor());
            painter.setFont(slideFont(12, true));
            painter.setPen(theme().muted);
            painter.drawText(QRectF(area.bottomLeft(), QSizeF(area.width(), kSlideRow)), Qt::AlignCenter,
                             QString::number(address));
        });
    }
    if (!question.visited.empty()) {
        parts_.emplace_back([area = cells_.at(question.visited.back())](QPainter& painter) {
            paintOutline(painter, area, theme().read);
        });
    }
    height_ = corner.y() + ceilDivide(count, columns) * pitch;
}

void QuestionSlide::addText(const QString& text, int pixels, bool isBold, double gap) {
    constexpr int kFlags = Qt::AlignHCenter | Qt::TextWordWrap;
    constexpr qsizetype kLongest = 400;
    const QString shown = text.left(kLongest).trimmed();
    QRectF area(0, height_ + gap, width_, 0);
    area.setHeight(QFontMetricsF(slideFont(pixels, false, isBold)).boundingRect(area, kFlags, shown).height() + 2);
    height_ = area.bottom();
    parts_.emplace_back([=](QPainter& painter) {
        painter.setFont(slideFont(pixels, false, isBold));
        painter.drawText(area, kFlags, shown);
    });
}

}  // namespace stridescope
