#include "app/desktop/sessions/recent_files.h"

#include <QFileInfo>
#include <QSettings>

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
    QStringList all = files();
    all.prepend(qPath(absolutePathOf(path)));
    all.removeDuplicates();
    QSettings().setValue("recentFiles", all.mid(0, kMaxFiles));
}

void clear() {
    QSettings().remove("recentFiles");
}

}  // namespace stridescope::recent
