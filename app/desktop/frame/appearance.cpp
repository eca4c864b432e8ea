#include "app/desktop/frame/appearance.h"

#include <QSettings>
#include <array>
#include <cmath>

#include "app/desktop/frame/desktop_colours.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr double kLeastPresentationScale = 1.15;
constexpr double kScaleSteps = 10;
constexpr double kLessonScaleSteps = 4;
constexpr std::array kThemeNames{"system", "light", "dark"};

}  // namespace

Appearance Appearance::remembered() {
    const QString name = QSettings().value("theme").toString();
    const auto found = std::ranges::find_if(kThemeNames, [&](const char* each) { return name == each; });
    return {found == kThemeNames.end() ? ThemeChoice::System : static_cast<ThemeChoice>(found - kThemeNames.begin())};
}

void Appearance::remember() const {
    QSettings().setValue("theme", kThemeNames[static_cast<std::size_t>(choice)]);
}

double Appearance::scaleFor(QSize window, bool hasLesson) const {
    const double room =
        std::min(1.0 * window.width() / kRoomyWindow.width(), 1.0 * window.height() / kRoomyWindow.height());
    if (isPresenting) return std::max(std::floor(room * kScaleSteps) / kScaleSteps, kLeastPresentationScale);
    return hasLesson ? std::max(std::floor(room * kLessonScaleSteps) / kLessonScaleSteps, 1.0) : 1;
}

void Appearance::apply(QSize window, bool hasLesson) const {
    const bool isDark = choice == ThemeChoice::System ? DesktopColours::shared().isDark() : choice == ThemeChoice::Dark;
    setTheme(isDark, scaleFor(window, hasLesson));
}

}  // namespace stridescope
