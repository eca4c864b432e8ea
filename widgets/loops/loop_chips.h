#pragma once

#include <vector>

#include "engine/ops/loop.h"
#include "widgets/common/chip_row.h"

namespace stridescope {

/// A chip for each loop of a `for` block, outermost first, with the value of its counter at the chosen step.
class LoopChips : public ChipRow {
    Q_OBJECT

public:
    explicit LoopChips(QWidget* parent = nullptr);

    /// The current chip stays that of its counter.
    void display(const LoopStatement& statement, Index step);
    /// Makes the next chip the current one, and the first after the last.
    void chooseNext();
    /// Requests that the current loop moves in, or out for a negative count.
    void moveCurrent(int places);

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

Q_SIGNALS:
    /// The counters from the outside in. The chips keep that order until the next `display`.
    void reordered(const QStringList& counters);

protected:
    int chipCount() const override { return static_cast<int>(chips_.size()); }
    void paintChip(QPainter& painter, const QRectF& area, int place) const override;
    void moveChip(int from, int to) override;
    void dragBegan() override;
    void dragEnded() override;

private:
    struct Chip {
        QString counter;
        int id = 0;
        Index value = 0;
        bool isParallel = false;
    };

    QStringList counters() const;

    std::vector<Chip> chips_;
    QStringList beforeDrag_;
    /// Whether the keys have been used, so that it matters which chip is the current one.
    bool marksCurrent_ = false;
};

}  // namespace stridescope
