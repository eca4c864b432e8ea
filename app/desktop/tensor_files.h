#pragma once

#include <QObject>

#include "app/desktop/document.h"
#include "engine/io/tensor_file.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"
#include "widgets/files/file_listing.h"

namespace stridescope {

/// One spelling for each file, with no "." or ".." and no slash at the end.
std::filesystem::path absolutePathOf(const QString& path);

/// Tensor files, in and out: opening one adds `load` lines, and the chosen tensor can be saved as one.
class TensorFiles : public QObject {
    Q_OBJECT

public:
    /// `window` is the parent of its dialogs.
    TensorFiles(Document& document, Selection& selection, QWidget& window);

    /// Reads the headers off the GUI thread, one file after the other. The first tensor is loaded; several are listed.
    void open(const QString& path);
    /// The same at once. If `loadsUnasked`, so are the next few tensors.
    Status openNow(const QString& path, bool loadsUnasked);
    /// Adds a line for each of these members that has none yet, and chooses that of the last.
    void load(const std::filesystem::path& path, const io::TensorFile& file, const std::vector<std::size_t>& members);

    /// Relative, if the file lies in or below the worksheet's folder.
    std::string pathAsWritten(const std::filesystem::path& path) const;

    /// Asks where, and writes in the background.
    void saveChosen();
    bool isSaving() const { return saving_.isRunning(); }

Q_SIGNALS:
    void opened(const QString& path);
    void listed(const stridescope::FileListing& listing);
    /// The file is in no known format.
    void foundBareValues(const QString& path);
    void saved(const QString& path);
    void failed(const QString& message);

private:
    void openNext();
    Status take(const FileListing& listing, std::size_t maxLoaded);

    Document& document_;
    Selection& selection_;
    QWidget& window_;
    QStringList toOpen_;
    Job opening_;
    Job saving_;
};

}  // namespace stridescope
