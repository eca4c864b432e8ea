#pragma once

#include <QDialog>
#include <QFormLayout>

#include "engine/worksheet/evaluator.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"

class QComboBox;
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

/// A dialog whose fields make up a new last line of the worksheet. It previews that line and its result as the fields
/// change; for that the line is checked and read cell by cell, but never computed.
class LineForm : public QDialog {
public:
    /// Returns the line as "name = expression".
    QString line() const;

protected:
    /// A subclass adds its fields, and then calls `preview`.
    LineForm(const QString& title, const std::string& nameStem, FormContext context);

    virtual QString expression() const = 0;
    Dialect dialect() const { return context_->worksheet.settings.dialect; }

    /// Adds a labelled field. Any change of a combo box, a spin box or a line edit updates the preview.
    template <typename Field>
    Field* addField(const QString& label, Field* field) {
        addRow(label, field);
        return field;
    }
    void showField(QWidget* field, bool isShown, const QString& label = {});

    /// Adds a list of the names that hold tensors, which starts on that of the chosen line.
    QComboBox* addTensorField(const QString& label, bool takesNumbers = false);
    /// Returns the tensor that the field names, or null.
    const Tensor* tensorIn(const QComboBox* field) const;
    /// Returns the field's text, in brackets unless it is one name or number.
    static QString operandIn(const QComboBox* field);

    void preview();

private:
    void addRow(const QString& label, QWidget* field);

    std::shared_ptr<const FormContext> context_;
    std::vector<Evaluation::Binding> tensors_;
    bool needsTensors_ = false;
    QFormLayout* fields_ = new QFormLayout;
    QLineEdit* name_;
    QLabel* line_ = makeParagraph(tr("Line"), TextRole::Code);
    QLabel* outcome_ = makeParagraph(tr("Result"));
    PreviewGrid* grid_;
    QPushButton* add_;
    Job previewing_;
};

}  // namespace stridescope
