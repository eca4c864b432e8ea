#include "widgets/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>
#include <QStyle>
#include <QWidget>
#include <array>

namespace stridescope {
namespace {

class ThemeNotifier : public QObject {
    Q_OBJECT

Q_SIGNALS:
    void changed();
};

ThemeNotifier& themeNotifier() {
    static ThemeNotifier notifier;
    return notifier;
}

QFont sizedFont(QFont font, int pixels, bool isBold = false) {
    font.setPixelSize(pixels);
    font.setBold(isBold);
    return font;
}

Theme makeTheme(bool isDark, double scale) {
    const auto pick = [isDark](QRgb light, QRgb dark) { return QColor(isDark ? dark : light); };
    Theme made{isDark, scale};
    made.paper = pick(0xffffff, 0x1b1f27);
    made.panel = pick(0xfafbfc, 0x161a21);
    made.shade = pick(0xf2f3f5, 0x242933);
    made.ink = pick(0x1c2330, 0xe6e9ef);
    made.muted = pick(0x626d84, 0x9ba6ba);
    made.faint = pick(0x9aa3b3, 0x6b7588);
    made.grid = pick(0xd5d9e0, 0x3a4150);
    made.accent = pick(0x0072b2, 0x56b4e9);
    made.read = pick(0xe69f00, 0xe69f00);
    made.write = pick(0xcc79a7, 0xdb8cb8);
    made.failure = pick(0xb9221a, 0xff8a7d);
    made.success = pick(0x00875f, 0x35c79a);

    const QFont plain = QFontDatabase::systemFont(QFontDatabase::GeneralFont);
    QFont fixed(QStringLiteral("DejaVu Sans Mono"));
    fixed.setStyleHint(QFont::Monospace);
    made.text = sizedFont(plain, made.px(13));
    made.caption = sizedFont(plain, made.px(11));
    made.title = sizedFont(plain, made.px(12), true);
    made.mono = sizedFont(fixed, made.px(13));
    made.monoCaption = sizedFont(fixed, made.px(11));
    made.monoLarge = sizedFont(fixed, made.px(17));
    return made;
}

Theme& currentTheme() {
    static Theme current = makeTheme(false, 1);
    return current;
}

QPalette paletteOf(const Theme& look) {
    QPalette palette(look.paper, look.paper);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, look.ink);
        palette.setColor(QPalette::Disabled, role, look.faint);
    }
    palette.setColor(QPalette::Base, look.paper);
    palette.setColor(QPalette::AlternateBase, look.panel);
    palette.setColor(QPalette::ToolTipBase, look.paper);
    palette.setColor(QPalette::PlaceholderText, look.faint);
    palette.setColor(QPalette::Mid, look.grid);
    palette.setColor(QPalette::Link, look.accent);
    palette.setColor(QPalette::Highlight, look.accent);
    palette.setColor(QPalette::HighlightedText, look.paper);
    return palette;
}

/// The style sheet names colours as @ink, and lengths that follow the scale as 12@.
QString styleSheetOf(const Theme& look) {
    QFile file(QStringLiteral(":/style.qss"));
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<const char*, QColor>> colours{
        {"@paper", look.paper},
        {"@panel", look.panel},
        {"@shade", look.shade},
        {"@ink", look.ink},
        {"@muted", look.muted},
        {"@faint", look.faint},
        {"@grid", look.grid},
        {"@accent", look.accent},
        {"@failure", look.failure},
        {"@field", look.isDark ? look.grid.darker(125) : look.paper},
        {"@chosen", look.tint(look.accent, 0.12)}};
    for (const auto& [name, colour] : colours) sheet.replace(QLatin1String(name), colour.name());
    constexpr int kLongestLength = 32;
    for (int length = kLongestLength; length > 0; --length) {
        sheet.replace(QStringLiteral("%1@").arg(length), QStringLiteral("%1px").arg(look.px(length)));
    }
    return sheet;
}

}  // namespace

QColor Theme::axis(int axisId) const {
    static constexpr std::array<QRgb, 8> kLight{0x0072b2, 0xd55e00, 0x009169, 0xb4508a,
                                                0x946f00, 0x6a51c9, 0x0e8798, 0x6b5b4b};
    static constexpr std::array<QRgb, 8> kDark{0x56b4e9, 0xff8c42, 0x35c79a, 0xe79ac6,
                                               0xe3cf4a, 0xab9bff, 0x5ad4e3, 0xc4b09a};
    return (isDark ? kDark : kLight)[static_cast<std::size_t>(axisId) % kLight.size()];
}

QColor Theme::band(Index leaf) const {
    const std::array colours{axis(0), read, axis(2), write, axis(5), axis(1)};
    return colours[static_cast<std::size_t>(leaf) % colours.size()];
}

QColor Theme::tint(const QColor& colour, double strength) const {
    const auto blend = [strength](int from, int to) { return qRound(from + (to - from) * strength); };
    return {blend(paper.red(), colour.red()), blend(paper.green(), colour.green()), blend(paper.blue(), colour.blue())};
}

const Theme& theme() {
    return currentTheme();
}

void setTheme(bool isDark, double scale) {
    currentTheme() = makeTheme(isDark, scale);
    // Fusion is the one style that takes every colour from the palette.
    if (qApp->styleSheet().isEmpty()) QApplication::setStyle(QStringLiteral("Fusion"));
    // Qt 6.4 replaces one sheet with another by walking a cache that may still hold deleted widgets.
    qApp->setStyleSheet({});
    QApplication::setPalette(paletteOf(theme()));
    QApplication::setFont(theme().text);
    qApp->setStyleSheet(styleSheetOf(theme()));
    Q_EMIT themeNotifier().changed();
    for (QWidget* widget : QApplication::allWidgets()) {
        widget->updateGeometry();
        widget->update();
    }
}

void followTheme(QObject* owner, const std::function<void()>& apply) {
    QObject::connect(&themeNotifier(), &ThemeNotifier::changed, owner, apply);
    apply();
}

}  // namespace stridescope

#include "theme.moc"
