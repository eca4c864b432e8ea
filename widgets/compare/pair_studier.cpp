#include "widgets/compare/pair_studier.h"

namespace stridescope {

void PairStudier::pause() {
    studying_.cancel();
    explaining_.cancel();
    request_ = {};
    if (explained_) plain_ = *std::exchange(explained_, std::nullopt);
    plain_.report.reset();
    plain_.failure.reset();
}

void PairStudier::start(PairRequest request) {
    pause();
    request_ = std::move(request);
    studying_.startReporting<PairStudy>(std::bind_front(studyPair, request_),
                                        [this](PairStudy study) { takePlain(std::move(study)); });
}

void PairStudier::stop() {
    pause();
    plain_ = {};
    Q_EMIT changed(false);
}

void PairStudier::takePlain(PairStudy study) {
    const bool bringsReport = study.report && !plain_.report;
    plain_ = std::move(study);
    if (bringsReport && !plain_.report->explanations.empty() &&
        (plain_.report->explanations.front().wrongCells > 0 || !plain_.report->comparison))
        apply(0);
    if (!explained_) Q_EMIT changed(bringsReport);
}

void PairStudier::apply(std::optional<std::size_t> explanation) {
    explaining_.cancel();
    request_.applied.reset();
    if (!explanation || !plain_.report || *explanation >= plain_.report->explanations.size()) {
        explained_.reset();
        Q_EMIT changed(plain_.report.has_value());
        return;
    }
    request_.applied = plain_.report->explanations[*explanation];
    explaining_.startReporting<PairStudy>(std::bind_front(studyPair, request_), [this](PairStudy study) {
        const bool bringsReport = study.report && !(explained_ && explained_->report);
        explained_ = std::move(study);
        Q_EMIT changed(bringsReport);
    });
}

}  // namespace stridescope
