#include "widgets/layout/shaded_storage.h"

#include "engine/stepping/narration.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/layout/address_shade.h"

namespace stridescope {

ShadedStorage::ShadedStorage(Selection& selection, QWidget* parent) : QWidget(parent), selection_(selection) {
    setLayout(makeColumn({title_, strip_}, 0));
}

void ShadedStorage::display(const Operand& operand, bool isCopy) {
    const Tensor& tensor = operand.tensor;
    const std::string owner = selection_.evaluation()->ownerOf(tensor.storageId());
    const QString label = qText(indexableLabel(operand.label));
    QString title = isCopy ? tr("New storage of %1").arg(label) : tr("Storage of %1").arg(label);
    if (!owner.empty() && owner != operand.label) title += tr(" (shared with %1)").arg(qText(owner));
    if (tensor.plan()) title += tr(", its bands by flat index");
    title_->setWordings({{{title + " · " + qText(bytesText(tensor.node->bytes())), theme().muted}}});
    strip_->setTensor(&tensor);
    strip_->setStyler([tensor, isCopy](Index address) {
        if (tensor.layout.coordinatesAt(address).empty()) return CellStyle{{}, theme().faint};
        return CellStyle{inheritedShade(tensor, address, isCopy)};
    });
}

}  // namespace stridescope
