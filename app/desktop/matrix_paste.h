#pragma once

#include <QObject>

#include "engine/io/tensor_file.h"
#include "widgets/common/job.h"

namespace stridescope {

/// Turns cells that were copied from a spreadsheet or a terminal into a `tensor([...])`, so that the session holds
/// them.
class MatrixPaste : public QObject {
    Q_OBJECT

public:
    /// `window` is the parent of its dialogs.
    explicit MatrixPaste(QWidget& window) : window_(window) {}

    /// Reads it off the GUI thread, and asks if there are two ways to.
    void paste(const QString& text);

Q_SIGNALS:
    /// What was assumed follows the expression as a comment.
    void spelled(const QString& expression);
    void failed(const QString& message);

private:
    std::optional<io::Reading> askHowToRead(const io::Member& member) const;
    void spell(const io::TensorFilePtr& matrix, const io::Reading& reading);

    QWidget& window_;
    Job reading_;
};

}  // namespace stridescope
