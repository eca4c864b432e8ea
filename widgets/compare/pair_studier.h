#pragma once

#include "widgets/compare/pair_study.h"

namespace stridescope {

/// Studies the chosen pair in the background: as it is and, on request, with one of its explanations applied. That
/// happens unasked if only then can the pictures show which cells are wrong.
class PairStudier : public QObject {
    Q_OBJECT

public:
    /// The last pair's pictures stay until the first of this one arrive.
    void start(PairRequest request);
    /// Ends the work and drops its report, but keeps its pictures.
    void pause();
    void stop();
    /// Applies one of the explanations in the pair's report, or none.
    void apply(std::optional<std::size_t> explanation);

    const PairStudy& plain() const { return plain_; }
    /// The study that the pictures and figures show.
    const PairStudy& shown() const { return explained_ ? *explained_ : plain_; }
    bool appliesExplanation() const { return request_.applied.has_value(); }

Q_SIGNALS:
    /// `bringsReport` is set when the study that is shown gets its report.
    void changed(bool bringsReport);

private:
    void takePlain(PairStudy study);

    PairRequest request_;
    PairStudy plain_;
    std::optional<PairStudy> explained_;
    Job studying_;
    Job explaining_;
};

}  // namespace stridescope
