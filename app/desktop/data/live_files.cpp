#include "app/desktop/data/live_files.h"

#include <QSettings>

#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr const char* kReloadSetting = "reloadsChangedFiles";

}  // namespace

LiveFiles::LiveFiles(Workspace& workspace)
    : workspace_(workspace),
      watch_([this] { return runner_.isUpToDate() ? runner_.filesToWatch() : ChangeWatch::Stamps(); }) {
    connect(&watch_, &ChangeWatch::changed, this, &LiveFiles::follow);
    connect(&selection_, &Selection::operationChanged, this, &LiveFiles::recoverView, Qt::QueuedConnection);
}

bool LiveFiles::reloadsUnasked() const {
    return QSettings().value(kReloadSetting, true).toBool();
}

void LiveFiles::setReloadsUnasked(bool reloads) {
    QSettings().setValue(kReloadSetting, reloads);
    if (reloads) runner_.run();
}

void LiveFiles::follow(const std::filesystem::path& path, bool exists) {
    const QString name = qPath(path.filename());
    // Scripts delete a dump long before they write the next, and until then the old values are worth seeing.
    if (!exists) return workspace_.say(tr("%1 was removed. Its old values are still shown.").arg(name));
    if (!reloadsUnasked()) return workspace_.say(tr("%1 has changed. F5 reloads it.").arg(name));
    if (selection_.tensor()) kept_ = {selection_.lineId(), workspace_.tabs().state()};
    runner_.run();
    runner_.whenUpToDate([this, name] { workspace_.say(tr("Reloaded %1").arg(name)); });
}

void LiveFiles::recoverView() {
    if (!kept_) return;
    if (kept_->line == selection_.lineId() && !selection_.tensor()) {
        kept_->hasFailed = true;
        return;
    }
    KeptView kept = *std::exchange(kept_, std::nullopt);
    if (!kept.hasFailed || kept.line != selection_.lineId()) return;
    const QJsonObject now = workspace_.tabs().state();
    for (const char* key : {"line", "tab"}) kept.state[key] = now[key];
    workspace_.tabs().restoreState(kept.state);
}

}  // namespace stridescope
