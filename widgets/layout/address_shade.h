#pragma once

#include "widgets/common/cell_painting.h"

/// Cells that show where they lie in their storage.
namespace stridescope {

/// A cell this high, at scale 1, has room for its address as well.
inline constexpr int kAddressedCellHeight = 29;

/// A cell's colour grows with its address, so that a grid shows at a glance how it lies in its storage.
QColor addressShade(const Tensor& tensor, Index address);

/// The same, but a copy's cells keep the colours that they had in its operand.
QColor inheritedShade(const Tensor& tensor, Index address, bool isCopy);

/// With "@21" in its corner, if there is room.
void paintAddressedCell(QPainter& painter, const QRectF& area, const Cell& cell, Index address, const CellStyle& style);

/// The narrowest cell that has room for the tensor's values and for its addresses.
double addressedCellWidthFor(const Tensor& tensor);

}  // namespace stridescope
