#pragma once

#include <QComboBox>
#include <QLabel>
#include <QWidget>

#include "widgets/common/controls.h"
#include "widgets/common/job.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope {

/// Jumps to the first, previous or next cell of a canvas that meets a condition, in row-major order.
class FindBar : public QWidget {
    Q_OBJECT

public:
    enum class Jump { First, Previous, Next };

    explicit FindBar(TensorCanvas& canvas, QWidget* parent = nullptr);

    /// Starts a search. Previous and Next begin at the current cell, and wrap around at the ends.
    void find(Jump jump);
    void findNext(const QString& condition);
    void focusCondition();
    /// Cancels the search and clears its message. Call it when the canvas's tensor changes.
    void reset();

private:
    void showMessage(const QString& text, bool isFailure = false);

    TensorCanvas& canvas_;
    QComboBox* condition_ = new QComboBox;
    QLabel* message_ = makeParagraph(tr("Outcome of the search"), TextRole::Caption);
    Job job_;
};

}  // namespace stridescope
