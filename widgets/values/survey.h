#pragma once

#include <QObject>

#include "engine/pictures/picture.h"
#include "engine/statistics/histogram.h"
#include "widgets/common/job.h"

namespace stridescope {

/// What can be told of a tensor as a whole, found in the background: first its statistics, then its histogram.
class Survey : public QObject {
    Q_OBJECT

public:
    struct Findings {
        std::optional<Statistics> statistics;
        Histogram histogram;
        /// Of the finite cells; without statistics, of a large sample.
        std::optional<ValueRange> range;
        /// Why there are no statistics, or no bins.
        QString obstacle;
    };

    /// Null stops it. It computes no tensor, so start it again once the values are stored.
    void start(const Tensor* tensor, BinScale scale);
    /// For the same tensor. The findings stay until new ones come.
    void rebin(BinScale scale);
    const Findings& findings() const { return findings_; }

Q_SIGNALS:
    void changed();

private:
    std::optional<Tensor> tensor_;
    Findings findings_;
    Job job_{Job::Priority::Background};
};

/// The tensor with an extent of 1 on each stretched axis, which has every distinct cell once.
Tensor withoutRepeats(Tensor tensor);

/// Why the cells cannot be read in bulk. Empty if they can.
QString obstacleToReading(const Tensor& tensor);

}  // namespace stridescope
