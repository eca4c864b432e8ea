#include "tests/support/suite.h"

#include <QFileInfo>
#include <QTest>
#include <map>

#include "engine/execution/executor.h"

namespace stridescope::testing {
namespace {

std::map<QString, SuiteFactory>& suites() {
    static std::map<QString, SuiteFactory> all;
    return all;
}

}  // namespace

bool registerSuite(const char* sourceFile, SuiteFactory factory) {
    const QString name = QFileInfo(QString::fromUtf8(sourceFile)).baseName();
    if (!suites().emplace(name, std::move(factory)).second) qFatal("Two suites are called %s", qPrintable(name));
    return true;
}

int runSuites(QStringList arguments) {
    const QString wanted = arguments.size() > 1 ? arguments.takeAt(1) : QString();
    if (!wanted.isEmpty() && !suites().contains(wanted)) {
        qCritical("There is no suite called %s", qPrintable(wanted));
        return 2;
    }
    // That suite stands for a program that only uses the library.
    if (wanted != "public_api_test") configureProcessThreads();
    int failures = 0;
    for (const auto& [name, factory] : suites()) {
        if (wanted.isEmpty() || name == wanted) failures += QTest::qExec(factory().get(), arguments);
    }
    return failures == 0 ? 0 : 1;
}

}  // namespace stridescope::testing
