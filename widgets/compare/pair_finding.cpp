#include "widgets/compare/pair_finding.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/selection.h"

namespace stridescope {
namespace {

QString headlineOf(const CompareSources& sources, const PairModel& pairs, int row, const PairReport& report) {
    if (pairs.allowsRounding())
        return report.diagnosis.fixes.empty() ? QObject::tr("An explanation") : QObject::tr("A fix");
    if (pairs.rowCount() == 1) {
        return (report.isEqual() ? QObject::tr("%1 agrees with %2") : QObject::tr("%1 differs from %2"))
            .arg(sources[1].title(), sources[0].title());
    }
    const QString name = qText(pairs.nameAt(row));
    if (!report.isEqual())
        return (pairs.nextDifference(-1) == row ? QObject::tr("%1 is the first to differ") : QObject::tr("%1 differs"))
            .arg(name);
    const bool doAllAgree = pairs.isComplete() && !pairs.nextDifference(-1);
    return QObject::tr("%1 agrees").arg(name) + (doAllAgree ? ". " + pairs.summary() : QString());
}

FindingPanel::Finding findingOfReport(const CompareSources& sources, const PairModel& pairs, int row,
                                      const PairReport& report) {
    FindingPanel::Finding found{headlineOf(sources, pairs, row, report), qText(findingText(report)),
                                qText(caveatText(report)), report.diagnosis.fixes, report.explanations};
    const bool isNamed = sources[1].kind == CompareSource::Kind::Name;
    if (isNamed) found.name = pairs.pairAt(row)->suspectView.code(sources[1].text.toStdString());
    if (found.choices() > 0) return found;
    if (pairs.allowsRounding()) return {};
    if (pairs.doMostDiffer())
        found.caveat = QObject::tr("Most pairs differ. To tell rounding from a bug, choose “Allow for rounding”.");
    return found;
}

}  // namespace

FindingPanel::Finding findingOf(const CompareSources& sources, const PairModel& pairs, int row,
                                const PairStudy& study) {
    if (lacksASide(sources)) {
        return {QObject::tr("Choose a reference and a suspect"),
                QObject::tr(
                    "Each is a tensor of the worksheet or a whole file. You will see which tensors differ and where, "
                    "and if the layout is to blame, the line that fixes it.")};
    }
    if (pairs.failure()) return {QObject::tr("They cannot be compared"), qText(pairs.failure()->message)};
    if (!pairs.listing() || (pairs.allowsRounding() && !pairs.drift())) return {pairs.progress()};
    if (row < 0 && pairs.allowsRounding()) return {};
    if (row < 0) {
        return {QObject::tr("No names pair"),
                QObject::tr("Choose “Allow for rounding”, which pairs tensors by their values. The Inspector can do "
                            "that too, and takes rules that rename them.")};
    }

    const QString name = pairs.rowCount() == 1 ? sources[1].title() : qText(pairs.nameAt(row));
    if (!pairs.pairAt(row))
        return {(pairs.isOnlyInSuspect(row) ? QObject::tr("%1 is only in the suspect")
                                            : QObject::tr("%1 is only in the reference"))
                    .arg(name)};
    if (study.failure) return {QObject::tr("%1 cannot be compared").arg(name), qText(study.failure->message)};
    const Result<PairReport>* listed = pairs.reportAt(row);
    if (const PairReport* report = study.report ? &*study.report : listed && *listed ? &**listed : nullptr)
        return findingOfReport(sources, pairs, row, *report);
    return {pairs.allowsRounding() ? QString() : QObject::tr("Comparing %1…").arg(name)};
}

PairLines linesOf(const CompareSources& sources, const PairListing& listing, const Pairing::Pair& pair,
                  const Evaluation& evaluation) {
    PairLines lines;
    for (const int side : {0, 1}) {
        const PairedView& view = side == 0 ? pair.referenceView : pair.suspectView;
        if (sources[side].kind != CompareSource::Kind::File) {
            lines.suspect = view.code(sources[side].text.toStdString());
            continue;
        }
        const std::vector<std::string>& members = listing.sides[side].names;
        const std::string load = fmt::format(
            "load({}{})", quotedText(pathOf(sources[side].text).string()),
            members.size() > 1 ? ", " + quotedText(members[side == 0 ? pair.reference : pair.suspect]) : "");
        lines.suspect = unusedName(evaluation, side == 0 ? "a" : "b");
        lines.text += fmt::format("{} = {}\n", lines.suspect, view.code(load));
    }
    return lines;
}

}  // namespace stridescope
