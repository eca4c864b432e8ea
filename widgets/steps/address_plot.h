#pragma once

#include "widgets/common/plot.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// The followed participant's address by step. Of a long walk it shows the page that has the cursor, and the wheel
/// changes how many steps a page has. Hovering lights a step's cell, and a click goes there.
class AddressPlot : public Plot {
    Q_OBJECT

public:
    explicit AddressPlot(Selection& selection, QWidget* parent = nullptr);

    void display(const Moment& moment);

    /// For a position on the page.
    QPoint pointOf(Index position) const;
    /// How many steps of the page touch the hovered or the picked cell.
    int litCount() const { return lit_->dataCount(); }

Q_SIGNALS:
    void positionRequested(stridescope::Index position);

protected:
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    struct Visit {
        /// As the trace gives it.
        Index address = 0;
        Index storageAddress = 0;
        /// Owned by the walk.
        const Tensor* tensor = nullptr;
    };

    void loadPage();
    void showProgress();
    void showLitCells();
    std::optional<Index> positionAt(const QPointF& point) const;
    CellRef cellOf(Index position) const;

    Selection& selection_;
    Moment moment_;
    Index span_ = 1;
    Index first_ = 0;
    /// Taken off the steps, where they are too long for a tick or too large for a double.
    Index origin_ = 0;
    std::vector<Visit> page_;
    QCPGraph* ahead_ = addGraph();
    QCPGraph* behind_ = addGraph();
    QCPGraph* current_ = addGraph();
    QCPGraph* lit_ = addGraph();
};

}  // namespace stridescope
