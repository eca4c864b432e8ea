#include "widgets/compare/compare_inspector.h"

#include <QFormLayout>
#include <QJsonArray>
#include <QLineEdit>

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

NoteRow figureRow(const QString& name, const QString& value) {
    return NoteRow::code(Spans{{name.leftJustified(11), theme().muted}, {value}});
}

NoteSection largestErrorNotes(const PairReport& report) {
    const Comparison& comparison = *report.comparison;
    const auto row = [](const QString& name, double error) { return figureRow(name, qText(errorText(error))); };
    return {comparison.nonFiniteMismatches > 0 ? QObject::tr("Error of the finite cells") : QObject::tr("Error"),
            {row(QObject::tr("mean"), comparison.errors.mean()), row(QObject::tr("largest"), comparison.errors.largest),
             row(QObject::tr("relative"), comparison.largestRelativeError),
             row(QObject::tr("in ULP"), comparison.largestUlpError)}};
}

QString toleranceText(std::optional<double> value) {
    return value ? qText(fmt::format("{}", *value)) : QString();
}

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

CompareOptions CompareOptions::fromJson(const QJsonObject& json) {
    const auto number = [&](const char* key) {
        return json[key].toDouble(-1) >= 0 ? std::optional(json[key].toDouble()) : std::nullopt;
    };
    CompareOptions options{{number("rtol"), number("atol")}};
    if (json["order"] == "file") options.rules.order = PairOrder::File;
    for (const auto& text : json["renamings"].toArray()) {
        if (const Result<Renaming> rule = Renaming::parse(text.toString().toStdString()))
            options.rules.renamings.push_back(*rule);
    }
    return options;
}

QJsonObject CompareOptions::toJson() const {
    QJsonObject json;
    if (tolerance.relative) json["rtol"] = *tolerance.relative;
    if (tolerance.absolute) json["atol"] = *tolerance.absolute;
    if (rules.order == PairOrder::File) json["order"] = "file";
    QJsonArray texts;
    for (const Renaming& rule : rules.renamings) texts.append(qText(rule.text()));
    if (!texts.isEmpty()) json["renamings"] = texts;
    return json;
}

CompareInspector::CompareInspector(Selection& selection, QWidget* parent)
    : QWidget(parent), notes_(new Notes(selection)) {
    order_->setAccessibleName(tr("Order"));
    order_->addItems({tr("Natural order"), tr("The file's own order")});
    connect(order_, &QComboBox::activated, this, &CompareInspector::takeTyped);
    renamings_->setPlaceholderText("blk.*.q=layers.*.q_proj");
    problem_->setAccessibleName(tr("Problem"));
    QLabel* help =
        makeLabel(tr("Rules rename the suspect's tensors: FROM=TO, with * for any text, and ; between two rules."),
                  TextRole::Caption);
    help->setWordWrap(true);

    auto* pairing = new QVBoxLayout(pairing_);
    pairing->addWidget(makeLabel(tr("Pairing"), TextRole::Title));
    pairing->addWidget(order_);
    pairing->addWidget(renamings_);
    pairing->addWidget(help);
    auto* form = new QFormLayout;
    form->addRow(makeLabel(tr("Tolerance"), TextRole::Title));
    form->addRow(makeLabel("rtol", TextRole::Code), relative_);
    form->addRow(makeLabel("atol", TextRole::Code), absolute_);
    form->addRow(problem_);
    form->addRow(pairing_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(notes_);
    column->addLayout(form);
    column->addStretch(1);
    followTheme(this, [form, pairing] {
        form->setContentsMargins(theme().px(12), 0, theme().px(12), theme().px(8));
        form->setSpacing(theme().px(5));
        pairing->setContentsMargins(0, theme().px(12), 0, 0);
    });
}

QLineEdit* CompareInspector::makeField(const QString& name) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    connect(field, &QLineEdit::editingFinished, this, &CompareInspector::takeTyped);
    return field;
}

void CompareInspector::display(const PairStudy& study) {
    const std::optional<PairReport>& report = study.report;
    relative_->setPlaceholderText(report ? toleranceText(report->tolerance.relative) : tr("by dtype"));
    absolute_->setPlaceholderText(report ? toleranceText(report->tolerance.absolute) : tr("by dtype"));
    if (!report) return notes_->setSections({});
    std::vector<NoteSection> sections{{tr("Pair")}};
    const auto addBoth = [&](const QString& name, const QString& reference, const QString& suspect) {
        sections[0].rows.push_back(figureRow(name, reference));
        if (suspect != reference) sections[0].rows.push_back(figureRow(tr("  against"), suspect));
    };
    addBoth(tr("dtype"), qText(nameOf(report->reference.dtype)), qText(nameOf(report->suspect.dtype)));
    addBoth(tr("shape"), qTuple(report->reference.shape), qTuple(report->suspect.shape));
    for (const int side : {0, 1}) {
        const std::string& assumption = (side == 0 ? report->reference : report->suspect).assumption;
        if (assumption.empty()) continue;
        sections.push_back({side == 0 ? tr("Assumed of the reference") : tr("Assumed of the suspect"),
                            {NoteRow::prose(qText(assumption))}});
    }

    if (const std::optional<Comparison>& comparison = report->comparison) {
        sections[0].rows.push_back(figureRow(tr("cells"), qGrouped(comparison->errors.cells)));
        sections[0].rows.push_back(figureRow(tr("mismatches"), qGrouped(comparison->mismatches())));
        if (comparison->nonFiniteMismatches > 0)
            sections[0].rows.push_back(figureRow(tr("NaN or inf"), qGrouped(comparison->nonFiniteMismatches)));
        if (const std::optional<WorstCell>& worst = comparison->worst) {
            NoteRow place = figureRow(tr("at"), qTuple(worst->coordinate));
            place.spans.back().colour = theme().accent;
            place.onClick = [this] { Q_EMIT worstCellWanted(); };
            sections.push_back({tr("Worst cell"),
                                {place, figureRow(tr("reference"), qText(worst->reference.text())),
                                 figureRow(tr("suspect"), qText(worst->suspect.text()))}});
        }
        if (comparison->errors.cells > comparison->nonFiniteMismatches) sections.push_back(largestErrorNotes(*report));
        if (comparison->worst) sections.push_back(passingNotes(*comparison));
    }
    notes_->setSections(std::move(sections));
}

NoteSection CompareInspector::passingNotes(const Comparison& comparison) {
    NoteSection section{tr("Tolerance that would pass")};
    const auto offer = [&](const QString& name, std::optional<double> value,
                           std::optional<double> ToleranceChoice::* field) {
        if (!value) return;
        NoteRow& row = section.rows.emplace_back(figureRow(name, toleranceText(value)));
        row.spans.back().colour = theme().accent;
        row.onClick = [this, value, field] {
            CompareOptions next = options_;
            next.tolerance.*field = value;
            Q_EMIT optionsChosen(next);
        };
    };
    offer("atol", comparison.passingAbsolute, &ToleranceChoice::absolute);
    offer(tr("or rtol"), comparison.passingRelative, &ToleranceChoice::relative);
    if (section.rows.empty()) section.rows.push_back(NoteRow::prose(qText(passingText(comparison))));
    return section;
}

void CompareInspector::showOptions(const CompareOptions& options) {
    options_ = options;
    relative_->setText(toleranceText(options.tolerance.relative));
    absolute_->setText(toleranceText(options.tolerance.absolute));
    order_->setCurrentIndex(static_cast<int>(options.rules.order));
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
