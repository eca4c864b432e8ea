#pragma once

#include <QObject>

class QDBusVariant;

namespace stridescope {

/// Whether the desktop is dark. GNOME and others say so through the settings portal; the rest, through their palette.
class DesktopColours : public QObject {
    Q_OBJECT
    Q_MOC_INCLUDE(<QDBusVariant>)

public:
    /// The application's one.
    static DesktopColours& shared();

    /// Asks the portal of the session, and listens to it from then on.
    void followPortal();
    /// What the portal says. Windows hear of a change by a ThemeChange event.
    void setPrefersDark(bool prefersDark);
    bool isDark() const;

private Q_SLOTS:
    void takeSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    bool prefersDark_ = false;
};

}  // namespace stridescope
