#include "widgets/worksheet/line_summary.h"

#include <QObject>

#include "engine/core/text.h"
#include "engine/ops/pass.h"
#include "engine/syntax/parser.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

LineSummary failureSummary(const LineResult& line, const Evaluation& evaluation) {
    const Failure& failure = *line.failure;
    if (failure.kind == FailureKind::Cancelled) {
        return {QObject::tr("cancelled"), theme().faint, QObject::tr("F5 computes it.")};
    }
    if (failure.kind == FailureKind::NotRun && line.failureOrigin == line.id)
        return {QObject::tr("not run"), theme().faint, qText(failure.message) + QObject::tr(" Ctrl+R runs it.")};
    LineSummary summary{QObject::tr("failed"), theme().failure, qText(failure.message), true};
    const std::optional<std::size_t> origin = evaluation.positionOf(line.failureOrigin);
    if (origin && line.failureOrigin != line.id) {
        summary.origin = line.failureOrigin;
        summary.detail = QObject::tr("↑ %1 in line %2").arg(qText(nameOf(failure.kind))).arg(*origin + 1);
    }
    return summary;
}

LineSummary loopSummary(const LineResult& line, const Node& block) {
    QStringList parts{qCount(countOf(block.nest().extents), "step"),
                      QObject::tr("writes %1").arg(qText(line.names.front()))};
    if (const std::shared_ptr<const RunRecord> record = block.record())
        parts << qText(durationText(static_cast<double>(record->timeline.totalNs)));
    for (QString& part : parts) part.replace(u' ', QChar::Nbsp);
    QString detail = parts.join(" · ");
    for (const std::string& note : line.operations.back().notes) detail += QChar::LineSeparator + qText(note);
    return {QObject::tr("loop"), theme().write, detail};
}

LineSummary tensorSummary(const LineResult& line, const Tensor& tensor, const Evaluation& evaluation) {
    if (const Node* block = line.loop()) return loopSummary(line, *block);
    const Theme& look = theme();
    const auto maker = std::ranges::find_if(line.operations, [&](const Operation& operation) {
        return operation.kind != OperationKind::View && operation.result &&
               operation.result->storageId() == tensor.storageId();
    });
    const std::string owner = evaluation.ownerOf(tensor.storageId());
    // Only the load of a tied member makes a storage that an earlier name has already.
    const bool isTied = maker != line.operations.end() && isLoadFunction(maker->name) && !owner.empty() &&
                        std::ranges::count(line.names, owner) == 0;
    LineSummary summary{QObject::tr("new"), look.faint};
    QString remark = qText(bytesText(tensor.bytes()));
    if (line.kind == LineKind::Write) {
        summary = {QObject::tr("write"), look.write};
        if (!line.names.empty()) remark = QObject::tr("into %1").arg(qText(line.names.front()));
    } else if (maker == line.operations.end() || isTied) {
        summary = {isTied ? QObject::tr("tied") : QObject::tr("view"), look.success};
        if (!owner.empty()) remark = QObject::tr("shares %1").arg(qText(owner));
    } else if (tensor.plan()) {
        summary = {QObject::tr("bands"), look.axis(5)};
        remark = qCount(tensor.plan()->leafCount(), "band");
    } else if (maker->kind == OperationKind::Copy || maker->kind == OperationKind::Assembly ||
               maker->kind == OperationKind::Lookup) {
        summary = {QObject::tr("copy"), look.read};
    }
    summary.detail = typeAndShape(tensor) + " · " + remark.replace(u' ', QChar::Nbsp);
    if (!tensor.isInside()) summary.detail += QObject::tr(" · leaves its storage");
    return summary;
}

}  // namespace

LineSummary summaryOf(const LineResult& line, const Evaluation& evaluation) {
    if (line.failure) return failureSummary(line, evaluation);
    LineSummary summary = line.tensor() ? tensorSummary(line, *line.tensor(), evaluation)
                                        : LineSummary{.detail = line.value ? qText(line.value->text()) : QString()};
    for (const Operation& operation : line.operations) {
        for (const std::string& difference : operation.differences) summary.differences << qText(difference);
    }
    summary.differences.removeDuplicates();
    return summary;
}

QString typeAndShape(const Tensor& tensor) {
    return qText(nameOf(tensor.dtype)) + u' ' + qTuple(tensor.shape());
}

}  // namespace stridescope
