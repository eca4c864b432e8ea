#pragma once

#include "widgets/common/cell_painting.h"

/// Paints cells so that they show where they lie in their storage.
namespace stridescope {

/// The least height of a cell, at scale 1, that has room for its address.
inline constexpr int kAddressedCellHeight = 29;

/// A colour that deepens with the address, so that a grid shows its memory order at a glance.
QColor addressShade(const Tensor& tensor, Index address);

/// Like `addressShade`, but each cell of a copy keeps the colour of the cell that it was copied from.
QColor inheritedShade(const Tensor& tensor, Index address, bool isCopy);

/// Paints a cell, with its address ("@21") in a corner if there is room.
void paintAddressedCell(QPainter& painter, const QRectF& area, const Cell& cell, Index address, const CellStyle& style);

/// The narrowest cell that has room for the tensor's values and for its addresses.
double addressedCellWidthFor(const Tensor& tensor);

}  // namespace stridescope
