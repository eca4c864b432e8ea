#pragma once

#include <QWidget>

#include "widgets/common/selection.h"

namespace stridescope {

/// Base of the widgets that show cells. It repaints when another cell is hovered or picked, gets every move of the
/// mouse, and ends the hover when the mouse leaves.
class CellWidget : public QWidget {
protected:
    CellWidget(Selection& selection, const QString& name, QWidget* parent = nullptr)
        : QWidget(parent), selection_(selection) {
        setAccessibleName(name);
        setMouseTracking(true);
        connect(&selection, &Selection::hoverChanged, this, qOverload<>(&QWidget::update));
        connect(&selection, &Selection::pickChanged, this, qOverload<>(&QWidget::update));
    }

    Selection& selection() const { return selection_; }
    void leaveEvent(QEvent* /*event*/) override { selection_.hover(std::nullopt); }

private:
    Selection& selection_;
};

}  // namespace stridescope
