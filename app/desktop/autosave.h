#pragma once

#include <QDateTime>
#include <QTimer>

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"
#include "widgets/common/job.h"

namespace stridescope {

struct UnsavedWork {
    Session session;
    /// The file that it belongs to, as that was when it was opened or saved. Empty for untitled work.
    std::filesystem::path path;
    platform::FileStamp stamp;
    /// When it was kept. Only work that was found has it.
    QDateTime time;
};

/// Keeps a copy of a window's unsaved work in the program's own folder, and finds those that crashed windows left.
/// A copy is locked for as long as its window lives, so no other window takes it for that of a crash.
class Autosave : public QObject {
    Q_OBJECT

public:
    /// `current` is asked when a copy is due.
    explicit Autosave(std::function<UnsavedWork()> current) : current_(std::move(current)) {}

    static QString folder();

    /// Until then it writes nothing.
    void start();
    /// Removes the copy, and writes no more.
    void stop();
    /// Call it after each change. A copy follows within a second, or the copy is removed at once.
    void follow(bool hasUnsavedWork);

    /// The newest work that no window holds. From then on this one does, until one of the next three is called.
    std::optional<UnsavedWork> claim();
    /// Its copy becomes that of this window, so there is no moment without one.
    void adoptClaimed();
    void removeClaimed();
    /// It stays, for the next start.
    void releaseClaimed();

Q_SIGNALS:
    /// Once, until a copy succeeds again.
    void failed(const QString& message);

private:
    class Copy;

    void write();

    std::function<UnsavedWork()> current_;
    bool isStarted_ = false;
    bool hasFailed_ = false;
    std::shared_ptr<Copy> own_;
    std::shared_ptr<Copy> claimed_;
    QTimer due_;
    Job writing_;
};

}  // namespace stridescope
