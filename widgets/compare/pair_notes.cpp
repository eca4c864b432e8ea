#include "widgets/compare/pair_notes.h"

#include "engine/compare/pairing/pair_up.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

NoteRow figureRow(const QString& name, const QString& value, std::function<void()> onClick = {}) {
    NoteRow row =
        NoteRow::code(Spans{{name.leftJustified(15), theme().muted}, {value, onClick ? theme().accent : QColor()}});
    row.onClick = std::move(onClick);
    return row;
}

NoteRow shareRow(const QString& name, double error) {
    return figureRow(name, qText(relativeErrorText(error)));
}

NoteSection sideNotes(const PairStudy& study) {
    const PairReport& report = *study.report;
    NoteSection section{study.isExplained ? QObject::tr("This pair, after the explanation") : QObject::tr("This pair")};
    const auto addBoth = [&](const QString& name, const QString& reference, const QString& suspect) {
        section.rows.push_back(figureRow(name, reference));
        if (suspect != reference) section.rows.push_back(figureRow(QObject::tr("  against"), suspect));
    };
    addBoth(QObject::tr("dtype"), qText(nameOf(report.reference.dtype)), qText(nameOf(report.suspect.dtype)));
    addBoth(QObject::tr("shape"), qTuple(report.reference.shape), qTuple(report.suspect.shape));
    if (const std::optional<Comparison>& comparison = report.comparison) {
        section.rows.push_back(figureRow(QObject::tr("cells"), qGrouped(comparison->errors.cells)));
        section.rows.push_back(figureRow(QObject::tr("mismatches"), qGrouped(comparison->mismatches())));
        if (comparison->nonFiniteMismatches > 0)
            section.rows.push_back(figureRow(QObject::tr("NaN or inf"), qGrouped(comparison->nonFiniteMismatches)));
    }
    return section;
}

NoteSection driftNotes(const DriftPoint& point) {
    NoteSection section{QObject::tr("Drift")};
    if (!point.measured || point.measured->shapesDiffer) return section;
    section.rows = {shareRow(QObject::tr("relative L2"), point.error()),
                    shareRow(QObject::tr("largest before"), point.largestBefore),
                    shareRow(QObject::tr("limit"), point.limit)};
    if (point.errorInPlaces > 0) section.rows.push_back(shareRow(QObject::tr("worst position"), point.errorInPlaces));
    if (point.flippedIndices) section.say(QObject::tr("It lies only where earlier indices differ by a near tie."));
    for (const NonFiniteCells& cells : point.measured->nonFinite) {
        if (cells.occur()) section.rows.push_back(figureRow(qText(cells.name), qText(nonFiniteText(cells))));
    }
    return section;
}

NoteSection roundingNotes(const DriftText& summary, const Tolerance& tolerance) {
    NoteSection section{QObject::tr("Rounding")};
    if (!summary.precision.empty()) section.say(qText(summary.precision));
    section.say(QObject::tr("A cell of this pair is a mismatch beyond rtol %1 and atol %2.")
                    .arg(toleranceText(tolerance.relative), toleranceText(tolerance.absolute)));
    return section;
}

NoteSection errorNotes(const Comparison& comparison) {
    const auto row = [](const QString& name, double error) { return figureRow(name, qText(errorText(error))); };
    return {comparison.nonFiniteMismatches > 0 ? QObject::tr("Error of the finite cells") : QObject::tr("Error"),
            {row(QObject::tr("mean"), comparison.errors.mean()), row(QObject::tr("largest"), comparison.errors.largest),
             row(QObject::tr("relative"), comparison.largestRelativeError),
             row(QObject::tr("in ULP"), comparison.largestUlpError),
             shareRow(QObject::tr("relative L2"), comparison.relativeL2()),
             figureRow(QObject::tr("cosine"),
                       comparison.cosine() ? QString::number(*comparison.cosine(), 'g', 7) : QObject::tr("none"))}};
}

NoteSection worstCellNotes(const WorstCell& worst, const PairNoteLinks& links) {
    return {QObject::tr("Worst cell"),
            {figureRow(QObject::tr("at"), qTuple(worst.coordinate), links.showWorstCell),
             figureRow(QObject::tr("reference"), qText(worst.reference.text())),
             figureRow(QObject::tr("suspect"), qText(worst.suspect.text()))}};
}

NoteSection passingNotes(const Comparison& comparison, const PairNoteLinks& links) {
    NoteSection section{QObject::tr("Tolerance that would pass")};
    const auto offer = [&](const QString& name, std::optional<double> value, const ToleranceChoice& choice) {
        if (value)
            section.rows.push_back(figureRow(name, toleranceText(value), std::bind_front(links.takeTolerance, choice)));
    };
    offer("atol", comparison.passingAbsolute, {.absolute = comparison.passingAbsolute});
    offer(QObject::tr("or rtol"), comparison.passingRelative, {.relative = comparison.passingRelative});
    if (section.rows.empty()) section.say(qText(passingText(comparison)));
    return section;
}

/// Says nothing of tensors that plainly pair by name.
NoteSection partnerNotes(const PairListing& listing, const Pairing::Pair& pair) {
    NoteSection section{QObject::tr("Partner")};
    const std::string& partner = listing.sides[1].names[pair.suspect];
    if (pair.by != PairedBy::Name || !pair.suspectView.isPlain())
        section.rows.push_back(NoteRow::code(qText(pair.suspectView.code(partner))));
    if (pair.by == PairedBy::Guess)
        section.say(QObject::tr("A guess: the values are too far apart to be sure."), theme().failure);
    if (std::ranges::count(listing.pairing.pairs, PairedBy::Name, &Pairing::Pair::by) <
        std::ssize(listing.pairing.pairs))
        section.say(qText(pairingText(listing.pairing)));
    for (const int side : {0, 1}) {
        for (const std::vector<std::size_t>& group : listing.pairing.equalTensors[side]) {
            if (std::ranges::count(group, side == 0 ? pair.reference : pair.suspect) == 0) continue;
            section.say((side == 0 ? QObject::tr("In the reference, %1") : QObject::tr("In the suspect, %1"))
                            .arg(qText(equalTensorsText(listing.sides[side], group))));
        }
    }
    return section;
}

}  // namespace

QString toleranceText(std::optional<double> value) {
    return value ? qText(fmt::format("{}", *value)) : QString();
}

std::vector<NoteSection> pairNotes(const PairModel& pairs, int row, const PairStudy& study,
                                   const PairNoteLinks& links) {
    if (!pairs.pairAt(row) || !study.report) return {};
    const PairReport& report = *study.report;
    const DriftPoint* point = pairs.pointAt(row);
    std::vector<NoteSection> sections;
    if (point) sections.push_back(driftNotes(*point));
    sections.push_back(sideNotes(study));
    for (const int side : {0, 1}) {
        const std::string& assumption = (side == 0 ? report.reference : report.suspect).assumption;
        if (assumption.empty()) continue;
        sections.push_back({side == 0 ? QObject::tr("Assumed of the reference") : QObject::tr("Assumed of the suspect"),
                            {NoteRow::prose(qText(assumption))}});
    }
    sections.push_back(partnerNotes(*pairs.listing(), *pairs.pairAt(row)));
    const std::optional<Comparison>& comparison = report.comparison;
    if (comparison && comparison->worst) sections.push_back(worstCellNotes(*comparison->worst, links));
    if (point) sections.push_back(roundingNotes(pairs.drift()->summary, report.tolerance));
    if (point || !comparison) return sections;
    if (comparison->errors.cells > comparison->nonFiniteMismatches) sections.push_back(errorNotes(*comparison));
    if (comparison->worst && !study.isExplained) sections.push_back(passingNotes(*comparison, links));
    return sections;
}

}  // namespace stridescope
