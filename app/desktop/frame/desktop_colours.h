#pragma once

#include <QObject>

class QDBusVariant;

namespace stridescope {

/// Finds out whether the desktop is dark: from the settings portal of GNOME and others, or else from Qt's palette.
class DesktopColours : public QObject {
    Q_OBJECT
    Q_MOC_INCLUDE(<QDBusVariant>)

public:
    static DesktopColours& shared();

    /// Asks the portal of the session, and listens to it from then on.
    void followPortal();
    /// Records the portal's preference, and sends each window a ThemeChange event if it changed.
    void setPrefersDark(bool prefersDark);
    bool isDark() const;

private Q_SLOTS:
    void takeSetting(const QString& group, const QString& key, const QDBusVariant& value);

private:
    bool prefersDark_ = false;
};

}  // namespace stridescope
