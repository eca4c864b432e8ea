#include "widgets/layout/address_shade.h"

#include <QPainter>

#include "engine/stepping/narration.h"
#include "widgets/common/facet_grid.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/spans.h"
#include "widgets/common/theme.h"

namespace stridescope {

QColor addressShade(const Tensor& tensor, Index address) {
    if (address < 0 || address >= tensor.storageCount()) return {};
    const double along =
        static_cast<double>(address) / static_cast<double>(std::max<Index>(tensor.storageCount() - 1, 1));
    return theme().tint(theme().read, 0.04 + (theme().isDark ? 0.4 : 0.6) * along);
}

QColor inheritedShade(const Tensor& tensor, Index address, bool isCopy) {
    if (!isCopy || address < 0 || address >= tensor.storageCount()) return addressShade(tensor, address);
    const Node& copy = *tensor.node;
    return addressShade(copy.operands().front(), copy.nest().reads.front().addressOf(copy.coordinateAt(address)));
}

double addressedCellWidthFor(const Tensor& tensor) {
    constexpr int kMaxDigits = 9;
    const auto digits = std::min<qsizetype>(QString::number(tensor.storageCount()).size(), kMaxDigits);
    return std::max<double>(FacetGrid::cellWidthFor(tensor), theme().px(15 + 6.0 * std::max<qsizetype>(digits, 3)));
}

void paintAddressedCell(QPainter& painter, const QRectF& area, const Cell& cell, Index address,
                        const CellStyle& style) {
    const Theme& look = theme();
    QFont font = look.caption;
    font.setPixelSize(look.px(9));
    const QString text = u'@' + qText(signedText(address));
    if (area.height() < look.px(kAddressedCellHeight) || widthOf({{text}}, font) > area.width() - 4)
        return paintCell(painter, area, cell, style);
    if (cell.value) {
        painter.fillRect(area, style.fill.isValid() ? style.fill : look.paper);
        painter.setPen(look.grid);
        painter.drawRect(area);
        paintNumber(painter, area.adjusted(0, 0, 0, -look.px(8)), *cell.value,
                    style.ink.isValid() ? style.ink : look.ink, style.isBold);
    } else {
        paintCell(painter, area, cell, style);
    }
    painter.setFont(font);
    painter.setPen(cell.code == AccessCode::Outside ? look.failure : look.tint(look.ink, 0.75));
    painter.drawText(area.adjusted(0, 0, -look.px(2), -1), Qt::AlignRight | Qt::AlignBottom, text);
}

}  // namespace stridescope
