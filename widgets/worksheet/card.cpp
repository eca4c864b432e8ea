#include "widgets/worksheet/card.h"

#include <QPainter>
#include <QRegularExpression>
#include <utility>

#include "engine/functions/functions.h"
#include "engine/syntax/loop_syntax.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"
#include "widgets/worksheet/syntax_colours.h"

namespace stridescope {
namespace {

constexpr int kCardPadding = 9;
constexpr std::size_t kMaxBytesOfLine = 360;
constexpr std::size_t kMaxBytesOfBlock = 1800;
constexpr int kMaxChips = 40;
constexpr int kRuleIndent = 8;

QString chipText(const Operation& operation) {
    // Unpacking gives each part its name.
    if (operation.name == "name") return ellipsized(qText(operation.label), 12);
    const Function* function = findFunction(operation.name);
    return function && !function->sign.empty() ? qText(function->sign) : qText(operation.name).section(u'.', -1);
}

void paintPill(QPainter& painter, const QRectF& area, const QString& text, const QColor& ink) {
    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2);
    painter.setPen(ink);
    painter.drawText(area, Qt::AlignCenter, text);
}

/// Draws each level of a block's indentation about one character wide, however many spaces it has, so that a deep nest
/// fits.
QList<QTextLayout::FormatRange> narrowIndents(const QString& text) {
    static const QRegularExpression kIndent("(?<=\\x{2028}) +");
    QList<QTextLayout::FormatRange> ranges;
    QTextCharFormat format;
    for (const QRegularExpressionMatch& indent : kIndent.globalMatch(text)) {
        if (ranges.empty())
            format.setFontLetterSpacing(std::min(125.0 / static_cast<double>(indent.capturedLength()), 100.0));
        ranges.push_back({static_cast<int>(indent.capturedStart()), static_cast<int>(indent.capturedLength()), format});
    }
    return ranges;
}

/// Draws the rule that stands to the left of an indented block.
void paintRule(QPainter& painter, const QPointF& corner, double height, const QColor& colour) {
    painter.fillRect(QRectF(corner.x() - theme().px(kRuleIndent), corner.y(), theme().px(2), height), colour);
}

}  // namespace

QFont lineFont() {
    QFont font = theme().mono;
    font.setPixelSize(theme().px(12));
    return font;
}

Card::Card(const Line& line, std::size_t position, LineProgress progress, const Selection& selection,
           const LineMarks& marks, int width)
    : width_(width),
      number_(QString::number(position + 1)),
      isChosen_(line.id == selection.lineId()),
      chosenOperation_(selection.operationIndex()) {
    const LineResultPtr found = selection.evaluation()->find(line.id);
    const LineResult* result = found && found->text == line.text ? found.get() : nullptr;
    if (result) summary_ = summaryOf(*result, *selection.evaluation());
    if (const auto mark = marks.find(line.id); result && mark != marks.end()) {
        summary_.badge = mark->second.badge;
        if (!summary_.isFailure) summary_.badgeColour = theme().write;
        if (!mark->second.remark.isEmpty()) summary_.detail += QChar::LineSeparator + mark->second.remark;
    }
    if (progress == LineProgress::Computing) {
        summary_ = {QObject::tr("computing"), theme().accent};
    } else if (!result || (progress == LineProgress::Waiting && result->kind != LineKind::Nothing)) {
        summary_.badge = QObject::tr("waiting");
        summary_.badgeColour = theme().faint;
    }

    const bool hasChips = isChosen_ && result && result->operations.size() > 1;
    const bool isInner = hasChips && chosenOperation_ + 1 < std::ssize(result->operations);
    if (isInner && selection.tensor() && !summary_.isFailure) {
        const Operation& inner = *selection.operation();
        const QString whole = inner.partOf.empty() ? QString() : QObject::tr(" in %1").arg(qText(inner.partOf));
        summary_.detail = chipText(inner) + whole + ": " + typeAndShape(*selection.tensor());
    }
    layOutCode(line, result, isInner ? selection.operation() : nullptr);
    double bottom = codeAt_.y() + code_.boundingRect().height();
    if (hasChips) bottom = layOutChips(*result, bottom + theme().px(5));
    if (!summary_.detail.isEmpty() || !summary_.badge.isEmpty()) bottom = layOutDetail(bottom + theme().px(5));
    if (!summary_.differences.isEmpty()) bottom = layOutDifferences(bottom + theme().px(4));
    height_ = qCeil(bottom) + theme().px(7);
}

void Card::layOutCode(const Line& line, const LineResult* result, const Operation* inner) {
    const Theme& look = theme();
    std::optional<TextSpan> wrong;
    if (result && result->failure && result->failureOrigin == line.id) wrong = result->failure->span;

    // Of a long line it shows the part that matters.
    const bool isBlock = isLoopBlock(line.text);
    const std::size_t most = isBlock ? kMaxBytesOfBlock : kMaxBytesOfLine;
    const std::size_t focus = inner ? inner->span.first : wrong ? wrong->first : 0;
    const int first = static_cast<int>(focus > most * 3 / 4 ? focus - most / 2 : 0);
    const std::string_view whole = line.text;
    const std::string shown =
        (first > 0 ? "…" : "") + std::string(whole.substr(first, most)) + (first + most < whole.size() ? "…" : "");
    const int shift = first > 0 ? static_cast<int>(std::strlen("…")) - first : 0;
    codeOffset_ = first > 0 ? static_cast<int>(qText(whole.substr(0, first)).size()) - 1 : 0;

    QList<QTextLayout::FormatRange> formats = syntaxFormats(shown, counterNamesOf(isBlock ? shown : ""));
    QString text = qText(shown).replace(u'\n', QChar::LineSeparator).replace(u'\t', u' ');
    if (isBlock) formats += narrowIndents(text);
    if (inner) {
        QTextCharFormat format;
        format.setBackground(look.tint(look.accent, 0.3));
        formats.push_back(rangeOf(shown, {inner->span.first + shift, inner->span.end + shift}, format));
    }
    if (wrong && summary_.isFailure) {
        QTextCharFormat format;
        format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        format.setUnderlineColor(look.failure);
        format.setBackground(look.tint(look.failure, 0.14));
        formats.push_back(rangeOf(shown, {wrong->first + shift, wrong->end + shift}, format));
        // What is missing at the end of the line needs a character to be underlined.
        formats.back().length = std::max(formats.back().length, 1);
        text += QChar::Nbsp;
    }
    code_.setText(text);
    code_.setFont(lineFont());
    code_.setFormats(formats);
    codeAt_ = QPointF(look.px(kCardPadding), look.px(8));
    const double numberRoom = QFontMetricsF(look.caption).horizontalAdvance(number_) + look.px(3);
    const double room = width_ - 2 * codeAt_.x() - (isBlock ? 0 : numberRoom);
    wrapLayout(code_, room, look.px(14));
    // A block takes smaller type before it wraps its rows, and keeps its first clear of the number.
    const auto isCrowded = [&] {
        return code_.lineCount() > text.count(QChar::LineSeparator) + 1 ||
               code_.lineAt(0).naturalTextWidth() > room - numberRoom;
    };
    for (QFont font = lineFont(); isBlock && font.pixelSize() > look.px(10) && isCrowded();) {
        font.setPixelSize(font.pixelSize() - 1);
        code_.setFont(font);
        wrapLayout(code_, room, look.px(14));
    }
    if (isBlock && code_.lineAt(0).naturalTextWidth() > room - numberRoom)
        wrapLayout(code_, room - numberRoom, look.px(14));
}

double Card::layOutChips(const LineResult& result, double top) {
    const Theme& look = theme();
    const int count = static_cast<int>(result.operations.size());
    const int first = std::clamp(chosenOperation_ - kMaxChips / 2, 0, std::max(count - kMaxChips, 0));
    const double gap = look.px(4);
    double left = codeAt_.x();
    QRectF area(left, top, 0, look.px(19));
    std::string_view group;
    for (int index = first; index < std::min(count, first + kMaxChips); ++index) {
        const Operation& operation = result.operations[index];
        if (std::exchange(group, operation.partOf) != operation.partOf) {
            left = codeAt_.x() + (group.empty() ? 0 : look.px(kRuleIndent));
            area.moveTo(left, chips_.empty() ? top : area.bottom() + gap);
            if (!group.empty()) {
                groups_.push_back({qText(group), area});
                area.moveLeft(left + QFontMetricsF(look.caption).horizontalAdvance(qText(group)) + 1.5 * gap);
            }
        }
        const QString text = chipText(operation);
        area.setWidth(std::ceil(QFontMetricsF(look.monoCaption).horizontalAdvance(text)) + look.px(16));
        if (area.right() > width_ - codeAt_.x() && area.left() > left) area.moveTo(left, area.bottom() + gap);
        chips_.push_back({index, text, area, operation.failure.has_value()});
        if (!group.empty()) groups_.back().area.setBottomRight({width_ - codeAt_.x(), area.bottom()});
        area.moveLeft(area.right() + gap);
    }
    return area.bottom();
}

double Card::layOutDifferences(double top) {
    const qsizetype most = isChosen_ ? 8 : 1;
    QString text = summary_.differences.mid(0, most).join(QChar::LineSeparator);
    if (const qsizetype more = summary_.differences.size() - most; more > 0)
        text += QObject::tr(" (%1 more)").arg(more);
    differencesAt_ = QPointF(codeAt_.x() + theme().px(kRuleIndent), top);
    differences_ = wrapSpans({{text}}, theme().caption, width_ - differencesAt_.x() - codeAt_.x());
    return top + differences_->boundingRect().height();
}

double Card::layOutDetail(double top) {
    const Theme& look = theme();
    const double textWidth = QFontMetricsF(look.caption).horizontalAdvance(summary_.badge);
    const double badgeWidth = summary_.badge.isEmpty() ? 0 : std::max<double>(look.px(46), textWidth + look.px(14));
    badge_ = QRectF(width_ - look.px(7) - badgeWidth, top - 1, badgeWidth, look.px(16));
    detailAt_ = QPointF(codeAt_.x(), top);
    detail_ = wrapSpans({{summary_.detail}}, look.caption, badge_.left() - detailAt_.x() - look.px(4));
    const double bottom = std::max(badge_.bottom(), top + detail_->boundingRect().height());
    badge_.moveBottom(bottom);
    return bottom;
}

void Card::paint(QPainter& painter, bool hasFocus) const {
    const Theme& look = theme();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(isChosen_ ? look.accent : look.grid, isChosen_ && hasFocus ? 1.6 : 1));
    painter.setBrush(isChosen_ ? look.tint(look.accent, 0.1) : look.paper);
    painter.drawRoundedRect(QRectF(0.5, 0.5, width_ - 1, height_ - 1), look.px(6), look.px(6));
    painter.setPen(look.ink);
    code_.draw(&painter, codeAt_);

    painter.setFont(look.monoCaption);
    for (const Chip& chip : chips_) {
        const bool isCurrent = chip.operation == chosenOperation_;
        const QColor colour = chip.hasFailed ? look.failure : look.accent;
        painter.setPen(isCurrent || chip.hasFailed ? colour : look.grid);
        painter.setBrush(isCurrent ? colour : look.paper);
        paintPill(painter, chip.area.adjusted(0.5, 0.5, -0.5, -0.5), chip.text, isCurrent ? look.paper : look.ink);
    }

    painter.setFont(look.caption);
    painter.setPen(look.muted);
    for (const auto& [name, area] : groups_) {
        paintRule(painter, area.topLeft(), area.height(), look.tint(look.accent, 0.45));
        drawSpans(painter, QRectF(area.topLeft(), QSizeF(area.width(), look.px(19))), {{name}});
    }
    if (differences_) {
        paintRule(painter, differencesAt_, differences_->boundingRect().height(), look.tint(look.write, 0.6));
        differences_->draw(&painter, differencesAt_);
    }
    painter.setPen(look.faint);
    painter.drawText(QRectF(0, codeAt_.y(), width_ - look.px(8), height_), Qt::AlignRight, number_);
    painter.setPen(summary_.isFailure ? look.failure : look.muted);
    if (detail_) detail_->draw(&painter, detailAt_);
    if (summary_.badge.isEmpty()) return;
    painter.setPen(Qt::NoPen);
    painter.setBrush(look.tint(summary_.badgeColour, look.isDark ? 0.3 : 0.2));
    paintPill(painter, badge_, summary_.badge, look.ink);
}

std::optional<int> Card::operationAt(const QPointF& point) const {
    const auto chip = std::ranges::find_if(chips_, [&](const Chip& each) { return each.area.contains(point); });
    return chip == chips_.end() ? std::nullopt : std::optional(chip->operation);
}

bool Card::isLinkAt(const QPointF& point) const {
    return summary_.origin != 0 && detail_->lineAt(0).naturalTextRect().translated(detailAt_).contains(point);
}

int Card::cursorAt(const QPointF& point) const {
    const QPointF local = point - codeAt_;
    int row = 0;
    while (row + 1 < code_.lineCount() && code_.lineAt(row + 1).y() <= local.y()) ++row;
    return codeOffset_ + code_.lineAt(row).xToCursor(local.x());
}

}  // namespace stridescope
