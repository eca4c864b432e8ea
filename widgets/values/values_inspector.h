#pragma once

#include "widgets/common/notes.h"
#include "widgets/values/find_bar.h"
#include "widgets/values/origin_tree.h"
#include "widgets/values/statistics_loader.h"

namespace stridescope {

/// The Inspector of the Values tab: the search, the current cell and its origin, the tensor and its statistics.
class ValuesInspector : public QWidget {
public:
    ValuesInspector(Selection& selection, TensorCanvas& canvas, QWidget* parent = nullptr);

    FindBar& findBar() const { return *findBar_; }
    OriginTree& originTree() const { return *originTree_; }

    void showLine();
    void showStatistics(const StatisticsLoader::Results& results);
    void showCell();

private:
    Selection& selection_;
    TensorCanvas& canvas_;
    FindBar* findBar_ = new FindBar(canvas_);
    Notes* cell_ = new Notes(selection_);
    OriginTree* originTree_ = new OriginTree(selection_);
    Notes* line_ = new Notes(selection_);
    Notes* statistics_ = new Notes(selection_);
};

}  // namespace stridescope
