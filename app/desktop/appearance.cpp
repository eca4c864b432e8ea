#include "app/desktop/appearance.h"

#include <QApplication>
#include <QPalette>
#include <QSettings>

#include "widgets/common/theme.h"

namespace stridescope {
namespace {

constexpr double kLeastPresentationScale = 1.15;
constexpr double kScaleSteps = 10;
constexpr std::array kThemeNames{"system", "light", "dark"};

/// Qt 6.4 does not say so outright. A palette that sets nothing lets the platform's show through.
bool isSystemDark() {
    QApplication::setPalette(QPalette());
    const QPalette palette = QApplication::palette();
    return palette.color(QPalette::Window).lightness() < palette.color(QPalette::WindowText).lightness();
}

}  // namespace

Appearance Appearance::remembered() {
    const QString name = QSettings().value("theme").toString();
    const auto found = std::ranges::find_if(kThemeNames, [&](const char* each) { return name == each; });
    return {found == kThemeNames.end() ? ThemeChoice::System : static_cast<ThemeChoice>(found - kThemeNames.begin())};
}

void Appearance::remember() const {
    QSettings().setValue("theme", kThemeNames[static_cast<std::size_t>(choice)]);
}

double Appearance::scaleFor(QSize window) const {
    if (!isPresenting) return 1;
    const double room =
        std::min(1.0 * window.width() / kRoomyWindow.width(), 1.0 * window.height() / kRoomyWindow.height());
    return std::max(std::floor(room * kScaleSteps) / kScaleSteps, kLeastPresentationScale);
}

void Appearance::apply(QSize window) const {
    const bool isDark = choice == ThemeChoice::System ? isSystemDark() : choice == ThemeChoice::Dark;
    setTheme(isDark, scaleFor(window));
}

}  // namespace stridescope
