#pragma once

#include <QDialog>
#include <array>

#include "widgets/export/animation.h"

class QLabel;
class QLineEdit;

namespace stridescope {

/// Asks which steps to animate. It can be accepted only while they are possible.
class StepRangeForm : public QDialog {
public:
    StepRangeForm(const View& view, const StepRange& range, QWidget* parent);

    const StepRange& range() const { return range_; }

private:
    Status read();

    const View& view_;
    StepRange range_;
    /// A field for each member of a StepRange. They take text, since a spin box ends at 2^31.
    std::array<QLineEdit*, 4> fields_{};
};

}  // namespace stridescope
