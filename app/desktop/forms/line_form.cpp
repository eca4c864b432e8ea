#include "app/desktop/forms/line_form.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QSpinBox>

#include "app/desktop/forms/preview_grid.h"
#include "engine/ops/node.h"
#include "engine/storage/memory.h"
#include "engine/syntax/tokens.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"
#include "widgets/common/span_line.h"
#include "widgets/layout/layout_notes.h"
#include "widgets/worksheet/line_summary.h"

namespace stridescope {
namespace {

/// Whether the line's result takes so few steps that it can be computed for each key that is typed.
bool isQuick(const LineResult& line) {
    constexpr Index kMaxSteps = 1 << 22;
    return std::ranges::all_of(line.operations, [](const Operation& operation) {
        if (!operation.result) return false;
        const Node& node = *operation.result->node;
        return node.stored() || countOf(node.nest().extents) <= kMaxSteps;
    });
}

Result<EvaluationPtr> evaluateWith(const FormContext& context, std::string line, RunControl& control) {
    Worksheet worksheet = context.worksheet;
    worksheet.lines.push_back({std::numeric_limits<LineId>::max(), std::move(line)});
    Evaluator evaluator = *context.evaluator;
    EvaluationPtr evaluation = TRY(evaluator.evaluate(worksheet, control, {.materializes = false}));
    const LineResult& result = *evaluation->lines().back();
    if (result.failure) return Failed(*result.failure);
    // The cells of a sum or a product cannot be read one by one. Without them the rest of the preview still holds.
    if (result.tensor() && isQuick(result)) std::ignore = hold(*result.tensor(), control);
    return evaluation;
}

/// Says in a word whether the result is a view or a copy, and gives its dtype and its shape.
Spans verdictSpans(const Evaluation& evaluation) {
    const LineResult& line = *evaluation.lines().back();
    const LineSummary summary = summaryOf(line, evaluation);
    const Tensor* tensor = line.tensor();
    if (!tensor) return {{summary.detail}};
    const QString remark = summary.detail.mid(typeAndShape(*tensor).size());
    const QColor colour = summary.badgeColour == theme().faint ? theme().accent : summary.badgeColour;
    return Spans{{summary.badge, colour, true}, {": " + qText(nameOf(tensor->dtype)) + u' '}} +
           tupleSpans(tensor->shape(), tensor->axes) + Spans{{remark, theme().muted}};
}

QString outcomeOf(const Evaluation& evaluation) {
    const LineResult& line = *evaluation.lines().back();
    if (!line.tensor()) return {};
    QStringList sentences{reasonOf(line.operations.back())};
    sentences << summaryOf(line, evaluation).differences;
    if (const Status fits = memory::checkFits(line.tensor()->node->bytes()); !fits && !line.tensor()->node->stored()) {
        sentences << qText(fits.error().message) + QObject::tr(" It can be stepped, but not computed.");
    }
    return sentences.join(u'\n');
}

}  // namespace

LineForm::LineForm(const QString& title, const std::string& nameStem, FormContext context)
    : QDialog(context.parent),
      context_(std::make_shared<const FormContext>(std::move(context))),
      verdict_(new SpanLine(tr("Verdict"), &Theme::monoLarge, Qt::AlignLeft)),
      grid_(new PreviewGrid) {
    setWindowTitle(title);
    name_ = addField(tr("Name"), new QLineEdit(qText(unusedName(*context_->evaluation, nameStem))));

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
    column->addWidget(verdict_);
    column->addWidget(outcome_, 1);
    column->addWidget(grid_);
    column->addWidget(buttons);
}

QString LineForm::line() const {
    const QString name = name_->text().trimmed();
    return name.isEmpty() ? expression() : name + " = " + expression();
}

Dialect LineForm::dialect() const {
    const Dialect own = context_->worksheet.settings.dialect;
    const Value* first = firstTensor_ ? valueIn(firstTensor_) : nullptr;
    return own != Dialect::Stridescope && first && first->library != Dialect::Stridescope ? first->library : own;
}

void LineForm::addRow(const QString& label, QWidget* field) {
    field->setAccessibleName(label);
    // A field may come in a row with other widgets.
    fields_->addRow(label, field->parentWidget() ? field->parentWidget() : field);
    // Queued, so that fields which follow this one have changed too.
    if (const auto* box = qobject_cast<QComboBox*>(field)) {
        connect(box, &QComboBox::currentTextChanged, this, &LineForm::preview, Qt::QueuedConnection);
    } else if (const auto* spin = qobject_cast<QSpinBox*>(field)) {
        connect(spin, &QSpinBox::valueChanged, this, &LineForm::preview);
    } else if (const auto* check = qobject_cast<QCheckBox*>(field)) {
        connect(check, &QCheckBox::toggled, this, &LineForm::preview);
    } else if (const auto* edit = qobject_cast<QLineEdit*>(field)) {
        connect(edit, &QLineEdit::textChanged, this, &LineForm::preview);
    }
}

void LineForm::showField(QWidget* field, bool isShown, const QString& label) {
    QWidget* row = field->parentWidget() == this ? field : field->parentWidget();
    fields_->setRowVisible(row, isShown);
    if (label.isEmpty()) return;
    static_cast<QLabel*>(fields_->labelForField(row))->setText(label);
    field->setAccessibleName(label);
}

QComboBox* LineForm::addShapeField(const QString& label) {
    auto* box = new QComboBox;
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setToolTip(tr("The list has shapes that fit the size. One extent may be -1."));
    return addField(label, box);
}

QComboBox* LineForm::addTensorField(const QString& label, bool takesNumbers) {
    auto* box = new QComboBox;
    if (!firstTensor_) firstTensor_ = box;
    auto* type = new SpanLine(&Theme::mono, Qt::AlignLeft);
    auto* row = new QWidget(this);
    row->setLayout(makeRow({{box, 1}, {type, 1}}, theme().px(10)));
    connect(box, &QComboBox::currentTextChanged, type, [this, box, type] {
        const Tensor* tensor = tensorIn(box);
        type->setSpans(tensor ? Spans{{qText(nameOf(tensor->dtype)) + u' ', theme().muted}} +
                                    tupleSpans(tensor->shape(), tensor->axes)
                              : Spans());
    });
    box->setEditable(takesNumbers);
    box->setInsertPolicy(QComboBox::NoInsert);
    if (takesNumbers) box->setCompleter(nullptr);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const std::optional<std::size_t> chosen = context_->evaluation->positionOf(context_->chosenLine);
    int current = static_cast<int>(context_->tensors.size()) - 1;
    for (const Evaluation::Binding& binding : context_->tensors) {
        if (binding.line == chosen) current = box->count();
        box->addItem(qText(binding.name));
        box->setItemData(box->count() - 1, plainToolTip(qText(binding.value->text())), Qt::ToolTipRole);
    }
    box->setCurrentIndex(current);
    if (takesNumbers) box->lineEdit()->setPlaceholderText(tr("A tensor or a number"));
    return addField(label, box);
}

void LineForm::chooseEarlier(QComboBox* field, const std::function<bool(const Tensor&)>& fits) const {
    for (int entry = field->currentIndex() - 1; entry >= 0; --entry) {
        if (fits(*context_->tensors[entry].value->as<Tensor>())) return field->setCurrentIndex(entry);
    }
}

const Value* LineForm::valueIn(const QComboBox* field) const {
    const std::vector<Evaluation::Binding>& tensors = context_->tensors;
    const auto found = std::ranges::find(tensors, field->currentText().toStdString(), &Evaluation::Binding::name);
    return found == tensors.end() ? nullptr : &*found->value;
}

const Tensor* LineForm::tensorIn(const QComboBox* field) const {
    const Value* value = valueIn(field);
    return value ? value->as<Tensor>() : nullptr;
}

QString LineForm::operandIn(const QComboBox* field) {
    const QString text = field->currentText().trimmed();
    return tokenize(text.toStdString()).size() <= 2 ? text : u'(' + text + u')';
}

QString LineForm::floatOperandIn(const QComboBox* field) const {
    const Tensor* tensor = tensorIn(field);
    const bool casts = dialect() == Dialect::Torch && tensor && !isFloat(tensor->dtype) && !isComplex(tensor->dtype);
    return operandIn(field) + (casts ? ".float()" : "");
}

void LineForm::orderTabs() {
    QWidget* before = name_;
    for (int row = 1; row < fields_->rowCount(); ++row) {
        QWidget* field = fields_->itemAt(row, QFormLayout::FieldRole)->widget();
        for (QWidget* part : QList{field} + field->findChildren<QWidget*>()) {
            if (part->window() == this && (part->focusPolicy() & Qt::TabFocus) != 0 && !part->focusProxy())
                setTabOrder(std::exchange(before, part), part);
        }
    }
}

void LineForm::showEvent(QShowEvent* event) {
    orderTabs();
    QDialog::showEvent(event);
}

void LineForm::preview() {
    line_->setText(line());
    add_->setEnabled(true);
    const auto showOutcome = [this](const QString& text, bool isFailure) {
        if (isFailure) verdict_->setSpans({});
        outcome_->setText(text);
        setRole(outcome_, isFailure ? TextRole::Failure : TextRole::Caption);
        add_->setEnabled(!isFailure);
    };
    if (context_->tensors.empty() && firstTensor_)
        return showOutcome(tr("The worksheet has no tensor yet. Start with New tensor."), true);
    previewing_.start(
        [context = context_, text = line().toStdString()](RunControl& control) {
            return evaluateWith(*context, text, control);
        },
        [this, showOutcome](const Result<EvaluationPtr>& evaluation) {
            showOutcome(evaluation ? outcomeOf(**evaluation) : qText(evaluation.error().message), !evaluation);
            // After a mistake, the last good picture stays.
            grid_->setEnabled(evaluation.has_value());
            if (!evaluation) return;
            verdict_->setSpans(verdictSpans(**evaluation));
            grid_->setTensor((*evaluation)->lines().back()->tensor());
        });
}

QStringList listedNumbers(const QString& text) {
    static const QRegularExpression kSeparators(R"((?:[\s,()\[\]×]|(?<=[\d\s])x(?=[\d\s]))+)");
    return text.split(kSeparators, Qt::SkipEmptyParts);
}

QString axisChoiceText(const Tensor& tensor, int axis) {
    constexpr int kLongestAxisName = 24;
    const QString name = ellipsized(qText(tensor.axes[axis].name), kLongestAxisName);
    return QObject::tr("axis %1%2, extent %3")
        .arg(QString::number(axis), name.isEmpty() ? name : " (" + name + u')', qGrouped(tensor.shape()[axis]));
}

}  // namespace stridescope
