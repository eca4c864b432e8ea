#pragma once

#include <QObject>

#include "app/desktop/document.h"
#include "engine/io/tensor_file.h"
#include "widgets/common/job.h"
#include "widgets/common/selection.h"

namespace stridescope {

/// Tensor files, in and out: opening one adds `load` lines, and the chosen tensor can be saved as one.
class TensorFiles : public QObject {
    Q_OBJECT

public:
    /// `window` is the parent of its dialogs.
    TensorFiles(Document& document, const Selection& selection, QWidget& window);

    /// Reads the headers off the GUI thread, one file after the other. Of several tensors it asks which to load.
    void open(const QString& path);
    /// The same with the headers at hand. Unless it may ask, it loads the first tensors of a file that has several.
    Status add(const std::filesystem::path& path, const std::shared_ptr<const io::TensorFile>& file, bool mayAsk);

    /// Asks where, and writes in the background.
    void saveChosen();
    bool isSaving() const { return saving_.isRunning(); }

Q_SIGNALS:
    void opened(const QString& path);
    void saved(const QString& path);
    void failed(const QString& message);

private:
    void openNext();

    Document& document_;
    const Selection& selection_;
    QWidget& window_;
    QStringList toOpen_;
    Job opening_;
    Job saving_;
};

}  // namespace stridescope
