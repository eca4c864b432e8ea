#pragma once

#include <QWidget>

#include "widgets/cache/cache_study.h"

namespace stridescope {

/// A part of the Cache view that draws the picture, and whose cells are hovered and picked through the Selection.
class CachePanel : public QWidget {
public:
    CachePanel(Selection& selection, const char* key, const QString& name);

    virtual void setPicture(CachePicturePtr picture);

protected:
    /// Null until the first moment has been replayed.
    const CachePicturePtr& picture() const { return picture_; }
    /// The model's address under a point.
    virtual std::optional<std::uint64_t> addressAt(const QPointF& point) const = 0;
    /// Outlines the hovered and the picked cell wherever `rectOf` has a place for them.
    void paintLitCells(QPainter& painter, const std::function<std::optional<QRectF>(std::uint64_t)>& rectOf) const;

    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    std::optional<CellRef> cellUnder(const QPointF& point) const;

    Selection& selection_;
    CachePicturePtr picture_;
};

}  // namespace stridescope
