#pragma once

#include <QWidget>

#include "widgets/steps/moment.h"

namespace stridescope {

/// The odometer of the followed participant: a card for each kept axis, the most significant on the left.
class CursorCards : public QWidget {
public:
    explicit CursorCards(QWidget* parent = nullptr);

    /// The accessible description says what the cards show.
    void display(const Moment& moment);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Card {
        /// "inner", "outer", "folded", or empty.
        QString role;
        /// Of the walked shape.
        int axis = 0;
        AxisTag tag;
        CursorAxis counter;
        /// The position on the axis, or the value of a `for` block's counter.
        Index value = 0;
    };

    /// `isNamed`: whether the card has room to say what its numbers are.
    static void paintCard(QPainter& painter, const QRectF& area, const Card& card, bool isNamed);

    std::vector<Card> cards_;
};

}  // namespace stridescope
