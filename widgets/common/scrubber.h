#pragma once

#include <QWidget>

#include "engine/core/index.h"

namespace stridescope {

/// A slider over the positions 0 to `last`, which may need all 64 bits.
class Scrubber : public QWidget {
    Q_OBJECT

public:
    explicit Scrubber(QWidget* parent = nullptr);

    Index last() const { return last_; }
    Index position() const { return position_; }
    /// These two clamp the position, and emit no signal.
    void setLast(Index last);
    void setPosition(Index position);
    /// Sets the colour of the track. An invalid one stands for the theme's accent.
    void setColour(const QColor& colour);

    /// Moves as the user would: clamped, with a signal if that changes anything.
    void moveTo(Index position);
    void moveBy(Index distance);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    void moved(stridescope::Index position);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QRectF track() const;
    std::optional<Index> distanceFor(const QKeyEvent& event) const;

    Index last_ = 0;
    Index position_ = 0;
    QColor colour_;
};

}  // namespace stridescope
