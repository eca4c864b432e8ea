#pragma once

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QTimer>
#include <QWidget>

#include "widgets/common/controls.h"
#include "widgets/common/job.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// The fields "Go to" and "Run until", and a line that reports on them. A search runs in the background.
class SeekBar : public QWidget {
    Q_OBJECT

public:
    explicit SeekBar(QWidget* parent = nullptr);

    /// Another walk, or another position, ends the search and clears the answer.
    void display(const Moment& moment);
    /// Before the fields.
    void addButton(QWidget* button);

    void askForPlace();
    void askForCondition();
    /// From the step after this one, for the followed participant.
    void runUntilCondition();
    /// Also clears the answer.
    void endSearch();
    QAction* stopAction() const { return stop_; }

    QString condition() const;
    void setCondition(const QString& text);

    void report(const QString& text, bool isFailure = false);

Q_SIGNALS:
    void positionRequested(stridescope::Index position);
    /// The keys are for stepping again.
    void doneTyping();

private:
    void goToPlace();
    void finishSearch(const Result<std::optional<Index>>& found);

    Moment moment_;
    QHBoxLayout* buttons_ = new QHBoxLayout;
    QLineEdit* place_ = new QLineEdit;
    QLineEdit* condition_ = new QLineEdit;
    QLabel* report_ = makeParagraph({});
    QAction* stop_ = new QAction(tr("Stop the search"), this);
    QWidget* stopButton_;
    Job search_{Job::Priority::Background};
    QTimer progress_;
};

}  // namespace stridescope
