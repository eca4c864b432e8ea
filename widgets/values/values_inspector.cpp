#include "widgets/values/values_inspector.h"

#include "widgets/common/boxes.h"
#include "widgets/values/value_notes.h"

namespace stridescope {

ValuesInspector::ValuesInspector(Selection& selection, TensorCanvas& canvas, QWidget* parent)
    : QWidget(parent), selection_(selection), canvas_(canvas) {
    cell_->setAccessibleName(tr("Cell"));
    line_->setAccessibleName(tr("Tensor"));
    statistics_->setAccessibleName(tr("Statistics"));
    setLayout(makeColumn({findBar_, cell_, originTree_, line_, statistics_, BoxPart::space()}, 0));
}

void ValuesInspector::showLine() {
    line_->setSections(lineNotes(selection_));
    findBar_->setVisible(canvas_.hasCells());
}

void ValuesInspector::showStatistics(const StatisticsLoader::Results& results) {
    if (!canvas_.hasCells()) return statistics_->setSections({});
    statistics_->setSections(
        {statisticsNotes(results, [this](const QString& condition) { findBar_->findNext(condition); })});
}

void ValuesInspector::showCell() {
    const std::optional<Coordinate>& current = canvas_.current();
    cell_->setSections({current ? cellNotes(chosenLabel(selection_), *canvas_.tensor(), *current) : NoteSection()});
    // A preview has no lines to follow.
    originTree_->follow(canvas_.isEditable() ? current : std::nullopt);
}

}  // namespace stridescope
