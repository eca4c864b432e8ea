#pragma once

#include <QObject>

#include "engine/threading/plan_editing.h"
#include "widgets/bands/band_scene.h"

namespace stridescope {

/// Turns edits of one of a scene's plans into rewrites of the line that cut it. The plan that is being edited is the
/// *target*. Edits that come faster than the worksheet computes build on each other.
class PlanEditor : public QObject {
    Q_OBJECT

public:
    struct Target {
        QString label;
        BandPlanPtr plan;
        CutCall call;
    };

    using QObject::QObject;

    /// Switches to a scene. It keeps the target if its line still makes one of the plans, and else takes the result's.
    void setScene(BandScenePtr scene);

    /// The plan being edited. Null if no plan of the scene comes from a `bands(...)` call.
    const Target* target() const { return targets_.empty() ? nullptr : &targets_[chosen_]; }
    bool isTarget(const BandPlanPtr& plan) const { return target() != nullptr && target()->plan == plan; }
    bool canEdit(const BandPlanPtr& plan) const;
    void choose(const BandPlanPtr& plan);
    void chooseNext();

    /// The row counts of one image of the target, including edits that are still being computed.
    const BandRows& rows() const { return rows_; }

    // These act on the target's band that the step is in.
    void split();
    void merge();
    void moveBorderBy(Index rows);

    // Rows count through all images.
    void splitAt(Index row);
    void mergeAt(Index border);
    /// Starts to drag the border above this row.
    void grabBorder(Index border);
    void dragBorderTo(Index border);
    void releaseBorder() { drag_.reset(); }
    bool isDragging() const { return drag_.has_value(); }

    void setRows(const QString& text);

Q_SIGNALS:
    void targetChanged();
    /// Requests a new text for a line. `continues` is set for all but the first rewrite of a drag.
    void rewritten(stridescope::LineId line, const QString& text, bool continues);
    /// Reports why the last edit is impossible, or an empty text if it succeeded.
    void explained(const QString& problem);

private:
    /// A band of one image.
    struct Place {
        Index band = 0;
        /// Its first row, counted through all images.
        Index first = 0;
    };
    struct Drag {
        Place place;
        bool hasRewritten = false;
    };

    Place placeOf(Index row) const;
    Place placeOfStep() const { return placeOf(rowToKeep_.value_or(scene_->row())); }
    void apply(Result<BandRows> rows, std::optional<Index> rowToKeep);

    BandScenePtr scene_;
    std::vector<Target> targets_;
    std::size_t chosen_ = 0;
    BandRows rows_;
    std::optional<Drag> drag_;
    /// Where the step goes once the edit is computed, so that the next key acts on the same band.
    std::optional<Index> rowToKeep_;
};

}  // namespace stridescope
