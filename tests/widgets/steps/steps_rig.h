#pragma once

#include <QLabel>

#include "tests/support/dice.h"
#include "tests/widgets/view_rig.h"
#include "widgets/steps/operand_grids.h"
#include "widgets/steps/steps_view.h"
#include "widgets/steps/storage_panel.h"

namespace stridescope {

/// A Steps view, with what its tests read from it and type into it.
struct StepsRig : testing::ViewRig<StepsView> {
    using ViewRig::ViewRig;
    StepsRig()
        : ViewRig{"x = arange(24).reshape(2, 3, 4) * 10", "y = x.permute(2, 0, 1)", "b = tensor([100, 200, 300])",
                  "z = y + b"} {}

    Index position() const { return view->moment().position; }
    QString equation() const { return static_cast<SpanLine&>(child<QWidget>("equation")).text(); }
    QString terms() const { return static_cast<SpanLine&>(child<QWidget>("terms")).text(); }
    QString sentence() const { return child<QLabel>("sentence").text().simplified(); }
    QString answer() const { return child<QLabel>("answer").text(); }
    OperandGrids& grids() const { return child<OperandGrids>(); }
    StoragePanel& storage() const { return static_cast<StoragePanel&>(child<QWidget>("storage")); }
    std::string shown(int participant, const Coordinate& cell) const {
        const ShownTensor& tensor = grids().shown()[participant];
        return tensor.styleOf(cell).isBlank ? "_" : tensor.cellAt(cell).value->text();
    }
    /// The cells of a lane that are framed with the step's.
    std::vector<Coordinate> group(int lane) const {
        const ShownTensor& tensor = grids().shown()[lane];
        std::vector<Coordinate> cells = testing::coordinatesOf(tensor.tensor().shape());
        std::erase_if(cells, [&](const Coordinate& cell) { return !tensor.isInGroup(cell); });
        return cells;
    }
    QLine lineBetween(int from, const Coordinate& start, int to, const Coordinate& end) const {
        return {grids().cellRect(from, start).center(), grids().cellRect(to, end).center()};
    }

    void goTo(const QString& place) {
        press(Qt::Key_G);
        type(place);
    }
    void runUntil(const QString& condition) {
        press(Qt::Key_U);
        type(condition);
        waitForJobs();
    }
};

}  // namespace stridescope
