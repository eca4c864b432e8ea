#pragma once

#include <QMenu>

#include "widgets/values/colour_choice.h"
#include "widgets/values/statistics_loader.h"

class QActionGroup;

namespace stridescope {

class ColourLegend;
class TensorCanvas;

/// Colours a canvas and its legend as the user chooses in a menu. Percentiles and the ranges of facets are read in the
/// background, and only once they are wanted.
class CanvasColours : public QObject {
    Q_OBJECT

public:
    /// `statistics` must follow the canvas's tensor.
    CanvasColours(TensorCanvas& canvas, ColourLegend& legend, const StatisticsLoader& statistics, QWidget* parent);

    QMenu& menu() const { return *menu_; }
    const ColourChoice& choice() const { return choice_; }
    void choose(const ColourChoice& choice);
    /// Sets the range by hand. Without one it goes back to all values.
    void chooseRange(const std::optional<ValueRange>& range);
    /// Starts over, for another tensor or for values that have just been stored.
    void reload();

Q_SIGNALS:
    /// The canvas has new scales.
    void changed();
    /// The user asked for three channels as a picture, or for them side by side.
    void slicingChosen(const stridescope::Slicing& slicing);

private:
    void fillMenu();
    std::optional<Slicing> otherWayOfShowingChannels() const;
    void followSlicing();
    void readSpreads();
    Spread asShown(Spread spread) const;
    void apply();
    void showLegend();
    std::vector<ValueMark> marksToExplain(const ColourScale& scale) const;
    bool isRgb() const;
    bool wantsFacetScales() const { return choice_.isPerFacet && !choice_.range; }

    TensorCanvas& canvas_;
    ColourLegend& legend_;
    const StatisticsLoader& statistics_;
    QMenu* menu_;
    QActionGroup* maps_ = nullptr;
    QList<QAction*> switches_;
    QAction* asPicture_ = nullptr;

    ColourChoice choice_;
    /// That of the whole tensor: of a few cells, until `isSpreadRead_`.
    Spread spread_;
    bool isSpreadRead_ = false;
    std::vector<Spread> facetSpreads_;
    /// The slicing whose facets were last asked for.
    Slicing sliced_;
    Job readingWhole_;
    Job readingFacets_;
};

}  // namespace stridescope
