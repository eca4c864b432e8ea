#pragma once

#include "app/desktop/data/file_preview.h"
#include "app/desktop/data/input_check.h"
#include "app/desktop/data/live_files.h"
#include "app/desktop/data/matrix_paste.h"
#include "app/desktop/frame/frame.h"
#include "widgets/files/file_browser.h"

class QMenu;

namespace stridescope {

/// Brings tensor files into the worksheet as `load` lines, lists them in the Files dock, and saves the chosen tensor.
class DataFiles : public QObject {
public:
    DataFiles(Workspace& workspace, Frame& frame);

    void addOpenActions(QMenu& menu);
    void addSaveAction(QMenu& menu);

    /// Reads a file's headers off the GUI thread, loads its first tensor, and lists its tensors if it has several.
    void open(const QString& path);
    /// Does the same on this thread. If `loadsUnasked`, it loads the next few tensors too.
    Status openNow(const QString& path, bool loadsUnasked);

    /// Lists a file in the dock, and loads nothing.
    void list(const std::filesystem::path& path) { browser_->read(path); }

    /// Returns the fingerprints of the loaded files, which a saved session records.
    DataRecords records() const { return inputCheck_.records(); }
    /// Returns false if a tensor is still being saved and the user wants to wait for it.
    bool mayClose() const;

private:
    void connectPreview();
    void openNext();
    void openRaw(const QString& path);
    Status take(const FileListing& listing, std::size_t maxLoaded);
    /// Adds a line for each of these members that has none yet, and chooses the line of the last.
    void load(const std::filesystem::path& path, const io::TensorFile& file, const std::vector<std::size_t>& members);
    /// Returns the path as a line names it: relative, if the file lies in or below the worksheet's folder.
    std::string pathAsWritten(const std::filesystem::path& path) const;
    void showOpened(const QString& path);
    void saveChosen();

    Workspace& workspace_;
    Selection& selection_ = workspace_.selection();
    QDockWidget& dock_;
    FileBrowser* browser_ = new FileBrowser;
    InputCheck inputCheck_;
    FilePreview preview_{workspace_};
    LiveFiles liveFiles_{workspace_};
    MatrixPaste matrixPaste_{workspace_};
    QStringList toOpen_;
    Job opening_;
    Job saving_;
};

}  // namespace stridescope
