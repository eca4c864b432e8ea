#include "widgets/compare/compare_inspector.h"

#include <QFormLayout>
#include <QLineEdit>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/compare/pair_notes.h"

namespace stridescope {
namespace {

Result<std::optional<double>> toleranceIn(const QLineEdit& field) {
    const QString text = field.text().trimmed();
    if (text.isEmpty()) return std::nullopt;
    bool isNumber = false;
    const double value = text.toDouble(&isNumber);
    if (isNumber) return value;
    return fail(FailureKind::InvalidArgument, "{} takes a number such as 1e-3, not {}.",
                field.accessibleName().toStdString(), quotedText(text.toStdString()));
}

}  // namespace

CompareInspector::CompareInspector(Selection& selection, QWidget* parent)
    : QWidget(parent), notes_(new Notes(selection)) {
    connect(add_, &QPushButton::clicked, this, &CompareInspector::pairTaken);
    problem_->setAccessibleName(tr("Problem"));
    precision_->setAccessibleName(tr("Precision"));
    precision_->addItem(tr("The precision that the values show"), "");
    for (const DType dtype : {DType::Float32, DType::Float16, DType::BFloat16, DType::Float8E4M3})
        precision_->addItem(tr("A side computes in %1").arg(qText(nameOf(dtype))), qText(nameOf(dtype)));
    precision_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    connect(precision_, &QComboBox::activated, this, &CompareInspector::takeTyped);

    auto* tolerance = new QFormLayout(tolerance_);
    tolerance->setContentsMargins({});
    tolerance->addRow(makeLabel(tr("Tolerance"), TextRole::Title));
    tolerance->addRow(makeLabel("rtol", TextRole::Code), relative_);
    tolerance->addRow(makeLabel("atol", TextRole::Code), absolute_);
    auto* form = new QVBoxLayout;
    for (QWidget* part : std::initializer_list<QWidget*>{precision_, tolerance_, pairing_, problem_})
        form->addWidget(part);
    form->addWidget(add_, 0, Qt::AlignLeft);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(notes_);
    column->addLayout(form);
    column->addStretch(1);
    followTheme(this, [this, form, tolerance] {
        form->setContentsMargins(theme().px(12), 0, theme().px(12), theme().px(8));
        form->setSpacing(theme().px(12));
        tolerance->setSpacing(theme().px(5));
        pairing_->layout()->setSpacing(theme().px(5));
    });
}

QWidget* CompareInspector::makePairing() {
    order_->setAccessibleName(tr("Order"));
    order_->addItems({tr("Natural order"), tr("The file's own order")});
    connect(order_, &QComboBox::activated, this, &CompareInspector::takeTyped);
    connect(byValues_, &QCheckBox::clicked, this, &CompareInspector::takeTyped);
    renamings_->setPlaceholderText("blk.*.q=layers.*.q_proj");
    QLabel* help =
        makeLabel(tr("Rules rename the suspect's tensors: FROM=TO, with * for any text, and ; between two rules."),
                  TextRole::Caption);
    help->setWordWrap(true);
    auto* pairing = new QWidget;
    auto* column = new QVBoxLayout(pairing);
    column->setContentsMargins({});
    column->addWidget(makeLabel(tr("Pairing"), TextRole::Title));
    for (QWidget* part : std::initializer_list<QWidget*>{order_, renamings_, help, byValues_}) column->addWidget(part);
    return pairing;
}

QLineEdit* CompareInspector::makeField(const QString& name) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    connect(field, &QLineEdit::editingFinished, this, &CompareInspector::takeTyped);
    return field;
}

void CompareInspector::display(const PairModel& pairs, int row, const PairStudy& study, bool canAdd) {
    const std::optional<PairReport>& report = study.report;
    relative_->setPlaceholderText(report ? toleranceText(report->tolerance.relative) : tr("by dtype"));
    absolute_->setPlaceholderText(report ? toleranceText(report->tolerance.absolute) : tr("by dtype"));
    add_->setVisible(canAdd);
    precision_->setVisible(pairs.allowsRounding());
    for (QWidget* part : std::initializer_list<QWidget*>{tolerance_, order_, byValues_})
        part->setVisible(!pairs.allowsRounding());
    if (pairs.listing()) pairing_->setVisible(pairs.rowCount() > 1);
    const auto takeTolerance = [this](const ToleranceChoice& choice) {
        CompareOptions next = options_;
        if (choice.relative) next.tolerance.relative = choice.relative;
        if (choice.absolute) next.tolerance.absolute = choice.absolute;
        Q_EMIT optionsChosen(next);
    };
    notes_->setSections(pairNotes(pairs, row, study, {[this] { Q_EMIT worstCellWanted(); }, takeTolerance}));
}

void CompareInspector::showOptions(const CompareOptions& options) {
    options_ = options;
    relative_->setText(toleranceText(options.tolerance.relative));
    absolute_->setText(toleranceText(options.tolerance.absolute));
    order_->setCurrentIndex(static_cast<int>(options.rules.order));
    byValues_->setChecked(options.rules.byValues);
    precision_->setCurrentIndex(
        std::max(precision_->findData(options.precision ? qText(nameOf(*options.precision)) : ""), 0));
    QStringList rules;
    for (const Renaming& rule : options.rules.renamings) rules << qText(rule.text());
    renamings_->setText(rules.join("; "));
    showProblem(problem_, {});
}

Result<CompareOptions> CompareInspector::typedOptions() const {
    CompareOptions typed;
    typed.tolerance.relative = TRY(toleranceIn(*relative_));
    typed.tolerance.absolute = TRY(toleranceIn(*absolute_));
    TRY(typed.tolerance.check());
    typed.rules.order = static_cast<PairOrder>(order_->currentIndex());
    typed.rules.byValues = byValues_->isChecked();
    typed.precision = dtypeNamed(precision_->currentData().toString().toStdString());
    for (const QString& rule : renamings_->text().split(u';')) {
        if (!rule.trimmed().isEmpty())
            typed.rules.renamings.push_back(TRY(Renaming::parse(rule.trimmed().toStdString())));
    }
    return typed;
}

void CompareInspector::takeTyped() {
    const Result<CompareOptions> typed = typedOptions();
    showProblem(problem_, typed ? QString() : qText(typed.error().message));
    if (typed && *typed != options_) Q_EMIT optionsChosen(*typed);
}

}  // namespace stridescope
