#pragma once

#include <deque>

#include "app/desktop/hand_over/inbox.h"
#include "app/desktop/sessions/sessions.h"

namespace stridescope {

/// Brings what `show` and gdb send to the Inbox into the window: lines, files to list, and files to compare.
class HandOver : public QObject {
public:
    HandOver(Workspace& workspace, Frame& frame, DataFiles& dataFiles, Sessions& sessions);

    /// Starts to listen, on an inherited socket if one is given.
    Status listen(std::optional<qintptr> socket = std::nullopt);
    const Inbox& inbox() const { return inbox_; }

private:
    Status take(const QJsonObject& message);
    /// Adds the lines as one undo step. A line `NAME = load_raw(...)` replaces the last such line of that name.
    Status takeLines(const QStringList& lines, Dialect dialect);
    /// Opens a file `NAME-RANDOM.EXTENSION`, or puts it in the place of an earlier one of that name.
    void takeFile(const std::filesystem::path& file, Dialect dialect);
    /// Keeps the tensor of a line that is about to be replaced, so that Values can mark what changed.
    void keepEarlier(const Line& earlier, const std::string& next);
    bool isMentioned(const std::filesystem::path& file) const;
    void removeOldData();

    Workspace& workspace_;
    Document& document_ = workspace_.document();
    DataFiles& dataFiles_;
    Sessions& sessions_;
    /// The files of replaced lines, oldest first. Undo needs them.
    std::deque<std::filesystem::path> replacedFiles_;
    Inbox inbox_;
};

}  // namespace stridescope
