#pragma once

#include <QScopeGuard>
#include <QTest>

#include "engine/kernels/targets.h"

namespace stridescope::testing {

/// Calls `check()` once with each instruction set of this CPU forced. Stops at the first that fails, and names it.
template <typename Check>
void forEachTarget(const Check& check) {
    const auto restore = qScopeGuard([] { kernels::forceTarget({}); });
    for (const std::string& target : kernels::availableTargets()) {
        kernels::forceTarget(target);
        check();
        if (QTest::currentTestFailed()) {
            qWarning("on the target %s", target.c_str());
            return;
        }
    }
}

}  // namespace stridescope::testing
