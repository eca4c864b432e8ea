#include "app/desktop/frame/desktop_colours.h"

#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/common/theme.h"

namespace stridescope::testing {

class DesktopColoursTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theThemeFollowsTheDesktopUntilOneIsChosen() {
        WindowDriver driver({"x = ones(2, 3)"});
        DesktopColours::shared().setPrefersDark(true);
        QTRY_VERIFY(theme().isDark);
        DesktopColours::shared().setPrefersDark(false);
        QTRY_VERIFY(!theme().isDark);

        driver.trigger("Light");
        DesktopColours::shared().setPrefersDark(true);
        driver.settle();
        const bool hasFollowed = theme().isDark;
        DesktopColours::shared().setPrefersDark(false);
        Appearance().remember();
        QVERIFY(!hasFollowed);
    }
};

STRIDESCOPE_SUITE(DesktopColoursTest);

}  // namespace stridescope::testing

#include "desktop_colours_test.moc"
