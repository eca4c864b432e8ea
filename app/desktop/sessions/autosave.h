#pragma once

#include <QDateTime>
#include <QTimer>

#include "app/desktop/workspace/document.h"
#include "widgets/common/job.h"

namespace stridescope {

struct UnsavedWork {
    Session session;
    /// The file that the work belongs to. Its path is empty for untitled work.
    SessionFile file;
    /// When the copy was written. Only `claim` sets it.
    QDateTime time;
};

/// Keeps a copy of a window's unsaved work in the program's own folder, and finds those that crashed windows left.
/// A copy is locked for as long as its window lives, so no other window takes it for that of a crash.
class Autosave : public QObject {
    Q_OBJECT

public:
    /// `current` is called whenever a copy is due.
    explicit Autosave(std::function<UnsavedWork()> current) : current_(std::move(current)) {}

    static QString folder();
    /// Whether any window, open or crashed, has unsaved work.
    static bool hasCopies();

    /// Allows copies to be written.
    void start();
    /// Removes the copy, and writes no more.
    void stop();
    /// Takes note of a change: writes a copy within a second, or removes the copy at once.
    void follow(bool hasUnsavedWork);
    bool isCopyDue() const { return due_.isActive(); }

    /// Finds and locks the newest work that no window holds. One of the next three functions ends the claim.
    std::optional<UnsavedWork> claim();
    /// Makes the claimed copy this window's own, so there is no moment without one.
    void adoptClaimed();
    void removeClaimed();
    /// Leaves the claimed copy for the next start.
    void releaseClaimed();

Q_SIGNALS:
    /// A copy could not be written. It is not repeated until one has succeeded.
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
