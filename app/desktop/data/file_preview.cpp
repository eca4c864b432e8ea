#include "app/desktop/data/file_preview.h"

#include <QApplication>

#include "engine/worksheet/evaluator.h"
#include "widgets/common/qt_text.h"
#include "widgets/values/values_view.h"

namespace stridescope {

FilePreview::FilePreview(Workspace& workspace) : workspace_(workspace) {
    workspace.tabs().addBar(bar_);
    connect(&workspace.tabs(), &ViewTabs::currentChanged, this, &FilePreview::followTabs);
    connect(&workspace.document(), &Document::worksheetChanged, this, &FilePreview::close);
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* /*before*/, const QWidget* now) {
        if (workspace_.worksheet().isAncestorOf(now)) close();
    });
}

FilePreview::~FilePreview() {
    disconnect(qApp, nullptr, this, nullptr);
    close();
    // Both refer to the Selection, and would outlive it in the window.
    if (view_) delete view_->inspector();
}

void FilePreview::show(const std::filesystem::path& path, const std::string& member, const std::string& name,
                       std::function<void()> add) {
    line_ = fmt::format("{} = load({}, {})", name, quotedText(path.string()), quotedText(member));
    title_ = tr("%1 in %2").arg(qText(member), qPath(path.filename()));
    add_ = std::move(add);
    if (!view_) view_ = std::make_unique<ValuesView>(selection_, ValuesView::Purpose::Preview);
    workspace_.tabs().showPreview(*view_);
    load();
}

void FilePreview::reload() {
    if (workspace_.tabs().isPreviewing()) load();
}

void FilePreview::close() {
    workspace_.tabs().closePreview();
}

void FilePreview::load() {
    say(tr("Loading %1…").arg(title_));
    const Line line{++lastId_, line_};
    loading_.start([sheet = Worksheet{{line}, workspace_.document().worksheet().settings}](
                       RunControl& control) { return Evaluator().evaluate(sheet, control); },
                   [this](const Result<EvaluationPtr>& loaded) { present(loaded); });
}

void FilePreview::present(const Result<EvaluationPtr>& loaded) {
    selection_.setEvaluation(loaded.value_or(std::make_shared<const Evaluation>()));
    selection_.choose(lastId_);
    const std::optional<Failure> failure = loaded ? selection_.line()->failure : loaded.error();
    say(failure ? tr("No preview. %1").arg(qText(failure->message)) : tr("Preview of %1").arg(title_));
}

void FilePreview::say(const QString& text) {
    bar_->present(text, {{tr("Add to worksheet"), add_}, {tr("Close"), [this] { close(); }}});
}

/// Lets go of the tensor once its tab is gone.
void FilePreview::followTabs() {
    if (workspace_.tabs().isPreviewing() || !view_) return;
    loading_.cancel();
    bar_->hide();
    selection_.setEvaluation(std::make_shared<const Evaluation>());
}

}  // namespace stridescope
