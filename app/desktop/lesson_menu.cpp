#include <QDockWidget>
#include <QMenu>

#include "app/desktop/lesson_player.h"
#include "app/desktop/main_window.h"
#include "app/desktop/view_tabs.h"
#include "widgets/common/qt_text.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/lessons/page_editor.h"

namespace stridescope {

void LessonPlayer::addMenu(QMenu& menu) {
    for (std::size_t lesson = 0; lesson < shippedLessons().size(); ++lesson) {
        menu.addAction(QStringLiteral("%1. %2").arg(lesson + 1).arg(shippedLessons()[lesson].title), this,
                       [this, lesson] {
                           if (window_.mayDiscard()) openShipped(lesson);
                       });
    }
    menu.addSeparator();
    menu.addActions({toggle_, next_, back_});
    QMenu* contents = menu.addMenu(tr("&Go to page"));
    connect(contents, &QMenu::aboutToShow, this, [this, contents] {
        constexpr std::size_t kMaxListed = 200;
        contents->clear();
        for (std::size_t page = 0; page < std::min(pages_.size(), kMaxListed); ++page) {
            const QString title = pages_[page].title.left(80).simplified().replace("&", "&&");
            contents->addAction(QStringLiteral("%1. %2").arg(page + 1).arg(title), this,
                                [this, page] { turnTo(page); });
        }
    });
    pageActions_ = {contents->menuAction(), menu.addAction(tr("Ask the &questions again"), this, [this] {
                        verdicts_.clear();
                        turnTo(page_);
                    })};
    menu.addSeparator();
    addTeacherActions(menu);
    arrange();
}

void LessonPlayer::addTeacherActions(QMenu& menu) {
    menu.addAction(tr("&Add a page with this view…"), Qt::CTRL | Qt::Key_M, this, [this] { editPage(true); });
    pageActions_.insert(
        pageActions_.end(),
        {menu.addAction(tr("&Edit this page…"), Qt::CTRL | Qt::SHIFT | Qt::Key_M, this, [this] { editPage(false); }),
         menu.addAction(tr("Move this page ea&rlier"), this, [this] { movePage(-1); }),
         menu.addAction(tr("Move this page &later"), this, [this] { movePage(1); }),
         menu.addAction(tr("&Delete this page"), this, [this] {
             Pages pages = pages_;
             pages.erase(pages.begin() + static_cast<std::ptrdiff_t>(page_));
             store(pages);
         })});
}

QJsonObject LessonPlayer::currentView() const {
    QJsonObject view = window_.tabs().state();
    if (const LineResultPtr& line = window_.selection().line()) view["source"] = qText(line->text);
    view["inspector"] = inspector_.isVisible();
    return view;
}

void LessonPlayer::editPage(bool isNew) {
    // Behind an open question the window still has the view of another page.
    const std::optional<QJsonObject> offered = isNew || isAsking() ? std::nullopt : std::optional(currentView());
    PageEditor editor(isNew ? Page{.view = isAsking() ? pages_[page_].view : currentView()} : pages_[page_], offered,
                      window_.selection().evaluation(), &window_);
    if (editor.exec() != QDialog::Accepted) return;
    Pages pages = pages_;
    if (isNew) {
        pages.insert(isOn_ ? pages.begin() + static_cast<std::ptrdiff_t>(page_) + 1 : pages.end(), editor.page());
    } else {
        pages[page_] = editor.page();
    }
    // Whoever writes a lesson needs the lines at hand.
    if (!isOn_) showsWorksheet_ = true;
    store(pages);
}

void LessonPlayer::movePage(int distance) {
    const std::size_t place = page_ + distance;
    if (place >= pages_.size()) return;
    Pages pages = pages_;
    std::swap(pages[page_], pages[place]);
    store(pages);
}

void LessonPlayer::store(const Pages& pages) {
    if (const std::string json = jsonOfPages(pages); json != jsonOfPages(pages_)) window_.document().setPages(json);
}

}  // namespace stridescope
