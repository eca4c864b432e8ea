#include "app/desktop/help/manual_window.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QScreen>
#include <QTextBlock>
#include <QToolButton>

#include "app/desktop/help/manual.h"
#include "app/desktop/help/manual_browser.h"
#include "widgets/common/controls.h"
#include "widgets/common/theme.h"

namespace stridescope {

ManualWindow::ManualWindow()
    : browser_(new ManualBrowser),
      pages_(new QListWidget),
      back_(addAction(tr("Back"), Qt::ALT | Qt::Key_Left, browser_, &ManualBrowser::goBack)),
      wanted_(new QLineEdit),
      notFound_(makeLabel({}, TextRole::Failure)) {
    setAttribute(Qt::WA_QuitOnClose, false);
    setWindowIcon(QIcon(":/icons/stridescope.png"));
    pages_->setAccessibleName(tr("Pages"));
    pages_->setFrameShape(QFrame::NoFrame);
    pages_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setRole(pages_, TextRole::Panel);
    wanted_->setAccessibleName(tr("Find"));
    wanted_->setPlaceholderText(tr("Find in the manual (Ctrl+F)"));
    QAction* next = addAction(tr("Next"), Qt::Key_F3, this, [this] { findText(false); });
    QAction* previous = addAction(tr("Previous"), Qt::SHIFT | Qt::Key_F3, this, [this] { findText(true); });
    addAction(tr("Find"), QKeySequence::Find, this, [this] {
        wanted_->setFocus();
        wanted_->selectAll();
    });
    addAction(tr("Close"), this, &QWidget::close)->setShortcuts({Qt::Key_Escape, Qt::CTRL | Qt::Key_W});

    auto* bar = new QHBoxLayout;
    bar->setContentsMargins(QMargins() + theme().px(8));
    bar->setSpacing(theme().px(6));
    bar->addWidget(makeButton(back_));
    bar->addStretch(1);
    bar->addWidget(notFound_);
    bar->addWidget(wanted_, 1);
    bar->addWidget(makeButton(previous));
    bar->addWidget(makeButton(next));
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(pages_, 0, 0, 2, 1);
    grid->addLayout(bar, 0, 1);
    grid->addWidget(browser_, 1, 1);

    connect(wanted_, &QLineEdit::returnPressed, next, &QAction::trigger);
    connect(wanted_, &QLineEdit::textChanged, notFound_, &QLabel::clear);
    connect(browser_, &ManualBrowser::pageChanged, this, &ManualWindow::followPage);
    connect(pages_, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* item) {
        if (item) browser_->open(item->data(Qt::UserRole).toString());
    });
    followTheme(this, [this] { listPages(); });
    resize(QSize(theme().px(1100), theme().px(840)).boundedTo(screen()->availableSize()));
}

void ManualWindow::showPage(const QString& page) {
    setWindowState(windowState() & ~Qt::WindowMinimized);
    show();
    browser_->open(page);
    browser_->setFocus();
    raise();
    activateWindow();
}

void ManualWindow::listPages() {
    const QSignalBlocker quiet(pages_);
    pages_->clear();
    pages_->setFixedWidth(theme().px(200));
    for (const auto& [title, page] : manual::contents()) {
        auto* item = new QListWidgetItem(page.isEmpty() ? u' ' + title : "   " + title, pages_);
        item->setData(Qt::UserRole, page);
        item->setSizeHint({0, theme().px(page.isEmpty() ? 32 : 23)});
        if (!page.isEmpty()) continue;
        item->setFlags(Qt::NoItemFlags);
        item->setFont(theme().title);
        item->setForeground(theme().muted);
        item->setTextAlignment(Qt::AlignLeft | Qt::AlignBottom);
    }
    followPage();
}

void ManualWindow::followPage() {
    const QSignalBlocker quiet(pages_);
    pages_->setCurrentRow(-1);
    for (int row = 0; row < pages_->count(); ++row) {
        if (pages_->item(row)->data(Qt::UserRole) == browser_->page()) pages_->setCurrentRow(row);
    }
    setWindowTitle(tr("Manual: %1").arg(browser_->document()->firstBlock().text()));
    back_->setEnabled(browser_->canGoBack());
}

void ManualWindow::findText(bool isBackward) {
    const bool isMissing = !wanted_->text().isEmpty() && !browser_->findInManual(wanted_->text(), isBackward);
    notFound_->setText(isMissing ? tr("Not in the manual") : QString());
}

}  // namespace stridescope
