#pragma once

#include "widgets/common/span_line.h"
#include "widgets/common/storage_strip.h"

namespace stridescope {

/// A titled strip whose cells have the colours that they have in the tensor's grid. Those that it skips are blank.
class ShadedStorage : public QWidget {
public:
    explicit ShadedStorage(Selection& selection, QWidget* parent = nullptr);

    void display(const Operand& operand, bool isCopy);
    StorageStrip& strip() const { return *strip_; }

private:
    Selection& selection_;
    SpanLine* title_;
    StorageStrip* strip_;
};

}  // namespace stridescope
