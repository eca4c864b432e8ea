#pragma once

#include "engine/origin/origin.h"
#include "widgets/common/job.h"
#include "widgets/common/notes.h"

namespace stridescope {

/// The cells that made one cell of the chosen tensor. A click on any of them chooses the step that made it.
class OriginTree : public Notes {
    Q_OBJECT

public:
    explicit OriginTree(Selection& selection, QWidget* parent = nullptr);

    /// Empty shows nothing.
    void follow(const std::optional<Coordinate>& coordinate);
    /// Chooses the step that first made the cell's NaN or infinity, or else the cell itself.
    void openCause();

Q_SIGNALS:
    /// The Selection is at that step.
    void stepChosen();

private:
    void showTree();
    std::vector<NoteRow> rowsOf(int index, int indent, const QString& remark);
    void open(int index);

    Selection& selection_;
    EvaluationPtr evaluation_;
    const Tensor* tensor_ = nullptr;
    std::optional<Coordinate> coordinate_;
    std::shared_ptr<const Origin> origin_;
    std::size_t maxRows_ = 0;
    Job job_;
};

}  // namespace stridescope
