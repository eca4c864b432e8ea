#pragma once

#include <QWidget>
#include <optional>

namespace stridescope {

/// A row of chips of one width, which the mouse drags into another order. Left and Right choose the current one.
class ChipRow : public QWidget {
public:
    /// The lengths are for the theme's scale 1.
    ChipRow(QSize largestChip, QWidget* parent);

    QRect chipRect(int place) const;
    int current() const { return current_; }

    QSize sizeHint() const override;

protected:
    virtual int chipCount() const = 0;
    virtual void paintChip(QPainter& painter, const QRectF& area, int place) const = 0;
    /// Takes the chip out at one place and puts it in at the other. A drag calls it at each place that it passes.
    virtual void moveChip(int from, int to) = 0;
    virtual void dragBegan() = 0;
    virtual void dragEnded() = 0;

    bool isDragging() const { return drag_.has_value(); }
    std::optional<int> placeAt(const QPoint& point) const;
    /// Both clamp the place to the row.
    void setCurrent(int place);
    void moveCurrentTo(int place);
    void endDrag();
    static void paintFrame(QPainter& painter, const QRectF& area, const QColor& colour, bool isMarked);
    /// Draws the first of the wordings that fits, or else the last, cut short.
    static void drawFitting(QPainter& painter, const QRectF& line, const QColor& ink, const QStringList& wordings);

    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* /*event*/) override { endDrag(); }
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        /// From the chip's left edge to the mouse.
        int grip = 0;
        int x = 0;
    };

    int pitch() const;

    QSize largestChip_;
    int current_ = 0;
    std::optional<Drag> drag_;
};

}  // namespace stridescope
