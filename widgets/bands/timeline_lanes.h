#pragma once

#include "engine/threading/timeline.h"
#include "widgets/bands/band_scene.h"
#include "widgets/common/plot.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

/// Lays out and draws the bars of a TimelinePlot. A lane takes one search for each bar or pixel, whichever
/// are fewer.
class TimelineLanes : public QCPLayerable {
public:
    struct Block {
        bool isMeasured = false;
        Timeline timeline;
        /// The length of its unit of time, and how many times longer than the axis says it is drawn.
        double unitNs = 1;
        double stretch = 1;
        Balance balance;
        /// For each lane, its bands in the order of time, and its thread. If more than one thread has no band, those
        /// share the last lane, which then has no thread.
        std::vector<std::vector<int>> lanes;
        std::vector<int> threads;

        int laneCount() const { return static_cast<int>(lanes.size()); }
        int laneOf(int thread) const {
            return static_cast<int>(std::ranges::lower_bound(threads, thread) - threads.begin());
        }

        double onAxis(double time) const { return time * unitNs * stretch; }
        QString timeText(Index time) const { return qText(durationText(static_cast<double>(time) * unitNs)); }
    };
    struct Hit {
        const Block* block = nullptr;
        int band = 0;
        Index position = 0;
    };

    explicit TimelineLanes(QCustomPlot* plot) : QCPLayerable(plot) {}

    void reset(BandScenePtr scene);
    void add(Block added);
    double momentOf(std::size_t block, Index position) const;
    QRectF barRect(std::size_t block, int band) const;
    std::optional<Hit> hitAt(const QPointF& point) const;
    void drawMoments(QPainter& painter) const;

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override;

private:
    double xOf(const Block& block, Index time) const;
    std::vector<int>::const_iterator firstEndingAfter(const Block& block, int number, double x) const;
    /// Under its heading. Past a few threads a block grows no more, and its lanes get thinner.
    QRectF blockRect(std::size_t block) const;
    QRectF laneRect(std::size_t block, int number) const;
    void drawHeading(QPainter& painter, std::size_t k) const;
    void drawLane(QPainter& painter, std::size_t k, int number) const;
    void drawBar(QPainter& painter, const QRectF& bar, int band, bool isMeasured) const;
    void drawMoment(QPainter& painter, Index position, const QPen& pen) const;

    BandScenePtr scene_;
    std::vector<Block> blocks_;
};

}  // namespace stridescope
