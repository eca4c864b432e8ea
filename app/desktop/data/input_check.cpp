#include "app/desktop/data/input_check.h"

#include <QFileDialog>

#include "app/desktop/frame/notice_bar.h"
#include "engine/core/utf8.h"
#include "engine/session/relocation.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"

namespace stridescope {
namespace {

/// Moves the sides that are files, given that `lost` was found at `found`.
CompareSources relocatedSides(CompareSources sides, const std::filesystem::path& lost,
                              const std::filesystem::path& found) {
    for (CompareSource& side : sides) {
        if (side.kind != CompareSource::Kind::File) continue;
        if (const auto moved = relocatedPath(pathOf(side.text), lost, found)) side = CompareSource::file(qPath(*moved));
    }
    return sides;
}

}  // namespace

InputCheck::InputCheck(Workspace& workspace, NoticeBar& bar) : workspace_(workspace), bar_(bar) {
    connect(&compare_, &CompareView::outdated, this, &InputCheck::look);
    connect(&document_, &Document::pathChanged, this, &InputCheck::startAfresh);
    connect(&selection_, &Selection::evaluationChanged, this, &InputCheck::look);
    connect(&workspace.runner(), &Runner::reloading, this, [this] { survey_ = std::make_shared<DataSurvey>(); });
}

void InputCheck::startAfresh() {
    looking_.cancel();
    expected_ = document_.files();
    firstSeen_.clear();
    seen_ = {};
    judge();
    look();
}

void InputCheck::look() {
    if (!workspace_.runner().isUpToDate()) return;
    std::vector<std::filesystem::path> compared;
    for (const CompareSource& side : compare_.chosenSources()) {
        if (side.kind == CompareSource::Kind::File) compared.push_back(pathOf(side.text));
    }
    looking_.start([survey = survey_, evaluation = selection_.evaluation(), folder = document_.worksheet().folder,
                    compared](RunControl& control) { return survey->of(*evaluation, folder, control, compared); },
                   [this](SurveyedData seen) {
                       seen_ = std::move(seen);
                       judge();
                   });
}

std::optional<InputCheck::Trouble> InputCheck::troubleOf(const std::string& path, const SurveyedData::File& file) {
    if (file.isMissing) return Trouble::Missing;
    const auto expected = expected_.find(path);
    if (!file.print || expected == expected_.end()) return std::nullopt;
    if (firstSeen_.try_emplace(path, *file.print).first->second != *file.print) {
        expected_.erase(expected);
        return std::nullopt;
    }
    if (*file.print == expected->second) return std::nullopt;
    return file.print->contradicts(expected->second) ? Trouble::Changed : Trouble::WrittenAgain;
}

QString InputCheck::sentenceOf(const Finding& finding) {
    const QString path = qText(utf8::shortened(finding.path, 200));
    switch (finding.trouble) {
        case Trouble::Missing: return tr("%1 is missing.").arg(path);
        case Trouble::Changed: return tr("%1 has changed since the session was saved.").arg(path);
        default: return tr("%1 may have changed: it was written or copied since the session was saved.").arg(path);
    }
}

void InputCheck::judge() {
    std::vector<Finding> findings;
    LineMarks marks;
    // The failure of a line says already which file is missing.
    const LineMark missing{tr("missing")};
    for (const auto& [path, file] : seen_.files) {
        const std::optional<Trouble> trouble = troubleOf(path, file);
        if (!trouble) continue;
        findings.push_back({path, *trouble});
        const LineMark mark =
            trouble == Trouble::Missing
                ? missing
                : LineMark{trouble == Trouble::Changed ? tr("changed") : tr("changed?"), sentenceOf(findings.back())};
        for (const LineId line : file.lines) marks.emplace(line, mark);
    }
    // One kind of trouble is offered at a time, the worst first.
    if (!findings.empty()) {
        const Trouble worst = std::ranges::min_element(findings, {}, &Finding::trouble)->trouble;
        std::erase_if(findings, [worst](const Finding& finding) { return finding.trouble != worst; });
    }
    workspace_.worksheet().list().setMarks(marks);
    if (offered_ == findings) return;
    offered_ = std::move(findings);
    offer(offered_);
}

void InputCheck::offer(const std::vector<Finding>& findings) {
    if (findings.empty()) return bar_.hide();
    const Finding& first = findings.front();
    const bool isMissing = first.trouble == Trouble::Missing;
    const Index others = std::ssize(findings) - 1;
    QString text = sentenceOf(first);
    if (others > 0) {
        const QString files = qCount(others, "other file");
        text += isMissing ? tr(" That goes for %1 too. Find this one, and what moved with it follows.").arg(files)
                          : tr(" That goes for %1 too.").arg(files);
    }
    if (!isMissing) text += tr(" You see the data as it is now.");
    const auto findIt = [this, path = first.path] { find(path); };
    const auto accept = [this] {
        for (const Finding& finding : offered_) expected_.erase(finding.path);
        judge();
    };
    if (isMissing) return bar_.present(text, {{tr("Find it…"), findIt}, {tr("Hide"), [this] { bar_.hide(); }}});
    bar_.present(text, {{tr("Find the old one…"), findIt}, {tr("Keep the new"), accept}});
}

void InputCheck::find(const std::string& path) {
    const std::filesystem::path lost = document_.worksheet().folder / path;
    const std::filesystem::path name = realPathOf(lost).filename();
    const auto record = expected_.find(path);
    const bool isFolder = record != expected_.end() ? record->second.isFolder : !name.has_extension();
    const QString title = tr("Find %1").arg(qPath(name));
    const QString start = qPath(realFolder(document_.worksheet().folder));
    const QString found = isFolder ? QFileDialog::getExistingDirectory(&bar_, title, start)
                                   : QFileDialog::getOpenFileName(&bar_, title, start);
    if (found.isEmpty()) return;

    PathFix pathFix = pathFixOf(document_.worksheet(), *selection_.evaluation(), lost, pathOf(found));
    // A file that is only compared has no line whose path would move.
    pathFix.moves.try_emplace(path, realPathOf(pathOf(found)).lexically_relative(pathOf(start)).generic_string());
    // What was found is held to the record of what was lost.
    for (const auto& [before, now] : pathFix.moves) {
        firstSeen_.erase(now);
        if (expected_.contains(before)) expected_[now] = expected_.at(before);
    }
    CompareSources before = compare_.chosenSources();
    CompareSources after = relocatedSides(before, lost, pathOf(found));
    QStringList fixed;
    if (!pathFix.lines.empty()) fixed << qCount(std::ssize(pathFix.lines), "line");
    if (after != before) fixed << tr("the Compare tab");
    if (fixed.isEmpty()) return workspace_.say(tr("There was nothing to fix"));
    document_.rewrite(tr("find %1").arg(qPath(name)), std::move(pathFix.lines), [this, before, after]() mutable {
        compare_.replaceSources(before, after);
        std::swap(before, after);
    });
    workspace_.say(tr("Fixed %1").arg(fixed.join(tr(" and "))));
}

}  // namespace stridescope
