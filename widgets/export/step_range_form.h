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
    StepRangeForm(const View& view, const Stretch& stretch, QWidget* parent);

    const Stretch& stretch() const { return stretch_; }

private:
    Status read();

    const View& view_;
    Stretch stretch_;
    /// In the order of a Stretch's members. They take text, since a spin box ends at 2^31.
    std::array<QLineEdit*, 4> fields_{};
};

}  // namespace stridescope
