#pragma once

#include "widgets/cache/cache_runner.h"
#include "widgets/common/cell_widget.h"

namespace stridescope {

/// Base of the Cache tab's panels. It holds the picture, and hovers and picks cells through the Selection.
class CachePanel : public CellWidget {
public:
    CachePanel(Selection& selection, const char* key, const QString& name);

    virtual void setPicture(CachePicturePtr picture);

protected:
    /// What to draw. Null until the first step has been replayed.
    const CachePicturePtr& picture() const { return picture_; }
    /// The model's address under a point.
    virtual std::optional<std::uint64_t> addressAt(const QPointF& point) const = 0;
    /// Outlines the hovered and the picked cell wherever `rectOf` has a place for them.
    void paintLitCells(QPainter& painter, const std::function<std::optional<QRectF>(std::uint64_t)>& rectOf) const;

    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    std::optional<CellRef> cellUnder(const QPointF& point) const;

    CachePicturePtr picture_;
};

}  // namespace stridescope
