#include "app/desktop/sessions/recent_files.h"

#include <QFileInfo>
#include <QSettings>

#include "app/desktop/hand_over/inbox.h"
#include "widgets/common/qt_text.h"

namespace stridescope::recent {

QStringList files() {
    return QSettings().value("recentFiles").toStringList();
}

QString folder() {
    return files().isEmpty() ? QString() : QFileInfo(files().front()).path();
}

void add(const QString& path) {
    constexpr int kMaxFiles = 10;
    if (Inbox::holds(pathOf(path))) return;
    QStringList all = files();
    all.prepend(qPath(absolutePathOf(path)));
    all.removeDuplicates();
    QSettings().setValue("recentFiles", all.mid(0, kMaxFiles));
}

void clear() {
    QSettings().remove("recentFiles");
}

}  // namespace stridescope::recent
