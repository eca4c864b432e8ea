#pragma once

#include "app/desktop/workspace/workspace.h"
#include "widgets/files/change_watch.h"

namespace stridescope {

/// Computes the worksheet again when a file that it loads is rewritten, and keeps the view.
class LiveFiles : public QObject {
public:
    explicit LiveFiles(Workspace& workspace);

    /// Whether a changed file is reloaded, and not just reported. The choice is remembered.
    bool reloadsUnasked() const;
    void setReloadsUnasked(bool reloads);

private:
    void follow(const std::filesystem::path& path, bool exists);
    void recoverView();

    /// The view of a line before a reload. It is needed only if the line then fails, as on a half-written file.
    struct KeptView {
        LineId line = 0;
        QJsonObject state;
        bool hasFailed = false;
    };

    Workspace& workspace_;
    Runner& runner_ = workspace_.runner();
    const Selection& selection_ = workspace_.selection();
    std::optional<KeptView> kept_;
    ChangeWatch watch_;
};

}  // namespace stridescope
