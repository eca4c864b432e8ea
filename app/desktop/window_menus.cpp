#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QMenuBar>
#include <QToolBar>

#include "app/desktop/activity_bar.h"
#include "app/desktop/dialogs.h"
#include "app/desktop/forms/forms.h"
#include "app/desktop/main_window.h"
#include "app/desktop/recent_files.h"
#include "app/desktop/view_tabs.h"
#include "widgets/common/qt_text.h"
#include "widgets/worksheet/worksheet_panel.h"

namespace stridescope {

void MainWindow::addMenus() {
    QToolBar* toolBar = addToolBar(tr("Tool bar"));
    toolBar->setObjectName("toolBar");
    toolBar->setMovable(false);
    addFileMenu(*toolBar);
    addEditMenu();
    addTensorMenu(*toolBar);
    addViewMenu();
    addCurrentViewMenu();
    lessons_->addMenu(*menuBar()->addMenu(tr("&Lessons")));
    addHelpMenu();
}

void MainWindow::addFileMenu(QToolBar& toolBar) {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&New"), QKeySequence::New, this, [this] {
        if (mayDiscard()) showSession({});
    });
    QAction* openAction = menu->addAction(tr("&Open…"), QKeySequence::Open, this, &MainWindow::askWhatToOpen);
    toolBar.addAction(openAction);

    QMenu* recentMenu = menu->addMenu(tr("Open &recent"));
    connect(recentMenu, &QMenu::aboutToShow, this, [this, recentMenu] {
        recentMenu->clear();
        for (const QString& path : recent::files()) {
            recentMenu->addAction(QString(path).replace("&", "&&"), this, [this, path] { open(path); });
        }
        recentMenu->addSeparator();
        recentMenu->addAction(tr("Clear the list"), recent::clear)->setEnabled(!recent::files().isEmpty());
    });
    addFileSources(*menu);
    menu->addSeparator();
    menu->addAction(tr("&Save"), QKeySequence::Save, this, &MainWindow::save);
    menu->addAction(tr("Save &as…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, this, &MainWindow::saveAs);
    menu->addAction(tr("Save with &data…"), this, &MainWindow::saveWithData);
    QAction* saveTensor = menu->addAction(tr("Save &tensor as…"), &tensorFiles_, &TensorFiles::saveChosen);
    saveTensor->setEnabled(false);
    connect(&selection_, &Selection::operationChanged, saveTensor,
            [this, saveTensor] { saveTensor->setEnabled(selection_.tensor() != nullptr); });
    menu->addSeparator();
    exporter_.addFileActions(*menu);
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = document_.undoStack().createUndoAction(this, tr("Undo"));
    QAction* redo = document_.undoStack().createRedoAction(this, tr("Redo"));
    undo->setShortcut(Qt::CTRL | Qt::Key_Z);
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu->addActions({undo, redo});
    menu->addSeparator();
    menu->addActions(worksheet_->actions());
    menu->addSeparator();
    menu->addAction(tr("Copy a&ll lines"), this, [this] {
        std::string text;
        for (const Line& line : document_.lines()) text += line.text + "\n";
        QApplication::clipboard()->setText(qText(text));
    });
    exporter_.addCopyActions(*menu);
    menu->addSeparator();
    menu->addAction(tr("&Settings…"), Qt::CTRL | Qt::Key_Comma, this, [this] {
        if (const auto settings = askForSettings(*this, document_.worksheet().settings))
            document_.setSettings(*settings);
    });
}

void MainWindow::addTensorMenu(QToolBar& toolBar) {
    QMenu* menu = menuBar()->addMenu(tr("&Tensor"));
    for (const FormEntry& entry : formEntries()) {
        QAction* action = menu->addAction(entry.title + u'…', entry.shortcut, this,
                                          [this, make = entry.make] { openForm(make(formContext())); });
        action->setIconText(entry.title);
        toolBar.addAction(action);
    }
    toolBar.addAction(tr("Compare"), this, [this] { tabs_->showView("compare"); });

    menu->addSeparator();
    menu->addAction(tr("&Compute what is out of date"), Qt::Key_F5, &runner_, &Runner::run);
    QAction* cancel = menu->addAction(tr("C&ancel computing"), Qt::CTRL | Qt::Key_Period, &runner_, &Runner::cancel);
    cancel->setIconText(tr("Cancel"));
    activity_ = new ActivityBar(runner_, cancel);
    toolBar.addWidget(activity_);
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    int digit = Qt::Key_1;
    for (const View* view : tabs_->views()) {
        menu->addAction(view->title(), Qt::CTRL | static_cast<Qt::Key>(digit++), this,
                        [this, view] { tabs_->showView(view->key()); });
    }
    menu->addSeparator();
    worksheetDock_->toggleViewAction()->setShortcut(Qt::Key_F9);
    inspectorDock_->toggleViewAction()->setShortcut(Qt::Key_F10);
    filesDock_->toggleViewAction()->setShortcut(Qt::Key_F7);
    menu->addActions(
        {worksheetDock_->toggleViewAction(), inspectorDock_->toggleViewAction(), filesDock_->toggleViewAction()});
    menu->addAction(tr("&Reset the docks"), this, [this] {
        addDockWidget(Qt::LeftDockWidgetArea, worksheetDock_);
        addDockWidget(Qt::RightDockWidgetArea, inspectorDock_);
        worksheetDock_->show();
        inspectorDock_->show();
        resetDocks();
    });
    menu->addSeparator();

    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    for (const QString& title : {tr("As the &system"), tr("&Light"), tr("&Dark")}) {
        const auto choice = static_cast<ThemeChoice>(group->actions().size());
        QAction* action = group->addAction(themes->addAction(title, this, [this, choice] {
            setAppearance({choice, appearance_.isPresenting});
            appearance_.remember();
        }));
        action->setCheckable(true);
        action->setChecked(choice == appearance_.choice);
    }
    QAction* present = menu->addAction(tr("&Presentation mode"), Qt::Key_F8, this,
                                       [this](bool isOn) { setAppearance({appearance_.choice, isOn}); });
    present->setCheckable(true);
    present->setChecked(appearance_.isPresenting);
    menu->addAction(tr("&Full screen"), Qt::Key_F11, this,
                    [this] { setWindowState(windowState() ^ Qt::WindowFullScreen); });
}

void MainWindow::addCurrentViewMenu() {
    currentViewMenu_ = menuBar()->addMenu(QString());
    const auto fill = [this] {
        currentViewMenu_->clear();
        const View* view = tabs_->current();
        // The keys of a view that is covered would reach it through the menu.
        if (!tabs_->isCovered()) currentViewMenu_->addActions(view->actions());
        currentViewMenu_->setTitle(view->title());
        currentViewMenu_->menuAction()->setEnabled(!currentViewMenu_->isEmpty());
    };
    connect(tabs_, &ViewTabs::currentChanged, this, fill);
    connect(&selection_, &Selection::operationChanged, tabs_, fill);
    fill();
}

void MainWindow::addHelpMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Help"));
    menu->addAction(tr("&Keyboard shortcuts"), Qt::Key_F1, this, [this] {
        std::vector<ShortcutGroup> groups;
        for (const QAction* entry : menuBar()->actions()) {
            if (entry->menu() != currentViewMenu_) groups.push_back({entry->iconText(), entry->menu()->actions()});
        }
        for (const View* view : tabs_->views()) groups.push_back({tr("In %1").arg(view->title()), view->actions()});
        showShortcuts(*this, groups);
    });
    menu->addAction(tr("Open the worked &example"), this, [this] {
        if (mayDiscard()) showSession(example());
    });
    menu->addAction(tr("&About Stridescope"), this, [this] { showAbout(*this); });
}

}  // namespace stridescope
