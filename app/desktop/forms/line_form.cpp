#include "app/desktop/forms/line_form.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>

#include "app/desktop/forms/preview_grid.h"
#include "engine/ops/node.h"
#include "engine/storage/memory.h"
#include "engine/syntax/tokens.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"
#include "widgets/common/theme.h"
#include "widgets/worksheet/line_summary.h"

namespace stridescope {
namespace {

Result<EvaluationPtr> evaluateWith(const FormContext& context, std::string line, RunControl& control) {
    Worksheet worksheet = context.worksheet;
    worksheet.lines.push_back({std::numeric_limits<LineId>::max(), std::move(line)});
    Evaluator evaluator = *context.evaluator;
    EvaluationPtr evaluation = TRY(evaluator.evaluate(worksheet, control, {.materializes = false}));
    if (const std::optional<Failure>& failure = evaluation->lines().back()->failure) return Failed(*failure);
    return evaluation;
}

QString outcomeOf(const Evaluation& evaluation) {
    const LineResult& line = *evaluation.lines().back();
    const LineSummary summary = summaryOf(line, evaluation);
    QStringList sentences{summary.badge.isEmpty() ? summary.detail : summary.badge + ": " + summary.detail};
    if (!line.tensor()) return sentences.front();
    for (const std::string& note : line.operations.back().notes) sentences << qText(note);
    sentences << summary.differences;
    if (const Status fits = memory::checkFits(line.tensor()->node->bytes()); !fits && !line.tensor()->node->stored()) {
        sentences << qText(fits.error().message) + QObject::tr(" It can be stepped, but not computed.");
    }
    return sentences.join(u'\n');
}

}  // namespace

LineForm::LineForm(const QString& title, const std::string& nameStem, FormContext context)
    : QDialog(context.parent),
      context_(std::make_shared<const FormContext>(std::move(context))),
      grid_(new PreviewGrid) {
    setWindowTitle(title);
    const Evaluation& evaluation = *context_->evaluation;
    tensors_ = tensorBindingsOf(evaluation);
    name_ = addField(tr("Name"), new QLineEdit(qText(unusedName(evaluation, nameStem))));

    for (QLabel* label : {line_, outcome_}) {
        label->setAlignment(Qt::AlignTop);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    outcome_->setMinimumHeight(theme().px(50));
    auto* buttons = closingButtons(*this, QDialogButtonBox::Cancel);
    add_ = buttons->addButton(tr("Add line"), QDialogButtonBox::AcceptRole);
    add_->setDefault(true);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(QMargins() + theme().px(16));
    column->setSpacing(theme().px(8));
    column->addLayout(fields_);
    column->addSpacing(theme().px(4));
    column->addWidget(makeLabel(tr("Preview"), TextRole::Title));
    column->addWidget(line_);
    column->addWidget(outcome_, 1);
    column->addWidget(grid_);
    column->addWidget(buttons);
}

QString LineForm::line() const {
    const QString name = name_->text().trimmed();
    return name.isEmpty() ? expression() : name + " = " + expression();
}

void LineForm::addRow(const QString& label, QWidget* field) {
    field->setAccessibleName(label);
    fields_->addRow(label, field);
    // Queued, so that fields which follow this one have changed too.
    if (const auto* box = qobject_cast<QComboBox*>(field)) {
        connect(box, &QComboBox::currentTextChanged, this, &LineForm::preview, Qt::QueuedConnection);
    } else if (const auto* spin = qobject_cast<QSpinBox*>(field)) {
        connect(spin, &QSpinBox::valueChanged, this, &LineForm::preview);
    } else if (const auto* edit = qobject_cast<QLineEdit*>(field)) {
        connect(edit, &QLineEdit::textChanged, this, &LineForm::preview);
    }
}

void LineForm::showField(QWidget* field, bool isShown, const QString& label) {
    fields_->setRowVisible(field, isShown);
    if (label.isEmpty()) return;
    static_cast<QLabel*>(fields_->labelForField(field))->setText(label);
    field->setAccessibleName(label);
}

QComboBox* LineForm::addTensorField(const QString& label, bool takesNumbers) {
    needsTensors_ = true;
    auto* box = new QComboBox;
    box->setEditable(takesNumbers);
    box->setInsertPolicy(QComboBox::NoInsert);
    if (takesNumbers) box->setCompleter(nullptr);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const std::optional<std::size_t> chosen = context_->evaluation->positionOf(context_->chosenLine);
    int current = static_cast<int>(tensors_.size()) - 1;
    for (const Evaluation::Binding& binding : tensors_) {
        if (binding.line == chosen) current = box->count();
        box->addItem(qText(binding.name));
        box->setItemData(box->count() - 1, qText(binding.value->text()), Qt::ToolTipRole);
    }
    box->setCurrentIndex(current);
    if (takesNumbers) box->lineEdit()->setPlaceholderText(tr("A tensor or a number"));
    return addField(label, box);
}

const Tensor* LineForm::tensorIn(const QComboBox* field) const {
    const auto found = std::ranges::find(tensors_, field->currentText().toStdString(), &Evaluation::Binding::name);
    return found == tensors_.end() ? nullptr : found->value->as<Tensor>();
}

QString LineForm::operandIn(const QComboBox* field) {
    const QString text = field->currentText().trimmed();
    return tokenize(text.toStdString()).size() <= 2 ? text : u'(' + text + u')';
}

void LineForm::preview() {
    line_->setText(line());
    add_->setEnabled(true);
    const auto showOutcome = [this](const QString& text, bool isFailure) {
        outcome_->setText(text);
        setRole(outcome_, isFailure ? TextRole::Failure : TextRole::Caption);
        add_->setEnabled(!isFailure);
    };
    if (tensors_.empty() && needsTensors_)
        return showOutcome(tr("The worksheet has no tensor yet. Start with New tensor."), true);
    previewing_.start(
        [context = context_, text = line().toStdString()](RunControl& control) {
            return evaluateWith(*context, text, control);
        },
        [this, showOutcome](const Result<EvaluationPtr>& evaluation) {
            showOutcome(evaluation ? outcomeOf(**evaluation) : qText(evaluation.error().message), !evaluation);
            // After a mistake, the last good picture stays.
            grid_->setEnabled(evaluation.has_value());
            if (evaluation) grid_->setTensor((*evaluation)->lines().back()->tensor());
        });
}

}  // namespace stridescope
