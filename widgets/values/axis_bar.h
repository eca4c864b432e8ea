#pragma once

#include <QScrollArea>

#include "engine/pictures/slicing.h"

class QComboBox;
class QLineEdit;

namespace stridescope {

class Scrubber;

/// The axis's name, or "axis 2" if it has none.
QString axisTitle(const std::vector<AxisTag>& axes, int axis);

/// Controls that choose each axis's role (rows, columns, facets, slider or colour) and each slider's position.
class AxisBar : public QScrollArea {
    Q_OBJECT

public:
    explicit AxisBar(QWidget* parent = nullptr);

    void display(const Slicing& slicing, const std::vector<AxisTag>& axes);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void changed(const stridescope::Slicing& slicing);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    struct Controls {
        int axis = 0;
        QWidget* box = nullptr;
        QComboBox* role = nullptr;
        Scrubber* slider = nullptr;
        QLineEdit* index = nullptr;
    };

    void rebuild();
    Controls makeControls(int axis);
    void showState();
    void flow();

    Slicing slicing_;
    std::vector<AxisTag> axes_;
    std::vector<Controls> controls_;
    int rowsHeight_ = 0;
};

}  // namespace stridescope
