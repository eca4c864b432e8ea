#pragma once

#include "app/desktop/exporter.h"
#include "app/desktop/hand_over/hand_over.h"
#include "app/desktop/loops/loop_editor.h"

namespace stridescope {

/// Owns the parts of the window and joins them. A part knows only those declared before it.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    /// The window starts empty. The caller applies `appearance`.
    explicit MainWindow(Appearance appearance = {});
    ~MainWindow() override { hide(); }

    Workspace& workspace() { return workspace_; }
    Frame& frame() { return frame_; }
    DataFiles& dataFiles() { return dataFiles_; }
    Sessions& sessions() { return sessions_; }
    HandOver& handOver() { return handOver_; }
    LessonPlayer& lessons() { return lessons_; }
    Exporter& exporter() { return exporter_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    Workspace workspace_{*this};
    Frame frame_;
    LoopEditor loops_{workspace_};
    DataFiles dataFiles_{workspace_, frame_};
    Sessions sessions_{workspace_, frame_, dataFiles_};
    HandOver handOver_{workspace_, frame_, dataFiles_, sessions_};
    LessonPlayer lessons_{workspace_, frame_, sessions_};
    Exporter exporter_{workspace_, lessons_};
};

}  // namespace stridescope
