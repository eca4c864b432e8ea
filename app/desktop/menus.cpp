#include "app/desktop/menus.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QToolButton>

#include "app/desktop/forms/forms.h"
#include "app/desktop/frame/dialogs.h"
#include "app/desktop/help/help_menu.h"
#include "app/desktop/lessons/lesson_editor.h"
#include "app/desktop/sessions/recent_files.h"
#include "app/desktop/workspace/activity_bar.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

QString tr(const char* text) {
    return QObject::tr(text);
}

void fillFileMenu(QMenu& menu, const WindowParts& parts) {
    Sessions* sessions = &parts.sessions;
    menu.addAction(tr("&New"), QKeySequence::New, sessions, [sessions] {
        if (sessions->mayDiscard()) sessions->show({});
    });
    parts.frame.toolBar().addAction(
        menu.addAction(tr("&Open…"), QKeySequence::Open, sessions, &Sessions::askWhatToOpen));
    QMenu* recentMenu = menu.addMenu(tr("Open &recent"));
    QObject::connect(recentMenu, &QMenu::aboutToShow, sessions, [sessions, recentMenu] {
        recentMenu->clear();
        for (const QString& path : recent::files())
            recentMenu->addAction(QString(path).replace("&", "&&"), sessions,
                                  [sessions, path] { sessions->open(path); });
        recentMenu->addSeparator();
        recentMenu->addAction(tr("Clear the list"), recent::clear)->setEnabled(!recent::files().isEmpty());
    });
    parts.dataFiles.addOpenActions(menu);
    menu.addSeparator();
    menu.addAction(tr("&Save"), QKeySequence::Save, sessions, &Sessions::save);
    menu.addAction(tr("Save &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, sessions, &Sessions::saveAs);
    menu.addAction(tr("Save with &data…"), sessions, [sessions] { sessions->pack(); });
    parts.dataFiles.addSaveAction(menu);
    menu.addSeparator();
    parts.exporter.addFileActions(menu);
    menu.addSeparator();
    menu.addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, &parts.frame.window(), &QWidget::close);
}

void fillEditMenu(QMenu& menu, const WindowParts& parts) {
    Document* document = &parts.workspace.document();
    QAction* undo = document->undoStack().createUndoAction(&menu, tr("Undo"));
    QAction* redo = document->undoStack().createRedoAction(&menu, tr("Redo"));
    undo->setShortcut(Qt::CTRL | Qt::Key_Z);
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu.addActions({undo, redo});
    menu.addSeparator();
    menu.addActions(parts.workspace.worksheet().actions());
    menu.addSeparator();
    menu.addAction(tr("Copy a&ll lines"), document, [document] {
        std::string text;
        for (const Line& line : document->lines()) text += line.text + "\n";
        QApplication::clipboard()->setText(qText(text));
    });
    parts.exporter.addCopyActions(menu);
    menu.addSeparator();
    menu.addMenu(&parts.workspace.dialectBar().menu());
    menu.addAction(tr("&Settings…"), Qt::CTRL | Qt::Key_Comma, document, [document, &window = parts.frame.window()] {
        if (const auto settings = askForSettings(window, document->worksheet().settings))
            document->setSettings(*settings);
    });
}

/// Adds a button that runs the only action, or else drops down a list of them.
void addToolButton(QToolBar& toolBar, const QString& title, const QList<QAction*>& actions) {
    if (actions.size() == 1) {
        actions.front()->setIconText(title);
        return toolBar.addAction(actions.front());
    }
    auto* button = new QToolButton;
    button->setText(title + " ▾");
    button->setAccessibleName(title);
    button->setFocusPolicy(Qt::NoFocus);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(new QMenu(button));
    button->menu()->addActions(actions);
    toolBar.addWidget(button);
}

/// Their buttons take turns in the tool bar.
void fillTensorAndLoopMenus(QMenu& menu, QMenu& loopMenu, const WindowParts& parts) {
    Workspace& workspace = parts.workspace;
    QToolBar& toolBar = parts.frame.toolBar();
    for (const FormGroup& group : formGroups()) {
        QList<QAction*> actions;
        for (const FormEntry& entry : group.entries) {
            actions << menu.addAction(entry.title + u'…', entry.shortcut, &workspace, [&workspace, make = entry.make] {
                workspace.openForm(make(workspace.formContext()));
            });
        }
        menu.addSeparator();
        addToolButton(toolBar, group.title, actions);
    }
    parts.loops.addActions(loopMenu, toolBar);
    parts.exporter.addLoopActions(loopMenu);
    toolBar.addAction(tr("Compare"), &workspace, [&workspace] { workspace.tabs().showView("compare"); });

    Runner* runner = &workspace.runner();
    menu.addAction(tr("&Reload files and compute"), Qt::Key_F5, runner, &Runner::reload);
    QAction* cancel = menu.addAction(tr("C&ancel computing"), Qt::CTRL | Qt::Key_Period, runner, &Runner::cancel);
    cancel->setIconText(tr("Cancel"));
    auto* activity = new ActivityBar(*runner, cancel);
    QObject::connect(&workspace, &Workspace::said, activity, &ActivityBar::say);
    toolBar.addWidget(activity);
}

void fillViewMenu(QMenu& menu, ViewTabs& tabs, Frame& frame) {
    int digit = Qt::Key_1;
    for (const View* view : tabs.views()) {
        menu.addAction(view->title(), Qt::CTRL | static_cast<Qt::Key>(digit++), &tabs,
                       [&tabs, view] { tabs.showView(view->key()); });
    }
    menu.addSeparator();
    for (const auto& [dock, key] : {std::pair(&frame.worksheetDock(), Qt::Key_F9),
                                    {&frame.inspectorDock(), Qt::Key_F10},
                                    {&frame.filesDock(), Qt::Key_F7}}) {
        dock->toggleViewAction()->setShortcut(key);
        menu.addAction(dock->toggleViewAction());
    }
    menu.addAction(tr("&Reset the docks"), &frame, &Frame::resetDocks);
    menu.addSeparator();

    QMenu* themes = menu.addMenu(tr("&Theme"));
    auto* group = new QActionGroup(&menu);
    for (const QString& title : {tr("As the &system"), tr("&Light"), tr("&Dark")}) {
        const auto choice = static_cast<ThemeChoice>(group->actions().size());
        QAction* action = group->addAction(themes->addAction(title, &frame, [&frame, choice] {
            frame.setAppearance({choice, frame.appearance().isPresenting});
            frame.appearance().remember();
        }));
        action->setCheckable(true);
        action->setChecked(choice == frame.appearance().choice);
    }
    QAction* present = menu.addAction(tr("&Presentation mode"), Qt::Key_F8, &frame,
                                      [&frame](bool isOn) { frame.setAppearance({frame.appearance().choice, isOn}); });
    present->setCheckable(true);
    present->setChecked(frame.appearance().isPresenting);
    menu.addAction(tr("&Full screen"), Qt::Key_F11, &frame,
                   [&window = frame.window()] { window.setWindowState(window.windowState() ^ Qt::WindowFullScreen); });
}

/// Keeps the menu filled with the commands of the current view.
void followCurrentView(QMenu& menu, Workspace& workspace) {
    const auto fill = [&menu, &tabs = workspace.tabs()] {
        menu.clear();
        // The keys of a view that is covered would reach it through the menu.
        if (!tabs.isCovered()) menu.addActions(tabs.current()->actions());
        menu.setTitle(tabs.current()->title());
        menu.menuAction()->setEnabled(!menu.isEmpty());
    };
    QObject::connect(&workspace.tabs(), &ViewTabs::currentChanged, &workspace.tabs(), fill);
    QObject::connect(&workspace.selection(), &Selection::operationChanged, &workspace.tabs(), fill);
    fill();
}

}  // namespace

void addMenus(const WindowParts& parts) {
    QMenuBar& bar = *parts.frame.window().menuBar();
    fillFileMenu(*bar.addMenu(tr("&File")), parts);
    fillEditMenu(*bar.addMenu(tr("&Edit")), parts);
    QMenu* tensor = bar.addMenu(tr("&Tensor"));
    fillTensorAndLoopMenus(*tensor, *bar.addMenu(tr("L&oops")), parts);
    fillViewMenu(*bar.addMenu(tr("&View")), parts.workspace.tabs(), parts.frame);
    QMenu* currentView = bar.addMenu(QString());
    followCurrentView(*currentView, parts.workspace);
    QMenu* lessons = bar.addMenu(tr("&Lessons"));
    parts.lessons.addActions(*lessons);
    addLessonEditing(*lessons, parts.lessons, parts.workspace);
    fillHelpMenu(*bar.addMenu(tr("&Help")), parts, currentView);
}

}  // namespace stridescope
