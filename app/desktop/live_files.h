#pragma once

#include <QJsonObject>

#include "app/desktop/runner.h"
#include "widgets/files/change_watch.h"

namespace stridescope {

class ViewTabs;

/// Computes the worksheet again when a file that it loads is rewritten, and keeps the view.
class LiveFiles : public QObject {
    Q_OBJECT

public:
    LiveFiles(Runner& runner, const Selection& selection, ViewTabs& tabs);

    /// If not, it only tells of a change. The choice is remembered.
    bool reloadsUnasked() const;
    void setReloadsUnasked(bool reloads);

Q_SIGNALS:
    void noticed(const QString& message);

private:
    void follow(const std::filesystem::path& path, bool exists);
    void recoverView();

    /// The view of a line before a reload. It is needed only if the line then fails, as on a half-written file.
    struct KeptView {
        LineId line = 0;
        QJsonObject state;
        bool hasFailed = false;
    };

    Runner& runner_;
    const Selection& selection_;
    ViewTabs& tabs_;
    std::optional<KeptView> kept_;
    ChangeWatch watch_;
};

}  // namespace stridescope
