#pragma once

#include <QProgressBar>
#include <QTimer>

#include "widgets/common/controls.h"

namespace stridescope {

class Runner;

/// The right end of the tool bar: what is being computed, with progress and Cancel, or a passing message.
class ActivityBar : public QWidget {
public:
    ActivityBar(const Runner& runner, QAction* cancel);

    /// Shows a message for a few seconds.
    void say(const QString& message);

private:
    void showState();

    const Runner& runner_;
    QLabel* label_ = makeLabel({}, TextRole::Caption);
    QProgressBar* progress_ = new QProgressBar;
    QWidget* cancel_;
    QString message_;
    QTimer fade_;
};

}  // namespace stridescope
