#pragma once

#include <QAbstractScrollArea>
#include <QTimer>
#include <unordered_map>

#include "widgets/worksheet/card.h"

namespace stridescope {

/// The lines as a column of cards. Only those in sight are laid out, so its cost does not grow with the worksheet:
/// the scroll bar counts fractions of cards, not pixels. Clicks and the arrow keys move the Selection.
class CardList : public QAbstractScrollArea {
    Q_OBJECT

public:
    /// `lines` outlives it. Call `refresh` when they have changed.
    CardList(const std::vector<Line>& lines, Selection& selection, QWidget* parent = nullptr);

    void refresh();
    /// Marks the line at this position as being computed, and those after it as waiting.
    void setComputing(std::optional<std::size_t> position);
    void setMarks(const LineMarks& marks);

    std::optional<std::size_t> chosenPosition() const { return positionIn(lines_, selection_.lineId()); }
    void choosePosition(Index position);
    void scrollTo(std::size_t position);

    const Card& card(std::size_t position) const;
    /// Returns where a card lies in the viewport, or an empty rectangle if it is out of sight.
    QRect cardRect(std::size_t position) const;
    /// Where a further card would start, if the last one is in sight; else the viewport's bottom.
    int contentBottom() const;
    /// The left edge and the width of every card.
    QRect column() const;

    /// Keeps so many pixels free below the viewport.
    void setFooterHeight(int height);

Q_SIGNALS:
    void editRequested(std::size_t position, int cursor);
    /// A card was dragged. `to` is its position afterwards.
    void moveRequested(std::size_t from, std::size_t to);
    /// Down was pressed on the last card, or the space below it was clicked.
    void steppedPastEnd();
    /// The cards moved on screen.
    void shifted();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    struct Placed {
        std::size_t position = 0;
        QRect area;
    };

    int pitchOf(std::size_t position) const;
    std::vector<Placed> inSight() const;
    std::optional<Placed> placedAt(const QPoint& point) const;
    /// The scroll value at which the cards before `end` just reach the viewport's bottom.
    int scrollValueEndingAt(std::size_t end) const;
    std::optional<Index> distanceFor(const QKeyEvent& key) const;
    void dragTo(int y);

    const std::vector<Line>& lines_;
    Selection& selection_;
    std::optional<std::size_t> computing_;
    LineMarks marks_;
    mutable std::unordered_map<std::size_t, Card> cards_;

    std::optional<std::size_t> pressed_;
    int pressedY_ = 0;
    int draggedY_ = 0;
    /// While a card is dragged: the position before which it would land.
    std::optional<std::size_t> dropBefore_;
    QTimer edgeScroll_;
};

}  // namespace stridescope
