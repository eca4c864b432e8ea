#pragma once

#include <QObject>
#include <map>

#include "widgets/common/job.h"
#include "widgets/lessons/lesson_panel.h"

class QDockWidget;
class QMenu;
class QStackedWidget;

namespace stridescope {

class MainWindow;
class QuestionStage;

/// Plays the Document's pages in the window, and lets a teacher edit them; lesson_menu.cpp has that part.
///
/// A lesson takes the worksheet's place, whose cards would answer the questions to come. While a question is open,
/// the views, the Inspector and the worksheet are all out of sight.
class LessonPlayer : public QObject {
    Q_OBJECT

public:
    /// `middle` shows the tabs, and gets the stage for questions as its second page.
    LessonPlayer(MainWindow& window, QStackedWidget& middle, QDockWidget& worksheet, QDockWidget& inspector);

    void addMenu(QMenu& menu);

    /// Call it when a session was opened: it goes to the first page, if there is one.
    void start();
    /// Gives the window back as it was before the lesson.
    void leave();
    /// Counting from 0 among `shippedLessons`, in place of what is open.
    void openShipped(std::size_t lesson);

    /// After the docks were laid out anew: hides again what the page hides, and gives the panel its width.
    void fitDock();

    const Pages& pages() const { return pages_; }
    /// Empty unless a lesson is on show.
    std::optional<std::size_t> page() const { return isOn_ ? std::optional(page_) : std::nullopt; }
    bool isOn() const { return isOn_; }
    void turnTo(std::size_t page);
    /// Ends the open question. Without a guess, it just shows the answer.
    void answer(const QString& guess = {});

    /// The drawing of the question that waits for a guess, or null.
    QWidget* openQuestion() const;
    /// Null until the page's question has ended.
    const Verdict* verdict() const;

private:
    bool isAsking() const { return isOn_ && pages_[page_].question && verdict() == nullptr; }
    void advance();
    void followPages();
    void pose();
    void showView();
    void showText();
    void arrange();

    void addTeacherActions(QMenu& menu);
    QJsonObject currentView() const;
    void editPage(bool isNew);
    void movePage(int distance);
    /// One undo step. The page to turn to follows from what changed, also when it is undone.
    void store(const Pages& pages);

    MainWindow& window_;
    QStackedWidget& middle_;
    QDockWidget& worksheet_;
    QDockWidget& inspector_;
    QAction* back_;
    QAction* next_;
    QAction* toggle_;
    std::vector<QAction*> pageActions_;
    LessonPanel* panel_ = nullptr;
    QDockWidget* dock_;
    QuestionStage* stage_;

    Pages pages_;
    std::size_t page_ = 0;
    bool isOn_ = false;
    std::optional<std::size_t> shipped_;
    /// The open question, once it is computed.
    std::optional<Question> question_;
    std::map<std::size_t, Verdict> verdicts_;
    /// Whether the worksheet was opened beside the lesson.
    bool showsWorksheet_ = false;
    /// Whether they were shown before the lesson.
    bool hadWorksheet_ = true;
    bool hadInspector_ = true;
    /// The answer was asked for while the question was still being computed.
    bool owesAnswer_ = false;
    Job posing_;
};

}  // namespace stridescope
