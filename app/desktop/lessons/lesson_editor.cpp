#include "app/desktop/lessons/lesson_editor.h"

#include <QMenu>

#include "widgets/common/qt_text.h"
#include "widgets/lessons/page_editor.h"

namespace stridescope {
namespace {

/// Changes the document's pages. The player follows the change, also when it is undone.
struct LessonEditor {
    LessonPlayer& player;
    Workspace& workspace;

    QJsonObject currentView() const {
        QJsonObject view = workspace.tabs().state();
        if (const LineResultPtr& line = workspace.selection().line()) view["source"] = qText(line->text);
        view["inspector"] = workspace.inspectors().isVisible();
        return view;
    }

    void edit(bool isNew) const {
        Pages pages = player.pages();
        const std::optional<std::size_t> at = player.page();
        // Behind an open question the window still has the view of another page.
        const bool isAsking = player.openQuestion() != nullptr;
        PageEditor editor(isNew ? Page{.view = isAsking ? pages[*at].view : currentView()} : pages[*at],
                          isNew || isAsking ? std::nullopt : std::optional(currentView()),
                          workspace.selection().evaluation(), &workspace.window());
        if (editor.exec() != QDialog::Accepted) return;
        if (isNew) {
            pages.insert(at ? pages.begin() + static_cast<Index>(*at) + 1 : pages.end(), editor.page());
        } else {
            pages[*at] = editor.page();
        }
        // Whoever writes a lesson needs the lines at hand.
        if (!at) player.keepWorksheetOpen();
        store(pages);
    }

    void move(int distance) const {
        Pages pages = player.pages();
        const std::size_t place = *player.page() + distance;
        if (place >= pages.size()) return;
        std::swap(pages[*player.page()], pages[place]);
        store(pages);
    }

    void remove() const {
        Pages pages = player.pages();
        pages.erase(pages.begin() + static_cast<Index>(*player.page()));
        store(pages);
    }

    void store(const Pages& pages) const {
        if (const std::string json = jsonOfPages(pages); json != jsonOfPages(player.pages()))
            workspace.document().setPages(json);
    }
};

}  // namespace

void addLessonEditing(QMenu& menu, LessonPlayer& player, Workspace& workspace) {
    const LessonEditor editor{player, workspace};
    menu.addSeparator();
    menu.addAction(QObject::tr("&Add a page with this view…"), Qt::CTRL | Qt::Key_M, &player,
                   [editor] { editor.edit(true); });
    player.enableDuringLessons(
        {menu.addAction(QObject::tr("&Edit this page…"), Qt::CTRL | Qt::SHIFT | Qt::Key_M, &player,
                        [editor] { editor.edit(false); }),
         menu.addAction(QObject::tr("Move this page ea&rlier"), &player, [editor] { editor.move(-1); }),
         menu.addAction(QObject::tr("Move this page &later"), &player, [editor] { editor.move(1); }),
         menu.addAction(QObject::tr("&Delete this page"), &player, [editor] { editor.remove(); })});
}

}  // namespace stridescope
