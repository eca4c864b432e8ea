#include "app/desktop/help/help_menu.h"

#include <QMenuBar>

#include "app/desktop/frame/dialogs.h"
#include "app/desktop/help/manual.h"
#include "app/desktop/help/manual_window.h"
#include "widgets/lessons/catalogue.h"

namespace stridescope {

void fillHelpMenu(QMenu& menu, const WindowParts& parts, const QMenu* currentViewMenu) {
    // It is made on first use. It has no parent, so that it can go behind the main window, and ends with the menu.
    const auto showManual = [window = std::make_shared<std::optional<ManualWindow>>()](const QString& page) {
        if (!*window) window->emplace();
        (*window)->showPage(page);
    };
    menu.addAction(QObject::tr("&Manual"), &menu, [showManual] { showManual(manual::kContents.toString()); });
    menu.addAction(QObject::tr("Help on this &tab"), Qt::Key_F1, &menu, [showManual, &tabs = parts.workspace.tabs()] {
        showManual(tabs.isPreviewing() ? "files.md" : tabs.current()->key() + ".md");
    });
    menu.addAction(QObject::tr("&Keyboard shortcuts"), Qt::SHIFT | Qt::Key_F1, &parts.frame, [parts, currentViewMenu] {
        std::vector<ShortcutGroup> groups;
        for (const QAction* entry : parts.frame.window().menuBar()->actions()) {
            if (entry->menu() != currentViewMenu) groups.push_back({entry->iconText(), entry->menu()->actions()});
        }
        for (const View* view : parts.workspace.tabs().views())
            groups.push_back({QObject::tr("In %1").arg(view->title()), view->actions()});
        showShortcuts(parts.frame.window(), groups);
    });
    menu.addSeparator();
    menu.addAction(QObject::tr("Open the worked &example"), &parts.sessions, [parts] {
        if (parts.sessions.mayDiscard()) parts.sessions.show(workedExample());
    });
    menu.addAction(QObject::tr("&About Stridescope"), &parts.frame, [parts] { showAbout(parts.frame.window()); });
}

}  // namespace stridescope
