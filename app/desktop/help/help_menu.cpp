#include "app/desktop/help/help_menu.h"

#include <QMenuBar>

#include "app/desktop/frame/dialogs.h"
#include "widgets/lessons/catalogue.h"

namespace stridescope {

void fillHelpMenu(QMenu& menu, const WindowParts& parts, const QMenu* currentViewMenu) {
    menu.addAction(QObject::tr("&Keyboard shortcuts"), Qt::Key_F1, &parts.frame, [parts, currentViewMenu] {
        std::vector<ShortcutGroup> groups;
        for (const QAction* entry : parts.frame.window().menuBar()->actions()) {
            if (entry->menu() != currentViewMenu) groups.push_back({entry->iconText(), entry->menu()->actions()});
        }
        for (const View* view : parts.workspace.tabs().views())
            groups.push_back({QObject::tr("In %1").arg(view->title()), view->actions()});
        showShortcuts(parts.frame.window(), groups);
    });
    menu.addAction(QObject::tr("Open the worked &example"), &parts.sessions, [parts] {
        if (parts.sessions.mayDiscard()) parts.sessions.show(workedExample());
    });
    menu.addAction(QObject::tr("&About Stridescope"), &parts.frame, [parts] { showAbout(parts.frame.window()); });
}

}  // namespace stridescope
