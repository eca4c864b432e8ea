#pragma once

#include "app/desktop/workspace/workspace.h"
#include "engine/io/tensor_file.h"

namespace stridescope {

/// Adds cells that were copied from a spreadsheet or a terminal as a `tensor([...])` line, which the session holds.
class MatrixPaste {
public:
    explicit MatrixPaste(Workspace& workspace) : workspace_(workspace) {}

    /// Reads the text off the GUI thread, and asks if it can be read in two ways.
    void paste(const QString& text);

private:
    std::optional<io::Reading> askHowToRead(const io::Member& member) const;
    void addLine(const io::TensorFilePtr& matrix, const io::Reading& reading);

    Workspace& workspace_;
    Job reading_;
};

}  // namespace stridescope
