#pragma once

#include <QDialog>

#include "engine/worksheet/evaluator.h"
#include "widgets/common/job.h"

class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace stridescope {

class PreviewGrid;

/// What a form starts from.
struct FormContext {
    Worksheet worksheet;
    std::shared_ptr<const Evaluator> evaluator;
    EvaluationPtr evaluation;
    LineId chosenLine = 0;
    QWidget* parent = nullptr;
};

/// Fields that spell a new last line of the worksheet. It shows that line and its result as the fields change;
/// for that the line is checked and read cell by cell, but never computed.
class LineForm : public QDialog {
public:
    /// "name = expression"
    QString line() const;

protected:
    /// A subclass adds its fields, and then calls `preview`.
    LineForm(const QString& title, const std::string& nameStem, FormContext context);

    virtual QString expression() const = 0;

    /// Any change of a combo box, a spin box or a line edit previews anew.
    template <typename Field>
    Field* addField(const QString& label, Field* field) {
        addRow(label, field);
        return field;
    }
    void showField(QWidget* field, bool isShown, const QString& label = {});

    /// Offers the names that hold tensors, starting on that of the chosen line. If editable, it takes numbers too.
    QComboBox* addTensorField(const QString& label, bool takesNumbers = false);
    /// Null if the field names no tensor.
    const Tensor* tensorIn(const QComboBox* field) const;
    /// The field's text, in brackets unless it is one name or number.
    static QString operandIn(const QComboBox* field);

    void preview();

private:
    void addRow(const QString& label, QWidget* field);

    std::shared_ptr<const FormContext> context_;
    std::vector<Evaluation::Binding> tensors_;
    bool needsTensors_ = false;
    QFormLayout* fields_;
    QLineEdit* name_;
    QLabel* line_;
    QLabel* outcome_;
    PreviewGrid* grid_;
    QPushButton* add_;
    Job previewing_;
};

}  // namespace stridescope
