#pragma once

#include <QObject>

#include "engine/pictures/picture.h"
#include "engine/statistics/histogram.h"
#include "widgets/common/job.h"

namespace stridescope {

/// Computes a tensor's statistics and then its histogram, in the background.
class StatisticsLoader : public QObject {
    Q_OBJECT

public:
    struct Results {
        std::optional<Statistics> statistics;
        Histogram histogram;
        /// The range of the finite cells, or of a large sample if there are no statistics.
        std::optional<ValueRange> range;
        /// Why the statistics or the histogram are missing.
        QString problem;
    };

    /// Starts on a tensor, or stops if it is null. Only stored values are read, so call it again once they are stored.
    void start(const Tensor* tensor, BinScale scale);
    /// Computes the histogram again on another scale. The old results stay until the new ones arrive.
    void rebin(BinScale scale);
    const Results& results() const { return results_; }

Q_SIGNALS:
    void changed();

private:
    std::optional<Tensor> tensor_;
    Results results_;
    Job job_{Job::Priority::Background};
};

/// Shrinks each broadcast axis to extent 1, so that no cell repeats.
Tensor collapseBroadcastAxes(Tensor tensor);

/// Why the cells cannot be read in bulk. Empty if they can.
QString whyUnreadable(const Tensor& tensor);

}  // namespace stridescope
