#include "widgets/common/notes.h"

#include <QApplication>
#include <QClipboard>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>

#include "widgets/common/theme.h"

namespace stridescope {

Notes::Notes(Selection& selection, QWidget* parent) : CellWidget(selection, tr("Notes"), parent) {
    followTheme(this, [this] { invalidate(); });
}

void Notes::setSections(std::vector<NoteSection> sections) {
    sections_ = std::move(sections);
    std::erase_if(sections_, [](const NoteSection& section) { return section.rows.empty(); });
    setAccessibleDescription(plainText());
    invalidate();
}

void Notes::invalidate() {
    placed_.clear();
    placedWidth_ = -1;
    updateGeometry();
    update();
}

QString Notes::plainText() const {
    QStringList lines;
    for (const NoteSection& section : sections_) {
        if (!section.title.isEmpty()) lines << section.title;
        for (const NoteRow& row : section.rows) lines << textOf(row.spans);
    }
    return lines.join(u'\n');
}

QRect Notes::rowRect(const QString& text) const {
    for (const Placed& placed : placedFor(width())) {
        if (placed.row && textOf(placed.row->spans).contains(text)) return placed.area.toRect();
    }
    return {};
}

const std::vector<Notes::Placed>& Notes::placedFor(int width) const {
    if (width == placedWidth_) return placed_;
    placedWidth_ = width;
    placed_.clear();
    const Theme& look = theme();
    QFont prose = look.text;
    QFont code = look.mono;
    prose.setPixelSize(look.px(12));
    code.setPixelSize(look.px(12));
    const double margin = look.px(7);
    const double padding = look.px(2);
    double y = 0;
    const auto place = [&](const NoteRow* row, const Spans& spans, const QFont& font) {
        const double left = 2 * margin + (row ? row->indent * look.px(12) : 0);
        const bool hangs = row && (row->isCode || textOf(spans).startsWith(u'✓') || textOf(spans).startsWith(u'✗'));
        auto layout = wrapSpans(spans, font, std::max(width - left - 1.5 * margin, margin), hangs ? look.px(14) : 0);
        const double height = std::ceil(layout->boundingRect().height()) + 2 * padding;
        placed_.push_back({row, {margin, y, width - 2 * margin, height}, {left, y + padding}, std::move(layout)});
        y += height;
    };
    for (const NoteSection& section : sections_) {
        if (!section.title.isEmpty()) place(nullptr, {{section.title, look.muted}}, look.title);
        y += padding;
        for (const NoteRow& row : section.rows) place(&row, row.spans, row.isCode ? code : prose);
        y += look.px(16);
    }
    return placed_;
}

int Notes::heightForWidth(int width) const {
    const std::vector<Placed>& placed = placedFor(width);
    return placed.empty() ? 0 : qCeil(placed.back().area.bottom()) + theme().px(12);
}

QSize Notes::sizeHint() const {
    return {theme().px(280), heightForWidth(width())};
}

void Notes::paintEvent(QPaintEvent* event) {
    const Theme& look = theme();
    const std::vector<Placed>& placed = placedFor(width());
    const auto highlightAt = [&](std::size_t at) { return placed[at].row ? placed[at].row->highlight : QColor(); };
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    for (std::size_t first = 0, end = 0; first < placed.size(); first = end) {
        while (end < placed.size() && highlightAt(end) == highlightAt(first)) ++end;
        if (!highlightAt(first).isValid()) continue;
        painter.setBrush(look.tint(highlightAt(first)));
        painter.drawRoundedRect(placed[first].area | placed[end - 1].area, look.px(4), look.px(4));
    }
    painter.setBrush(Qt::NoBrush);
    for (const Placed& item : placed) {
        if (!item.area.intersects(event->rect())) continue;
        const std::optional<CellRef> cell = item.row ? item.row->cell : std::nullopt;
        if (cell && (cell == selection().hovered() || cell == selection().picked())) {
            painter.setPen(QPen(look.accent, 1, cell == selection().picked() ? Qt::SolidLine : Qt::DashLine));
            painter.drawRoundedRect(item.area.adjusted(0.5, 0.5, -0.5, -0.5), look.px(4), look.px(4));
        }
        painter.setPen(look.ink);
        item.layout->draw(&painter, item.origin);
    }
}

const NoteRow* Notes::rowAt(const QPointF& point) const {
    for (const Placed& placed : placedFor(width())) {
        if (placed.area.contains(point)) return placed.row;
    }
    return nullptr;
}

void Notes::mouseMoveEvent(QMouseEvent* event) {
    const NoteRow* row = rowAt(event->position());
    setCursor(row && (row->cell || row->onClick) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    selection().hover(row ? row->cell : std::nullopt);
}

void Notes::mousePressEvent(QMouseEvent* event) {
    const NoteRow* found = rowAt(event->position());
    if (!found || event->button() != Qt::LeftButton) return;
    // Either call may replace the sections.
    const NoteRow row = *found;
    if (row.cell) selection().pick(row.cell);
    if (row.onClick) row.onClick();
}

void Notes::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu(this);
    const auto offer = [&menu](const QString& title, const QString& text) {
        menu.addAction(title, [text] { QApplication::clipboard()->setText(text); });
    };
    if (const NoteRow* row = rowAt(event->pos())) offer(tr("Copy this row"), textOf(row->spans));
    offer(tr("Copy all"), plainText());
    menu.exec(event->globalPos());
}

}  // namespace stridescope
