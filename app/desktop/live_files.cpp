#include "app/desktop/live_files.h"

#include <QSettings>

#include "app/desktop/view_tabs.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr const char* kReloadSetting = "reloadsChangedFiles";

}  // namespace

LiveFiles::LiveFiles(Runner& runner, const Selection& selection, ViewTabs& tabs)
    : runner_(runner),
      selection_(selection),
      tabs_(tabs),
      watch_([this] { return runner_.isUpToDate() ? runner_.filesToWatch() : ChangeWatch::Stamps(); }) {
    connect(&watch_, &ChangeWatch::changed, this, &LiveFiles::follow);
    connect(&selection, &Selection::operationChanged, this, &LiveFiles::recoverView, Qt::QueuedConnection);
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
    if (!exists) return Q_EMIT noticed(tr("%1 was removed. Its old values are still shown.").arg(name));
    if (!reloadsUnasked()) return Q_EMIT noticed(tr("%1 has changed. F5 reloads it.").arg(name));
    if (selection_.tensor()) kept_ = {selection_.lineId(), tabs_.state()};
    runner_.run();
    runner_.whenUpToDate([this, name] { Q_EMIT noticed(tr("Reloaded %1").arg(name)); });
}

void LiveFiles::recoverView() {
    if (!kept_) return;
    if (kept_->line == selection_.lineId() && !selection_.tensor()) {
        kept_->hasFailed = true;
        return;
    }
    KeptView kept = *std::exchange(kept_, std::nullopt);
    if (!kept.hasFailed || kept.line != selection_.lineId()) return;
    const QJsonObject now = tabs_.state();
    for (const char* key : {"line", "tab"}) kept.state[key] = now[key];
    tabs_.restoreState(kept.state);
}

}  // namespace stridescope
