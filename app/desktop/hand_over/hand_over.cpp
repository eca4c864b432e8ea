#include "app/desktop/hand_over/hand_over.h"

#include <QDir>
#include <QJsonArray>
#include <QRegularExpression>
#include <ranges>

#include "app/desktop/hand_over/kept_data.h"
#include "engine/session/relocation.h"
#include "engine/syntax/dialect_hint.h"
#include "engine/worksheet/evaluator.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/lessons/catalogue.h"

namespace stridescope {
namespace {

/// The line's start, up to the bracket of `NAME = load_raw(`. Empty for any other line.
std::string rawLoadHeadOf(const QString& line) {
    static const QRegularExpression kHead(R"(^[^\s=]+ = load_raw\()");
    return kHead.match(line).captured().toStdString();
}

/// "weights.npz" for the file "weights-3kq9x.npz".
std::string sentNameOf(const std::filesystem::path& file) {
    const std::string stem = file.stem().string();
    return stem.substr(0, stem.find('-')) + file.extension().string();
}

bool isUntouchedExample(Document& document) {
    return document.path().empty() && document.undoStack().count() == 0 && !document.isModified() &&
           std::ranges::equal(document.lines(), workedExample().worksheet.lines, {}, &Line::text, &Line::text);
}

}  // namespace

HandOver::HandOver(Workspace& workspace, Frame& frame, DataFiles& dataFiles, Sessions& sessions)
    : workspace_(workspace), dataFiles_(dataFiles), sessions_(sessions) {
    const auto complain = [&bar = frame.troubleBar()](const QString& reason) {
        bar.present(tr("What another program sent was not taken. %1").arg(reason));
    };
    connect(&inbox_, &Inbox::refused, this, complain);
    connect(&inbox_, &Inbox::received, this, [this, complain](const QJsonObject& message) {
        if (const Status taken = take(message); !taken) complain(qText(taken.error().message));
    });
}

Status HandOver::listen(std::optional<qintptr> socket) {
    TRY(socket ? inbox_.adopt(*socket) : inbox_.open());
    // Work that can still be recovered may load from the inbox of its crashed window.
    if (!Autosave::hasCopies()) Inbox::removeAbandoned();
    return {};
}

Status HandOver::take(const QJsonObject& message) {
    const Dialect dialect = TRY(parseDialect(message["dialect"].toString("stridescope").toStdString()));
    if (isUntouchedExample(document_) && !workspace_.worksheet().hasDraft()) sessions_.show({});
    TRY(takeLines(message["lines"].toVariant().toStringList(), dialect));
    for (const QString& path : message["files"].toVariant().toStringList()) takeFile(pathOf(path), dialect);
    removeOldData();
    if (message["compare"].isObject()) {
        workspace_.runner().whenUpToDate([this, state = message["compare"].toObject()] {
            workspace_.tabs().compareView().restoreState(state);
            workspace_.tabs().showView("compare");
        });
    }
    return {};
}

Status HandOver::takeLines(const QStringList& lines, Dialect dialect) {
    if (lines.isEmpty()) return {};
    const bool wasEmpty = document_.lines().empty();
    std::vector<Line> rewritten;
    QStringList added;
    for (const QString& line : lines) {
        const std::string head = rawLoadHeadOf(line);
        const auto newestFirst = std::views::reverse(document_.lines());
        const auto earlier = std::ranges::find_if(
            newestFirst, [&](const Line& each) { return !head.empty() && each.text.starts_with(head); });
        if (earlier == newestFirst.end()) {
            added << line;
            continue;
        }
        rewritten.push_back({earlier->id, line.toStdString()});
        keepEarlier(*earlier, rewritten.back().text);
    }

    document_.undoStack().beginMacro(tr("receive tensors"));
    if (wasEmpty) document_.setDialect(dialect);
    if (!rewritten.empty()) document_.rewrite({}, std::move(rewritten), [] {});
    Status status = document_.replace(document_.lines().size(), 0, added.join(u'\n').toStdString());
    document_.undoStack().endMacro();
    if (wasEmpty || (!added.isEmpty() && !workspace_.tabs().current()->needsTensor()))
        workspace_.runner().whenUpToDate([this] { workspace_.tabs().showView("values"); });
    return status;
}

void HandOver::takeFile(const std::filesystem::path& file, Dialect dialect) {
    const PathChange replace = [&](const std::string& written) {
        const std::filesystem::path earlier = document_.worksheet().folder / written;
        return wasHandedOver(earlier) && sentNameOf(earlier) == sentNameOf(file) ? file.string() : written;
    };
    std::vector<Line> rewritten;
    for (const Line& line : document_.lines()) {
        std::string text = withPaths(line.text, replace);
        if (text == line.text) continue;
        keepEarlier(line, text);
        rewritten.push_back({line.id, std::move(text)});
    }
    if (document_.lines().empty()) document_.setDialect(dialect);
    if (rewritten.empty()) return dataFiles_.open(qPath(file));
    document_.rewrite(tr("receive tensors"), std::move(rewritten), [] {});
    dataFiles_.list(file);
}

void HandOver::keepEarlier(const Line& earlier, const std::string& next) {
    const Worksheet& whole = document_.worksheet();
    RunControl control;
    const Result<EvaluationPtr> loaded =
        Evaluator().evaluate({{earlier}, whole.settings, whole.folder}, control, {.materializes = false});
    if (!loaded) return;
    const LineResult& line = *(*loaded)->lines().front();
    if (line.tensor()) workspace_.selection().setEarlierTensor({earlier.id, next}, *line.tensor());
    for (const std::filesystem::path& file : line.files) {
        if (Inbox::holds(file) && std::ranges::count(replacedFiles_, file) == 0) replacedFiles_.push_back(file);
    }
}

bool HandOver::isMentioned(const std::filesystem::path& file) const {
    bool isFound = false;
    for (const Line& line : document_.lines()) {
        withPaths(line.text, [&](const std::string& written) {
            isFound = isFound || realPathOf(document_.worksheet().folder / written) == realPathOf(file);
            return written;
        });
    }
    return isFound;
}

/// Without this, a tensor that is sent in a loop would fill the disk.
void HandOver::removeOldData() {
    constexpr Index kMaxBytesForUndo = Index{2} << 30;
    const auto bytesOf = [](const std::filesystem::path& file) { return QFileInfo(qPath(file)).size(); };
    Index bytes = 0;
    for (const std::filesystem::path& file : replacedFiles_) bytes += bytesOf(file);
    for (; bytes > kMaxBytesForUndo && replacedFiles_.size() > 1; replacedFiles_.pop_front()) {
        bytes -= bytesOf(replacedFiles_.front());
        if (!isMentioned(replacedFiles_.front())) QFile::remove(qPath(replacedFiles_.front()));
    }
}

}  // namespace stridescope
