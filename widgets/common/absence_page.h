#pragma once

#include <QVBoxLayout>
#include <functional>

#include "widgets/common/controls.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Stands in for a view that has nothing to draw: it says why, and offers where to go instead.
class AbsencePage : public QWidget {
public:
    explicit AbsencePage(Selection& selection, QWidget* parent = nullptr);

    /// Shows a reason, and removes the earlier offers.
    void say(const QString& heading, const QString& detail, bool isFailure = false);
    /// Explains why the chosen line has no tensor: it is a comment, a plain value or a failure.
    void explainLine();
    void offer(const QString& text, const std::function<void()>& run);

    QString text() const;

private:
    Selection& selection_;
    QLabel* heading_ = makeParagraph({}, TextRole::Heading);
    QLabel* detail_ = makeParagraph(tr("Why there is nothing to show"));
    QVBoxLayout* offers_ = new QVBoxLayout;
};

}  // namespace stridescope
