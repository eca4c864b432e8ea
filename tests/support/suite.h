#pragma once

#include <QObject>
#include <functional>
#include <memory>

namespace stridescope::testing {

using SuiteFactory = std::function<std::unique_ptr<QObject>()>;

/// Lists a Qt Test class under the stem of its file, which is also its name in CTest.
bool registerSuite(const char* sourceFile, SuiteFactory factory);

/// `program [SUITE [Qt Test arguments]]` runs that suite, or all of them. Returns the exit status.
int runSuites(QStringList arguments);

}  // namespace stridescope::testing

#define STRIDESCOPE_SUITE(Class)                    \
    [[maybe_unused]] const bool registered##Class = \
        ::stridescope::testing::registerSuite(__FILE__, [] { return std::make_unique<Class>(); })
