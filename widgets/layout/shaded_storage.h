#pragma once

#include "widgets/common/span_line.h"
#include "widgets/common/storage_strip.h"

namespace stridescope {

/// Shows a tensor's storage under a title, each cell coloured as in the grid. Cells that the layout skips are blank.
class ShadedStorage : public QWidget {
public:
    explicit ShadedStorage(Selection& selection, QWidget* parent = nullptr);

    void display(const Operand& operand, bool isCopy);
    StorageStrip& strip() const { return *strip_; }

private:
    Selection& selection_;
    SpanLine* title_ = new SpanLine(&Theme::title, Qt::AlignLeft);
    StorageStrip* strip_ = new StorageStrip(selection_);
};

}  // namespace stridescope
