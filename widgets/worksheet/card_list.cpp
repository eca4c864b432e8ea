#include "widgets/worksheet/card_list.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr int kScrollUnitsPerCard = 256;
constexpr int kNoPress = -1000;
constexpr int kCardGap = 6;
constexpr std::size_t kMaxCardsKept = 400;

}  // namespace

CardList::CardList(const std::vector<Line>& lines, Selection& selection, QWidget* parent)
    : QAbstractScrollArea(parent), lines_(lines), selection_(selection) {
    setAccessibleName(tr("Lines"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    viewport()->setAutoFillBackground(false);
    verticalScrollBar()->setSingleStep(kScrollUnitsPerCard / 2);
    connect(&selection, &Selection::evaluationChanged, this, &CardList::refresh);
    connect(&selection, &Selection::operationChanged, this, [this] {
        refresh();
        const std::optional<std::size_t> chosen = chosenPosition();
        if (!chosen) return;
        scrollTo(*chosen);
        const LineSummary& summary = card(*chosen).summary();
        setAccessibleDescription(tr("Line %1: %2. %3, %4")
                                     .arg(*chosen + 1)
                                     .arg(qText(lines_[*chosen].text.substr(0, 400)), summary.badge,
                                          (QStringList(summary.detail) + summary.differences).join(u' ')));
    });
    edgeScroll_.setInterval(40);
    connect(&edgeScroll_, &QTimer::timeout, this, [this] {
        const int edge = theme().px(16);
        const int beyond = draggedY_ - std::clamp(draggedY_, edge, std::max(edge, viewport()->height() - edge));
        verticalScrollBar()->setValue(verticalScrollBar()->value() + beyond * kScrollUnitsPerCard / 64);
        dragTo(draggedY_);
    });
    followTheme(this, [this] { refresh(); });
}

void CardList::refresh() {
    cards_.clear();
    verticalScrollBar()->setRange(0, scrollValueEndingAt(lines_.size()));
    verticalScrollBar()->setPageStep(std::max(viewport()->height() / theme().px(56), 1) * kScrollUnitsPerCard);
    viewport()->update();
    Q_EMIT shifted();
}

void CardList::setComputing(std::optional<std::size_t> position) {
    if (std::exchange(computing_, position) != position) refresh();
}

void CardList::setMarks(const LineMarks& marks) {
    if (std::exchange(marks_, marks) != marks) refresh();
}

void CardList::setFooterHeight(int height) {
    if (viewportMargins().bottom() != height) setViewportMargins(0, 0, 0, height);
}

void CardList::choosePosition(Index position) {
    if (!lines_.empty()) selection_.choose(lines_[std::clamp<Index>(position, 0, std::ssize(lines_) - 1)].id);
}

QRect CardList::column() const {
    // The scroll bar takes the place of the right margin, so that its coming and going wraps no line anew.
    const int left = theme().px(8);
    return {left, 0, width() - left - theme().px(10), viewport()->height()};
}

const Card& CardList::card(std::size_t position) const {
    LineProgress progress = LineProgress::Done;
    if (computing_ && position >= *computing_) {
        progress = position == *computing_ ? LineProgress::Computing : LineProgress::Waiting;
    }
    return cards_.try_emplace(position, lines_[position], position, progress, selection_, marks_, column().width())
        .first->second;
}

int CardList::pitchOf(std::size_t position) const {
    return card(position).height() + theme().px(kCardGap);
}

std::vector<CardList::Placed> CardList::inSight() const {
    std::vector<Placed> placed;
    const int value = verticalScrollBar()->value();
    std::size_t position = value / kScrollUnitsPerCard;
    if (position >= lines_.size()) return placed;
    int y = 1 - pitchOf(position) * (value % kScrollUnitsPerCard) / kScrollUnitsPerCard;
    for (; position < lines_.size() && y < viewport()->height(); y += pitchOf(position++)) {
        placed.push_back({position, QRect(column().left(), y, column().width(), card(position).height())});
    }
    return placed;
}

std::optional<CardList::Placed> CardList::placedAt(const QPoint& point) const {
    for (const Placed& placed : inSight()) {
        if (placed.area.contains(point)) return placed;
    }
    return std::nullopt;
}

QRect CardList::cardRect(std::size_t position) const {
    const std::vector<Placed> placed = inSight();
    const auto found = std::ranges::find(placed, position, &Placed::position);
    return found == placed.end() ? QRect() : found->area;
}

int CardList::contentBottom() const {
    const std::vector<Placed> placed = inSight();
    if (placed.empty()) return 1;
    return std::min(placed.back().area.top() + pitchOf(placed.back().position), viewport()->height());
}

int CardList::scrollValueEndingAt(std::size_t end) const {
    int room = viewport()->height() - 1;
    for (std::size_t position = end; position-- > 0;) {
        room -= pitchOf(position);
        if (room >= 0) continue;
        const Index part = ceilDivide(-room * kScrollUnitsPerCard, pitchOf(position));
        return static_cast<int>(position * kScrollUnitsPerCard + part);
    }
    return 0;
}

void CardList::scrollTo(std::size_t position) {
    const int atTop = static_cast<int>(position) * kScrollUnitsPerCard;
    QScrollBar& bar = *verticalScrollBar();
    bar.setValue(std::min(std::max(bar.value(), scrollValueEndingAt(position + 1)), atTop));
}

void CardList::paintEvent(QPaintEvent* /*event*/) {
    if (cards_.size() > kMaxCardsKept) cards_.clear();
    QPainter painter(viewport());
    for (const Placed& placed : inSight()) {
        painter.save();
        painter.translate(placed.area.topLeft());
        if (dropBefore_ && placed.position == pressed_) painter.setOpacity(0.45);
        card(placed.position).paint(painter, hasFocus());
        painter.restore();
        if (dropBefore_ != placed.position && dropBefore_ != placed.position + 1) continue;
        const int half = theme().px(kCardGap) / 2;
        const int y = dropBefore_ == placed.position ? placed.area.top() - half : placed.area.bottom() + 1 + half;
        painter.fillRect(placed.area.left(), std::max(y - 1, 0), placed.area.width(), 3, theme().accent);
    }
}

void CardList::resizeEvent(QResizeEvent* /*event*/) {
    const bool wasAtEnd = verticalScrollBar()->value() == verticalScrollBar()->maximum();
    refresh();
    if (const auto chosen = chosenPosition(); chosen && (wasAtEnd || !isVisible())) scrollTo(*chosen);
}

void CardList::scrollContentsBy(int /*dx*/, int /*dy*/) {
    viewport()->update();
    Q_EMIT shifted();
}

std::optional<Index> CardList::distanceFor(const QKeyEvent& key) const {
    if (key.matches(QKeySequence::MoveToPreviousLine)) return -1;
    if (key.matches(QKeySequence::MoveToNextLine)) return 1;
    if (key.matches(QKeySequence::MoveToPreviousPage)) return -std::ssize(inSight());
    if (key.matches(QKeySequence::MoveToNextPage)) return std::ssize(inSight());
    if (key.matches(QKeySequence::MoveToStartOfDocument)) return -std::ssize(lines_);
    if (key.matches(QKeySequence::MoveToEndOfDocument)) return std::ssize(lines_);
    return std::nullopt;
}

bool CardList::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && hasFocus() && distanceFor(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    return QAbstractScrollArea::event(event);
}

void CardList::keyPressEvent(QKeyEvent* event) {
    const std::optional<Index> distance = hasFocus() ? distanceFor(*event) : std::nullopt;
    if (!distance) return event->ignore();
    const std::optional<std::size_t> chosen = chosenPosition();
    const Index target = chosen ? static_cast<Index>(*chosen) + *distance : 0;
    if (event->key() == Qt::Key_Down && target >= std::ssize(lines_)) return Q_EMIT steppedPastEnd();
    choosePosition(target);
}

void CardList::mousePressEvent(QMouseEvent* event) {
    pressed_.reset();
    pressedY_ = kNoPress;
    const std::optional<Placed> placed = placedAt(event->pos());
    if (!placed) {
        if (event->pos().y() > contentBottom()) Q_EMIT steppedPastEnd();
        return;
    }
    const Card& hit = card(placed->position);
    const QPoint point = event->pos() - placed->area.topLeft();
    const LineId line = lines_[placed->position].id;
    if (event->button() == Qt::LeftButton && hit.isLinkAt(point)) return selection_.choose(hit.summary().origin);
    if (const std::optional<int> operation = hit.operationAt(point)) return selection_.choose(line, operation);
    if (event->button() == Qt::LeftButton) pressed_ = placed->position;
    pressedY_ = event->pos().y();
    if (line != selection_.lineId()) selection_.choose(line);
}

void CardList::mouseMoveEvent(QMouseEvent* event) {
    if (pressed_ && event->buttons().testFlag(Qt::LeftButton)) {
        if (!dropBefore_ && std::abs(event->pos().y() - pressedY_) < QApplication::startDragDistance()) return;
        if (!edgeScroll_.isActive()) edgeScroll_.start();
        viewport()->setCursor(Qt::ClosedHandCursor);
        return dragTo(event->pos().y());
    }
    bool isClickable = false;
    if (const std::optional<Placed> placed = placedAt(event->pos())) {
        const QPoint point = event->pos() - placed->area.topLeft();
        isClickable = card(placed->position).isLinkAt(point) || card(placed->position).operationAt(point);
    }
    viewport()->setCursor(isClickable ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void CardList::dragTo(int y) {
    draggedY_ = y;
    for (const Placed& placed : inSight()) {
        dropBefore_ = placed.position + (y > placed.area.center().y() ? 1 : 0);
        if (y <= placed.area.bottom()) break;
    }
    viewport()->update();
}

void CardList::mouseReleaseEvent(QMouseEvent* /*event*/) {
    edgeScroll_.stop();
    viewport()->unsetCursor();
    viewport()->update();
    const std::optional<std::size_t> from = std::exchange(pressed_, std::nullopt);
    const std::optional<std::size_t> before = std::exchange(dropBefore_, std::nullopt);
    if (!from || !before || *from >= lines_.size() || *before > lines_.size()) return;
    const std::size_t to = *before > *from ? *before - 1 : *before;
    if (to != *from) Q_EMIT moveRequested(*from, to);
}

void CardList::mouseDoubleClickEvent(QMouseEvent* event) {
    // The first click may have moved the cards, by showing one's chips and hiding another's: it decides the line.
    if (std::abs(event->pos().y() - pressedY_) > QApplication::startDragDistance()) mousePressEvent(event);
    pressed_.reset();
    const std::optional<std::size_t> chosen = chosenPosition();
    if (!chosen || event->button() != Qt::LeftButton || pressedY_ == kNoPress) return;
    Q_EMIT editRequested(*chosen, card(*chosen).cursorAt(event->pos() - cardRect(*chosen).topLeft()));
}

}  // namespace stridescope
