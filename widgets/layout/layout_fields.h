#pragma once

#include <QAbstractSpinBox>
#include <QGridLayout>

#include "engine/ops/tensor.h"
#include "widgets/common/problem_label.h"

namespace stridescope {

class SpanLine;

/// A spin box for 64-bit integers. It accepts any text, so that its owner can say what is wrong with it.
class IndexSpin : public QAbstractSpinBox {
    Q_OBJECT

public:
    explicit IndexSpin(QWidget* parent = nullptr);

    /// Empty unless the text is a whole number.
    std::optional<Index> value() const;
    /// Shows a value without emitting a signal.
    void setValue(Index value);
    void stepBy(int steps) override;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// Emitted after a step, or when the field is left after typing.
    void committed();

protected:
    StepEnabled stepEnabled() const override { return StepUpEnabled | StepDownEnabled; }

private:
    Index lastGood_ = 0;
    bool isTyped_ = false;
};

/// Spin boxes for the shape, the strides and the offset of a layout, and a line that says why a value is impossible.
class LayoutFields : public QWidget {
    Q_OBJECT

public:
    explicit LayoutFields(QWidget* parent = nullptr);

    void display(const Tensor& tensor);
    /// Shows an error under the field that was last edited. An empty reason clears it.
    void showError(const QString& reason);

Q_SIGNALS:
    /// Emitted when editing moves to another field, which starts a new undo step.
    void gestureBegan();
    void edited(const stridescope::Layout& layout);

private:
    struct Column {
        SpanLine* title;
        IndexSpin* extent;
        IndexSpin* stride;
    };

    IndexSpin* makeSpin(const QString& key, const QString& name);
    QWidget* makeButtons();
    void resizeColumns(int rank);
    void placeColumns();
    void showValues();
    void commit(IndexSpin* field);
    void propose(const Layout& layout);

    QGridLayout* grid_ = new QGridLayout;
    QLabel* reason_ = makeProblemLabel();
    IndexSpin* offset_ = nullptr;
    std::vector<Column> columns_;
    std::optional<Tensor> tensor_;
    /// The field that was last edited. Null after a button.
    IndexSpin* edited_ = nullptr;
};

}  // namespace stridescope
