#include <QApplication>
#include <QTemporaryDir>

#include "tests/support/suite.h"
#include "widgets/common/theme.h"

int main(int argc, char** argv) {
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    // The tests neither read nor change what the user's own program remembers.
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}) {
        qputenv(variable, home.path().toLocal8Bit());
    }
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("stridescope");
    stridescope::setTheme(false);
    return stridescope::testing::runSuites(QApplication::arguments());
}
