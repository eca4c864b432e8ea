#pragma once

#include "widgets/bands/band_scene.h"
#include "widgets/common/cell_widget.h"

namespace stridescope {

/// Magnifies the cache lines of a `for` block's target around the cell that the step writes. Each cell has the number
/// of the block that writes it last, and shared lines are framed.
class CacheLineStrip : public CellWidget {
public:
    explicit CacheLineStrip(Selection& selection);

    void setScene(BandScenePtr scene, std::shared_ptr<const std::vector<Index>> sharedLines);
    /// The accessible description lists the lines in sight.
    void followStep();
    /// The position of the last write to an address. Empty also if lookups make that too long to find.
    std::optional<Index> lastWriteTo(Index address) const;
    Index cellsPerLine() const;
    /// The cache line that the step writes to.
    Index currentLine() const { return currentAddress() / cellsPerLine(); }

    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    const Participant& target() const { return *scene_->run().trace().written(); }
    Index currentAddress() const;
    Index linesInSight() const;
    Index firstInSight() const;
    Index endInSight() const;
    QRectF cellRect(Index address) const;
    QString nameOfLine(Index line) const;

    BandScenePtr scene_;
    std::shared_ptr<const std::vector<Index>> sharedLines_;
};

}  // namespace stridescope
