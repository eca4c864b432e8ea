#pragma once

#include <QWidget>

#include "widgets/cache/cache_runner.h"

class QCPGraph;
class QCPItemStraightLine;
class QLabel;

namespace stridescope {

class Plot;

/// Plots the cumulative misses of both orders by step, under their totals and measured times.
class MissChart : public QWidget {
    Q_OBJECT

public:
    explicit MissChart(QWidget* parent = nullptr);

    void display(const CacheRunner& runner);
    void markPosition(Index position);

Q_SIGNALS:
    /// Emitted when the user clicks or drags in the plot.
    void positionChosen(stridescope::Index position);

private:
    struct Card {
        QLabel* swatch = nullptr;
        QLabel* misses = nullptr;
        QLabel* time = nullptr;
        QCPGraph* curve = nullptr;
    };

    void applyColours();

    Plot* plot_;
    QCPItemStraightLine* marker_;
    std::array<Card, 2> cards_;
};

}  // namespace stridescope
