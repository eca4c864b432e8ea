#pragma once

#include "engine/origin/origin.h"
#include "widgets/common/job.h"
#include "widgets/common/notes.h"

namespace stridescope {

/// Lists the cells that one cell was computed from. A click on a row selects the step that computed it.
class OriginTree : public Notes {
    Q_OBJECT

public:
    explicit OriginTree(Selection& selection, QWidget* parent = nullptr);

    /// Traces this cell of the chosen tensor back to its sources. Without a cell, it clears the list.
    void follow(const std::optional<Coordinate>& coordinate);
    /// Selects the step that first produced the cell's NaN or infinity, or else the step that produced the cell.
    void openCause();

Q_SIGNALS:
    /// Emitted after the Selection has moved to such a step.
    void stepChosen();

private:
    void showTree();
    std::vector<NoteRow> rowsOf(int index, int indent, const QString& remark);
    void open(int index);

    EvaluationPtr evaluation_;
    const Tensor* tensor_ = nullptr;
    std::optional<Coordinate> coordinate_;
    std::shared_ptr<const Origin> origin_;
    std::size_t maxRows_ = 0;
    Job job_;
};

}  // namespace stridescope
