#include "widgets/common/transport_bar.h"

#include <QAction>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {

TransportBar::TransportBar(QWidget* parent) : QWidget(parent) {
    setAccessibleName(tr("Transport"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setLayout(withMargins(makeRow({buttons_, speed_, {scrubber_, 1}, label_}), {14, 10, 14, 9}, 5));
    label_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    addControl(tr("First"), "|◀", Qt::Key_Home, [this] { scrubber_->moveTo(0); });
    addControl(tr("Back"), "◀", Qt::Key_Left, [this] { advance(-1); });
    play_ = addControl(tr("Play or pause"), tr("Play"), Qt::Key_Space, [this] { setPlaying(!isPlaying()); });
    addControl(tr("Forward"), "▶", Qt::Key_Right, [this] { advance(1); });
    addControl(tr("Last"), "▶|", Qt::Key_End, [this] { scrubber_->moveTo(scrubber_->last()); });
    addControl(tr("Slower"), {}, Qt::Key_Minus,
               [this] { speed_->setCurrentIndex(std::max(speed_->currentIndex() - 1, 0)); });
    addControl(tr("Faster"), {}, Qt::Key_Plus, [this] { setSpeed(speed() + 1); });

    for (const int speed : {1, 2, 4, 8, 20, 60, 250}) speed_->addItem(tr("%1/s").arg(speed), speed);
    speed_->addItem(tr("1k/s"), 1e3);
    speed_->addItem(tr("30k/s"), 3e4);
    speed_->addItem(tr("1M/s"), 1e6);
    speed_->setAccessibleName(tr("Speed"));
    speed_->setToolTip(tr("Speed of play (- and +)"));
    speed_->setFocusPolicy(Qt::TabFocus);
    setSpeed(2);

    timer_.setInterval(16);
    connect(&timer_, &QTimer::timeout, this, &TransportBar::playFrame);
    connect(scrubber_, &Scrubber::moved, this, &TransportBar::moved);
    followTheme(this, [this] { label_->setMinimumWidth(0); });
}

QAction* TransportBar::addControl(const QString& text, const QString& sign, Qt::Key key,
                                  const std::function<void()>& run) {
    QAction* action = addAction(text, key, this, run);
    if (!sign.isEmpty()) {
        action->setIconText(sign);
        addButton(action);
    }
    return action;
}

void TransportBar::addButton(QAction* action) {
    buttons_->addWidget(makeButton(action));
}

Index TransportBar::position() const {
    return scrubber_->position();
}

void TransportBar::display(Index position, Index last, const QString& label) {
    // The label only grows within one range, so that the scrubber keeps still under the mouse.
    const int width = label_->fontMetrics().horizontalAdvance(label);
    label_->setMinimumWidth(last == scrubber_->last() ? std::max(width, label_->minimumWidth()) : width);
    label_->setText(label);
    scrubber_->setLast(last);
    scrubber_->setPosition(position);
}

void TransportBar::displayStep(Index position, Index last) {
    constexpr Index kLongWalk = 100'000;
    display(position, last,
            last < kLongWalk ? tr("step %1 of 0…%2").arg(qGrouped(position), qGrouped(last))
                             : tr("step %1").arg(qGrouped(position)));
}

double TransportBar::speed() const {
    return speed_->currentData().toDouble();
}

void TransportBar::setSpeed(double ticksPerSecond) {
    int choice = 0;
    while (choice + 1 < speed_->count() && speed_->itemData(choice).toDouble() < ticksPerSecond) ++choice;
    speed_->setCurrentIndex(choice);
}

void TransportBar::setPlaying(bool isPlaying) {
    play_->setIconText(isPlaying ? tr("Pause") : tr("Play"));
    if (!isPlaying) return timer_.stop();
    if (position() == scrubber_->last()) scrubber_->moveTo(0);
    ticksOwed_ = 0;
    sinceFrame_.start();
    timer_.start();
}

bool TransportBar::advance(Index ticks) {
    if (stepper_) return stepper_(ticks);
    const Index before = position();
    scrubber_->moveBy(ticks);
    return position() != before;
}

void TransportBar::playFrame() {
    ticksOwed_ += speed() * static_cast<double>(sinceFrame_.restart()) / 1000;
    const auto ticks = static_cast<Index>(ticksOwed_);
    ticksOwed_ -= static_cast<double>(ticks);
    if (ticks > 0 && !advance(ticks)) setPlaying(false);
}

void TransportBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(0, 0, width(), 1, theme().grid);
}

void TransportBar::hideEvent(QHideEvent* /*event*/) {
    setPlaying(false);
}

}  // namespace stridescope
