#include "app/desktop/frame/desktop_colours.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QPalette>
#include <QWidget>

namespace stridescope {
namespace {

constexpr const char* kPortal = "org.freedesktop.portal.Desktop";
constexpr const char* kPortalPath = "/org/freedesktop/portal/desktop";
constexpr const char* kPortalSettings = "org.freedesktop.portal.Settings";
constexpr const char* kAppearanceGroup = "org.freedesktop.appearance";
constexpr const char* kSchemeKey = "color-scheme";
constexpr uint kPrefersDark = 1;

}  // namespace

DesktopColours& DesktopColours::shared() {
    static auto* const colours = new DesktopColours;
    return *colours;
}

void DesktopColours::followPortal() {
    // The slot is connected by the names of its types.
    qRegisterMetaType<QDBusVariant>();
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect(kPortal, kPortalPath, kPortalSettings, "SettingChanged", this,
                SLOT(takeSetting(QString, QString, QDBusVariant)));
    QDBusMessage question = QDBusMessage::createMethodCall(kPortal, kPortalPath, kPortalSettings, "Read");
    question << QString(kAppearanceGroup) << QString(kSchemeKey);
    // A portal that has to be started must not hold up the window.
    connect(new QDBusPendingCallWatcher(bus.asyncCall(question), this), &QDBusPendingCallWatcher::finished, this,
            [this](const QDBusPendingCallWatcher* call) {
                // `Read` wraps the value twice.
                const QDBusPendingReply<QDBusVariant> reply = *call;
                if (reply.isValid())
                    takeSetting(kAppearanceGroup, kSchemeKey, reply.value().variant().value<QDBusVariant>());
            });
}

void DesktopColours::takeSetting(const QString& group, const QString& key, const QDBusVariant& value) {
    if (group == kAppearanceGroup && key == kSchemeKey) setPrefersDark(value.variant().toUInt() == kPrefersDark);
}

void DesktopColours::setPrefersDark(bool prefersDark) {
    if (std::exchange(prefersDark_, prefersDark) == prefersDark) return;
    for (QWidget* window : QApplication::topLevelWidgets())
        QApplication::postEvent(window, new QEvent(QEvent::ThemeChange));
}

bool DesktopColours::isDark() const {
    // A palette that sets nothing lets the platform's show through.
    QApplication::setPalette(QPalette());
    const QPalette palette = QApplication::palette();
    return prefersDark_ ||
           palette.color(QPalette::Window).lightness() < palette.color(QPalette::WindowText).lightness();
}

}  // namespace stridescope
