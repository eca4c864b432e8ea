#pragma once

#include <QObject>
#include <exception>

#include "engine/core/failure.h"

/// Work that throws, which it does when memory runs out.
namespace stridescope {

Failure failureOfThrow(const std::exception& thrown);

/// The Result of `work()`, or the failure that it threw.
template <typename Work>
std::invoke_result_t<Work> guarded(Work work) {
    try {
        return work();
    } catch (const std::exception& thrown) {
        return Failed(failureOfThrow(thrown));
    }
}

/// A Job that throws, and whose answer is no Result, ends with none. This tells of it.
class JobFailures : public QObject {
    Q_OBJECT

public:
    static JobFailures& instance();

Q_SIGNALS:
    void failed(const QString& message);
};

}  // namespace stridescope
