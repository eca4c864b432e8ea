#pragma once

#include <QTimer>
#include <QWidget>

class QLabel;
class QProgressBar;

namespace stridescope {

class Runner;

/// The right end of the tool bar: what is being computed, with progress and Cancel, or a passing message.
class ActivityBar : public QWidget {
public:
    ActivityBar(const Runner& runner, QAction* cancel);

    /// For a few seconds.
    void say(const QString& message);

private:
    void showState();

    const Runner& runner_;
    QLabel* label_;
    QProgressBar* progress_;
    QWidget* cancel_;
    QString message_;
    QTimer fade_;
};

}  // namespace stridescope
