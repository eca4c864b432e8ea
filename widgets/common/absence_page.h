#pragma once

#include <QWidget>
#include <functional>

#include "widgets/common/selection.h"

class QLabel;
class QVBoxLayout;

namespace stridescope {

/// Stands in for a view that has nothing to draw: it says why, and offers where to go instead.
class AbsencePage : public QWidget {
public:
    explicit AbsencePage(Selection& selection, QWidget* parent = nullptr);

    /// Also withdraws the offers.
    void say(const QString& heading, const QString& detail, bool isFailure = false);
    /// For a chosen line without a tensor: a comment, a plain value or a failure.
    void explainLine();
    void offer(const QString& text, const std::function<void()>& run);

    QString text() const;

private:
    Selection& selection_;
    QLabel* heading_;
    QLabel* detail_;
    QVBoxLayout* offers_;
};

}  // namespace stridescope
