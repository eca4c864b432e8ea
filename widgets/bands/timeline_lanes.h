#pragma once

#include "engine/threading/timeline.h"
#include "widgets/bands/band_scene.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

/// Lays out and draws the bars of a TimelinePlot, one for each task: a band, or a chunk of a dense run. Drawing a lane
/// takes one search for each bar or pixel, whichever are fewer.
class TimelineLanes : public QCPLayerable {
public:
    /// One timeline, measured or predicted.
    struct Block {
        bool isMeasured = false;
        Timeline timeline;
        Balance balance;
        /// Each lane's tasks in order of time, and its thread. If several threads have no task, they share the last
        /// lane, which has no entry in `threads`.
        std::vector<std::vector<int>> lanes;
        std::vector<int> threads;

        int laneCount() const { return static_cast<int>(lanes.size()); }
        int laneOf(int thread) const {
            return static_cast<int>(std::ranges::lower_bound(threads, thread) - threads.begin());
        }
    };
    struct Hit {
        const Block* block = nullptr;
        int task = 0;
        Index position = 0;
    };

    explicit TimelineLanes(QCustomPlot* plot) : QCPLayerable(plot) {}

    void reset(BandScenePtr scene);
    void add(Block added);
    QRectF barRect(std::size_t block, int task) const;
    std::optional<Hit> hitAt(const QPointF& point) const;
    /// Draws the clock across both timelines, and marks the step's task and the hovered cell.
    void drawMoments(QPainter& painter) const;

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override;

private:
    double xOf(Index time) const;
    std::vector<int>::const_iterator firstEndingAfter(const Block& block, int number, double x) const;
    /// The area of a block's lanes, below its heading. Past a few threads it stops growing, and the lanes get thinner.
    QRectF blockRect(std::size_t block) const;
    QRectF laneRect(std::size_t block, int number) const;
    void drawHeading(QPainter& painter, std::size_t k) const;
    void drawLane(QPainter& painter, std::size_t k, int number) const;
    void drawBar(QPainter& painter, const QRectF& bar, int task, bool isMeasured) const;
    void drawClock(QPainter& painter) const;

    BandScenePtr scene_;
    std::vector<Block> blocks_;
};

}  // namespace stridescope
