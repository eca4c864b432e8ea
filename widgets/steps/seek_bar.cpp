#include "widgets/steps/seek_bar.h"

#include <QToolButton>

#include "engine/stepping/step_search.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

SeekBar::SeekBar(QWidget* parent) : QWidget(parent) {
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    stop_->setIconText(tr("Stop"));
    stop_->setShortcut(Qt::Key_Escape);
    stopButton_ = makeButton(stop_);
    report_->setObjectName("answer");

    place_->setAccessibleName(tr("Go to"));
    place_->setPlaceholderText(tr("Go to 11 or [1, 0]"));
    place_->setObjectName("place");
    place_->setToolTip(tr("A step, or a coordinate such as [1, 0, 2] (G)"));
    condition_->setAccessibleName(tr("Run until"));
    condition_->setPlaceholderText(tr("Run until > 5, address == 3, failure"));
    condition_->setObjectName("condition");
    condition_->setToolTip(
        plainToolTip(tr("value > 5, nan, inf, max, address >= 100 or failure (U; N searches on).\n"
                        "Values and addresses are those of the marked operand.")));
    QLayout* row = makeRow({buttons_, {place_, 3}, {condition_, 5}, stopButton_});
    setLayout(withMargins(makeColumn({row, report_}), {14, 0, 14, 8}, 5));

    connect(place_, &QLineEdit::returnPressed, this, &SeekBar::goToPlace);
    connect(condition_, &QLineEdit::returnPressed, this, &SeekBar::runUntilCondition);
    connect(stop_, &QAction::triggered, this, [this] {
        endSearch();
        report(tr("The search was stopped."));
    });
    progress_.setInterval(150);
    connect(&progress_, &QTimer::timeout, this, [this] {
        stopButton_->show();
        report(tr("Searching… %1%").arg(search_.progress() * 100, 0, 'f', 1));
    });
    endSearch();
}

void SeekBar::addButton(QWidget* button) {
    buttons_->addWidget(button);
}

void SeekBar::display(const Moment& moment) {
    if (moment.walk != moment_.walk || moment.position != moment_.position) endSearch();
    moment_ = moment;
}

QString SeekBar::condition() const {
    return condition_->text();
}

void SeekBar::setCondition(const QString& text) {
    condition_->setText(text);
}

void SeekBar::report(const QString& text, bool isFailure) {
    if (!text.isEmpty()) setRole(report_, isFailure ? TextRole::Failure : TextRole::Caption);
    report_->setText(text);
    report_->setVisible(!text.isEmpty());
}

void SeekBar::askForPlace() {
    place_->setFocus();
    place_->selectAll();
}

void SeekBar::askForCondition() {
    condition_->setFocus();
    condition_->selectAll();
}

void SeekBar::goToPlace() {
    if (place_->text().trimmed().isEmpty()) return Q_EMIT doneTyping();
    const Result<Index> position = positionNamed(*moment_.walk, place_->text().toStdString());
    if (!position) return report(qText(position.error().message), true);
    endSearch();
    Q_EMIT doneTyping();
    Q_EMIT positionRequested(*position);
}

void SeekBar::runUntilCondition() {
    const Result<StopCondition> parsed = StopCondition::parse(condition().toStdString());
    if (!parsed) {
        askForCondition();
        return report(qText(parsed.error().message), true);
    }
    endSearch();
    Q_EMIT doneTyping();
    stop_->setEnabled(true);
    progress_.start();
    search_.start([walk = moment_.walk, participant = moment_.followed, stop = *parsed, first = moment_.position + 1](
                      RunControl& control) { return runUntil(*walk, participant, stop, first, control); },
                  [this, isFailure = parsed->subject ==
                                     StopCondition::Subject::Failure](const Result<std::optional<Index>>& found) {
                      finishSearch(found);
                      if (isFailure && found && !*found) report(tr("No access of this walk fails."));
                  });
}

void SeekBar::finishSearch(const Result<std::optional<Index>>& found) {
    endSearch();
    if (!found) return report(qText(found.error().message), true);
    if (*found) return Q_EMIT positionRequested(**found);
    const QString label = moment_.labelOf(moment_.followed);
    if (!moment_.trace().failure()) return report(tr("No later step meets that in %1.").arg(label));
    Q_EMIT positionRequested(moment_.walk->length() - 1);
    report(tr("The walk fails before a step meets that in %1.").arg(label));
}

void SeekBar::endSearch() {
    search_.cancel();
    progress_.stop();
    stop_->setEnabled(false);
    stopButton_->hide();
    report({});
}

}  // namespace stridescope
