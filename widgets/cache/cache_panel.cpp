#include "widgets/cache/cache_panel.h"

#include <QMouseEvent>

#include "widgets/cache/cache_notes.h"
#include "widgets/common/cell_painting.h"

namespace stridescope {

CachePanel::CachePanel(Selection& selection, const char* key, const QString& name) : selection_(selection) {
    setObjectName(key);
    setAccessibleName(name);
    setMouseTracking(true);
    connect(&selection, &Selection::hoverChanged, this, qOverload<>(&QWidget::update));
    connect(&selection, &Selection::pickChanged, this, qOverload<>(&QWidget::update));
}

void CachePanel::setPicture(CachePicturePtr picture) {
    picture_ = std::move(picture);
    update();
}

void CachePanel::paintLitCells(QPainter& painter,
                               const std::function<std::optional<QRectF>(std::uint64_t)>& rectOf) const {
    for (const auto& [cell, paint] :
         {std::pair(selection_.picked(), &paintPickOutline), std::pair(selection_.hovered(), &paintHoverOutline)}) {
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
    selection_.hover(cellUnder(event->position()));
}

void CachePanel::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<CellRef> cell = cellUnder(event->position())) selection_.pick(cell);
}

void CachePanel::leaveEvent(QEvent* /*event*/) {
    selection_.hover(std::nullopt);
}

}  // namespace stridescope
