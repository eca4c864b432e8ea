#pragma once

#include <QObject>
#include <exception>

#include "engine/core/failure.h"

/// Work that throws, which it does when memory runs out.
namespace stridescope {

Failure failureOfThrow(const std::exception& thrown);

/// The Result of `work()`, or the failure that it threw. For a Job whose owner must get an answer.
template <typename Work>
std::invoke_result_t<Work> guarded(Work work) {
    try {
        return work();
    } catch (const std::exception& thrown) {
        return Failed(failureOfThrow(thrown));
    }
}

/// Any other Job that throws ends with no answer, and this tells of it.
class JobFailures : public QObject {
    Q_OBJECT

public:
    static JobFailures& instance();

Q_SIGNALS:
    void failed(const QString& message);
};

}  // namespace stridescope
