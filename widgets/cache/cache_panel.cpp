#include "widgets/cache/cache_panel.h"

#include <QMouseEvent>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/cell_painting.h"

namespace stridescope {

CachePanel::CachePanel(Selection& selection, const char* key, const QString& name) : CellWidget(selection, name) {
    setObjectName(key);
}

void CachePanel::setPicture(CachePicturePtr picture) {
    picture_ = std::move(picture);
    update();
}

void CachePanel::paintLitCells(QPainter& painter,
                               const std::function<std::optional<QRectF>(std::uint64_t)>& rectOf) const {
    for (const auto& [cell, paint] :
         {std::pair(selection().picked(), &paintPickOutline), std::pair(selection().hovered(), &paintHoverOutline)}) {
        for (const std::uint64_t address : addressesOf(*picture_->order, cell)) {
            if (const std::optional<QRectF> area = rectOf(address)) paint(painter, *area);
        }
    }
}

std::optional<CellRef> CachePanel::cellUnder(const QPointF& point) const {
    const std::optional<std::uint64_t> address = picture_ ? addressAt(point) : std::nullopt;
    return address ? std::optional(cellAt(*picture_->order, *address)) : std::nullopt;
}

void CachePanel::mouseMoveEvent(QMouseEvent* event) {
    selection().hover(cellUnder(event->position()));
}

void CachePanel::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<CellRef> cell = cellUnder(event->position())) selection().pick(cell);
}

}  // namespace stridescope
