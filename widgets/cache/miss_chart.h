#pragma once

#include <QWidget>

#include "widgets/cache/cache_study.h"

class QCPGraph;
class QCPItemStraightLine;
class QLabel;

namespace stridescope {

class Plot;

/// The misses of both orders by step, under their totals and their measured times.
class MissChart : public QWidget {
    Q_OBJECT

public:
    explicit MissChart(QWidget* parent = nullptr);

    void display(const CacheStudy& study);
    void markPosition(Index position);

Q_SIGNALS:
    /// The user pressed or dragged there.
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
