#pragma once

#include <QObject>
#include <QTimer>
#include <map>

#include "engine/platform/file_stamp.h"
#include "widgets/common/job.h"

namespace stridescope {

/// Notices when files have changed since they were read. It polls off the GUI thread, which also works where the system
/// sends no events: on network drives, and for a file that is yet to appear.
class ChangeWatch : public QObject {
    Q_OBJECT

public:
    using Stamps = std::map<std::filesystem::path, platform::FileStamp>;

    /// `asRead` returns the files to watch, and is called before each poll.
    explicit ChangeWatch(std::function<Stamps()> asRead);

Q_SIGNALS:
    /// A file changed, and has come to rest or has kept changing for a few seconds. Each new state is reported once.
    void changed(const std::filesystem::path& path, bool exists);

private:
    struct Watched {
        platform::FileStamp lastSeen;
        std::optional<platform::FileStamp> reported;
        /// How many looks in a row found it changed.
        int looks = 0;
    };

    void look();
    void compare(const Stamps& now);

    std::function<Stamps()> asRead_;
    std::map<std::filesystem::path, Watched> watched_;
    QTimer timer_;
    Job looking_;
};

}  // namespace stridescope
