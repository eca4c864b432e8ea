#include "widgets/values/colour_legend.h"

#include <QPainter>
#include <QtMath>

#include "widgets/common/cell_painting.h"
#include "widgets/common/controls.h"
#include "widgets/common/figure_controls.h"
#include "widgets/common/theme.h"
#include "widgets/values/panel_labels.h"

namespace stridescope {
namespace {

constexpr int kRangeFieldWidth = 74;
constexpr int kSwatchSide = 14;
constexpr int kLegendGap = 5;
constexpr int kShortestRamp = 50;
constexpr int kThinRamp = 5;

QString legendTextOf(ValueMark mark, const ColourScale& scale) {
    switch (mark) {
        case ValueMark::Nan: return QStringLiteral("NaN");
        case ValueMark::PositiveInfinity: return QStringLiteral("+inf");
        case ValueMark::NegativeInfinity: return QStringLiteral("−inf");
        case ValueMark::Outside: return QObject::tr("out of bounds");
        case ValueMark::Above: return QObject::tr("above");
        case ValueMark::Below: return QObject::tr("below");
        case ValueMark::Masked:
            if (scale.map == ColourMap::Heat) return QObject::tr("masked");
            return std::isinf(scale.maskLevel) ? QObject::tr("mask, −inf")
                                               : QObject::tr("mask, below %1").arg(briefNumber(scale.maskLevel, 2));
        case ValueMark::Unknown:
        case ValueMark::None: break;
    }
    return QObject::tr("no value");
}

/// The values to write on a ramp: zero, and on a logarithmic one the powers of ten, the largest first.
std::vector<double> rampTicksOf(const ColourScale& scale, const BinAxis& axis) {
    constexpr double kMaxDecades = 5;
    std::vector<double> ticks{0};
    const auto [lowest, highest] = scale.range;
    const double largest = std::max(-lowest, highest);
    if (!scale.linearBelow || largest <= 0) return ticks;
    const int stride = std::max(qCeil((axis.positionOf(highest) - axis.positionOf(lowest)) / kMaxDecades), 1);
    for (int power = qFloor(std::log10(largest)); std::pow(10.0, power) >= axis.linearBelow; power -= stride)
        ticks.insert(ticks.end(), {std::pow(10.0, power), -std::pow(10.0, power)});
    return ticks;
}

}  // namespace

int ColourLegend::Key::width() const {
    return theme().px(kSwatchSide + 3 * kLegendGap) + QFontMetrics(theme().caption).horizontalAdvance(name);
}

ColourLegend::ColourLegend(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Legend"));
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    lowest_->setAccessibleName(tr("Lowest value of the colour range"));
    highest_->setAccessibleName(tr("Highest value of the colour range"));
    for (QLineEdit* field : {lowest_, highest_}) {
        field->setToolTip(field->accessibleName());
        field->setAlignment(Qt::AlignCenter);
        markAsControl(field);
        connect(field, &QLineEdit::editingFinished, this, [this, field] { takeTyped(field); });
    }
}

void ColourLegend::display(const ColourScale& scale, bool isRgb) {
    constexpr int kCharacters = 7;
    scale_ = scale;
    isRgb_ = isRgb;
    for (const auto& [field, value] :
         {std::pair(lowest_, scale.range.lowest), std::pair(highest_, scale.range.highest)}) {
        const QString text = fittedText(Scalar(value), kCharacters);
        field->setText(text.endsWith(".0") ? text.chopped(2) : text);
    }
    update();
}

void ColourLegend::takeTyped(QLineEdit* field) {
    if (!field->isModified()) return;
    bool isNumber = false;
    ValueRange range = scale_.range;
    const double typed = (field == lowest_ ? range.lowest : range.highest) = field->text().toDouble(&isNumber);
    if (range.lowest > range.highest) std::swap(range.lowest, range.highest);
    if (isNumber && std::isfinite(typed)) Q_EMIT rangeChosen(range);
    display(scale_, isRgb_);
}

void ColourLegend::setMarks(std::vector<ValueMark> marks) {
    marks_ = std::move(marks);
    place();
}

void ColourLegend::nameEnds(const QStringList& names) {
    namesOfEnds_ = names;
    setHasRange(names.isEmpty());
}

void ColourLegend::setNote(const QString& note) {
    note_ = note;
    setAccessibleDescription(note);
    setToolTip(plainToolTip(note));
    place();
}

std::vector<ColourLegend::Key> ColourLegend::keys() const {
    std::vector<Key> all;
    for (int end = 0; end < namesOfEnds_.size(); ++end) {
        const double value = end == 0 ? scale_.range.lowest : scale_.range.highest;
        all.push_back({Colouring(scale_).ofValue(value), ValueMark::None, namesOfEnds_[end]});
    }
    for (const ValueMark mark : marks_) all.push_back({colourOf(mark), mark, legendTextOf(mark, scale_)});
    return all;
}

int ColourLegend::marksWidth() const {
    int total = 0;
    for (const Key& key : keys()) total += key.width();
    return total;
}

bool ColourLegend::isCramped() const {
    return hasRange_ && width() < theme().px(2 * (kRangeFieldWidth + kLegendGap) + kShortestRamp) + marksWidth();
}

int ColourLegend::fieldWidth() const {
    if (!isCramped()) return theme().px(kRangeFieldWidth);
    const int swatches = static_cast<int>(marks_.size()) * theme().px(kSwatchSide + 2);
    return std::min(theme().px(kRangeFieldWidth), (width() - swatches) / 2 - 1);
}

QRect ColourLegend::bar() const {
    if (isCramped()) return {0, 0, width() - 1, theme().px(kThinRamp)};
    const int field = theme().px(kRangeFieldWidth + kLegendGap);
    const int room = width() - 2 * field - marksWidth();
    const int note = QFontMetrics(theme().caption).horizontalAdvance(note_) + theme().px(2 * kLegendGap);
    const int length = std::min(std::max(room - note, std::min(room, theme().px(2 * kShortestRamp))), theme().px(240));
    return {field, (height() - theme().px(kSwatchSide)) / 2, length, theme().px(kSwatchSide)};
}

void ColourLegend::place() {
    const int top = isCramped() ? bar().bottom() + 2 : 0;
    lowest_->setGeometry(0, top, fieldWidth(), height() - top);
    highest_->setGeometry(isCramped() ? width() - fieldWidth() : bar().right() + 1 + theme().px(kLegendGap), top,
                          fieldWidth(), height() - top);
    for (QLineEdit* field : {lowest_, highest_}) {
        field->setVisible(hasRange_);
        field->setFont(isCramped() ? theme().caption : font());
    }
    update();
}

void ColourLegend::setHasRange(bool hasRange) {
    hasRange_ = hasRange;
    place();
}

QSize ColourLegend::sizeHint() const {
    // Not the fields' own height, since their font depends on the legend's width.
    return {theme().px(400), QFontMetrics(theme().text).height() + theme().px(10)};
}

QSize ColourLegend::minimumSizeHint() const {
    return {theme().px(200), sizeHint().height()};
}

void ColourLegend::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(theme().caption);
    if (hasRange_) {
        paintRamp(painter);
        paintEnds(painter);
    }
    paintMarks(painter);
}

void ColourLegend::paintRamp(QPainter& painter) const {
    constexpr int kSteps = 128;
    const Colouring colouring(scale_);
    const BinAxis& axis = colouring.axis();
    const double from = axis.positionOf(scale_.range.lowest);
    const double to = axis.positionOf(scale_.range.highest);
    QImage ramp(kSteps, isRgb_ ? 3 : 1, QImage::Format_RGB32);
    for (int step = 0; step < kSteps; ++step) {
        const double share = step / (kSteps - 1.0);
        for (int row = 0; row < ramp.height(); ++row) {
            const QRgb light = qRgb(qRound(255 * share), 0, 0) & RGB_MASK;
            ramp.setPixel(
                step, row,
                isRgb_ ? ~RGB_MASK | light >> (8 * row) : colouring.ofValue(axis.valueAt(std::lerp(from, to, share))));
        }
    }
    painter.drawImage(bar(), ramp);
    painter.setPen(theme().grid);
    painter.drawRect(bar());
    if (!isRgb_ && !isCramped() && from < to) paintTicks(painter, colouring);
}

void ColourLegend::paintTicks(QPainter& painter, const Colouring& colouring) const {
    const BinAxis& axis = colouring.axis();
    const double from = axis.positionOf(scale_.range.lowest) / 2;
    const double width = axis.positionOf(scale_.range.highest) / 2 - from;
    QRegion taken;
    for (const double value : rampTicksOf(scale_, axis)) {
        if (value <= scale_.range.lowest || value >= scale_.range.highest) continue;
        const QString text = briefNumber(value, 1);
        QRect room(0, bar().top(), painter.fontMetrics().horizontalAdvance(text) + theme().px(4), bar().height());
        room.moveLeft(bar().left() + qRound(bar().width() * (axis.positionOf(value) / 2 - from) / width) -
                      room.width() / 2);
        if (!bar().contains(room) || taken.intersects(room)) continue;
        taken += room;
        painter.setPen(inkOn(colouring.ofValue(value)));
        painter.drawText(room, Qt::AlignCenter, text);
    }
}

// Paints the range's ends beneath the fields, since an export leaves the fields out.
void ColourLegend::paintEnds(QPainter& painter) const {
    painter.save();
    painter.setPen(theme().ink);
    for (const QLineEdit* field : {lowest_, highest_}) {
        painter.setFont(field->font());
        painter.drawText(field->geometry(), Qt::AlignCenter, field->text());
    }
    painter.restore();
}

void ColourLegend::paintMarks(QPainter& painter) const {
    const int side = theme().px(kSwatchSide);
    int left = !hasRange_    ? 0
               : isCramped() ? fieldWidth() + 2
                             : highest_->geometry().right() + theme().px(2 * kLegendGap);
    const bool hasRoomForNames = !isCramped() || left + marksWidth() <= highest_->x();
    painter.setPen(theme().muted);
    for (const Key& key : keys()) {
        const QRect swatch(left, lowest_->geometry().center().y() - side / 2 + 1, side, side);
        painter.fillRect(swatch, key.colour);
        paintMarkSign(painter, swatch, key.mark);
        const QRect name(swatch.right() + theme().px(kLegendGap), lowest_->y(), width(), lowest_->height());
        if (hasRoomForNames) painter.drawText(name, Qt::AlignVCenter, key.name);
        left += hasRoomForNames ? key.width() : theme().px(kSwatchSide + 2);
    }
    const QRect rest(left, lowest_->y(), (isCramped() ? highest_->x() : width()) - left, lowest_->height());
    painter.drawText(rest, Qt::AlignVCenter, painter.fontMetrics().elidedText(note_, Qt::ElideRight, rest.width()));
}

}  // namespace stridescope
