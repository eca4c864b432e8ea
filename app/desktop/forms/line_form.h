#pragma once

#include <QDialog>
#include <QFormLayout>

#include "app/desktop/forms/spelling.h"
#include "engine/worksheet/evaluator.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"

class QComboBox;
class QLineEdit;
class QPushButton;

namespace stridescope {

class PreviewGrid;
class SpanLine;

/// What a form starts from.
struct FormContext {
    /// The lines above the new one.
    Worksheet worksheet;
    std::shared_ptr<const Evaluator> evaluator;
    EvaluationPtr evaluation;
    /// The tensors that the form offers, oldest first.
    std::vector<Evaluation::Binding> tensors;
    LineId chosenLine = 0;
    QWidget* parent = nullptr;
};

/// A dialog whose fields make up a new line of the worksheet. It previews that line and its result as the fields
/// change; for that the line is checked and read cell by cell, and computed only if it is small.
class LineForm : public QDialog {
public:
    /// Returns the line as "name = expression".
    QString line() const;

protected:
    /// A subclass adds its fields, and then calls `preview`.
    LineForm(const QString& title, const std::string& nameStem, FormContext context);

    virtual QString expression() const = 0;
    /// The worksheet's dialect or, in a library's, that of the library which the form's first tensor belongs to.
    Dialect dialect() const;
    Spelling spelling() const { return {dialect(), *context_->evaluation}; }

    /// Adds a labelled field. Any change of a combo box, a spin box, a check box or a line edit updates the preview.
    template <typename Field>
    Field* addField(const QString& label, Field* field) {
        addRow(label, field);
        return field;
    }
    void showField(QWidget* field, bool isShown, const QString& label = {});

    /// Adds a field for a shape, with a list that the subclass fills with shapes that fit.
    QComboBox* addShapeField(const QString& label);
    /// Adds a list of the names that hold tensors, which starts on that of the chosen line.
    QComboBox* addTensorField(const QString& label, bool takesNumbers = false);
    /// Moves a field back to the nearest earlier tensor that fits, if there is one.
    void chooseEarlier(QComboBox* field, const std::function<bool(const Tensor&)>& fits) const;
    /// Returns the tensor that the field names, or null.
    const Tensor* tensorIn(const QComboBox* field) const;
    /// Returns the field's text, in brackets unless it is one name or number.
    static QString operandIn(const QComboBox* field);
    /// Returns that operand for a function that PyTorch has only for floats, with a cast if it needs one.
    QString floatOperandIn(const QComboBox* field) const;

    void preview();
    /// Makes Tab go through the fields from top to bottom, and then to the buttons.
    void orderTabs();
    void showEvent(QShowEvent* event) override;

private:
    void addRow(const QString& label, QWidget* field);
    const Value* valueIn(const QComboBox* field) const;

    std::shared_ptr<const FormContext> context_;
    const QComboBox* firstTensor_ = nullptr;
    QFormLayout* fields_ = new QFormLayout;
    QLineEdit* name_;
    QLabel* line_ = makeParagraph(tr("Line"), TextRole::Code);
    SpanLine* verdict_;
    QLabel* outcome_ = makeParagraph(tr("Result"));
    PreviewGrid* grid_;
    QPushButton* add_;
    Job previewing_;
};

/// Splits a list into its numbers, however it is typed: "2, 3, 4", "2x3x4", "(2 3 4)".
QStringList listedNumbers(const QString& text);

/// Names an axis for a list: "axis 1 (head), extent 12".
QString axisChoiceText(const Tensor& tensor, int axis);

}  // namespace stridescope
