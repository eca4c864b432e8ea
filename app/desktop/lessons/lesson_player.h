#pragma once

#include <QAction>
#include <QDockWidget>

#include "app/desktop/sessions/sessions.h"
#include "widgets/lessons/lesson_panel.h"

namespace stridescope {

class QuestionStage;

/// Plays the document's pages as a lesson, from the first page of each session that is opened.
///
/// A lesson takes the worksheet's place, whose cards would answer the questions to come. While a question is open,
/// the views, the Inspector and the worksheet are all out of sight.
class LessonPlayer : public QObject {
public:
    LessonPlayer(Workspace& workspace, Frame& frame, Sessions& sessions);

    /// Adds the shipped lessons and the commands that move between pages.
    void addActions(QMenu& menu);
    void enableDuringLessons(const QList<QAction*>& actions);

    /// Replaces the open session by one of `shippedLessons`, counting from 0.
    void openShipped(std::size_t lesson);
    /// Gives the window back as it was before the lesson.
    void leave();
    void keepWorksheetOpen() { showsWorksheet_ = true; }

    const Pages& pages() const { return pages_; }
    /// The page on show, counting from 0. Empty outside a lesson.
    std::optional<std::size_t> page() const { return isOn_ ? std::optional(page_) : std::nullopt; }
    void goTo(std::size_t page);
    /// Ends the open question, and shows its answer.
    void showAnswer();

    /// The drawing of the question that waits for a guess, or null.
    QWidget* openQuestion() const;

private:
    Attempt attempt() const { return attempts_.contains(page_) ? attempts_.at(page_) : Attempt(); }
    bool isAsking() const { return isOn_ && pages_[page_].question && !attempt().ended; }
    /// Whether the next page is the score: after the last one, if anything was guessed.
    bool scoreIsNext() const;
    void judge(const QString& guess);
    void start();
    /// Places the lesson's dock, and hides again what the page hides.
    void fitDock();
    void advance();
    void followPages();
    void pose();
    void showView();
    void showText();
    void arrange();

    Workspace& workspace_;
    Frame& frame_;
    Sessions& sessions_;
    QMainWindow& window_ = frame_.window();
    QDockWidget& worksheet_ = frame_.worksheetDock();
    QDockWidget& inspector_ = frame_.inspectorDock();
    QAction* back_ = new QAction(tr("Previous page"), this);
    QAction* next_ = new QAction(tr("Next page"), this);
    QAction* hint_ = new QAction(tr("Show a &hint"), this);
    QAction* toggle_ = new QAction(tr("&Show the lesson"), this);
    QList<QAction*> pageActions_;
    LessonPanel* panel_ = nullptr;
    QDockWidget* dock_ = new QDockWidget(tr("Lesson"), &window_);
    QuestionStage* stage_;

    Pages pages_;
    std::size_t page_ = 0;
    bool isOn_ = false;
    std::optional<std::size_t> shipped_;
    /// The open question, once it is computed.
    std::optional<Question> question_;
    Attempts attempts_;
    /// Whether the score stands in place of the last page's text.
    bool showsScore_ = false;
    /// Whether the worksheet was opened beside the lesson.
    bool showsWorksheet_ = false;
    /// Whether the two docks were shown before the lesson.
    bool hadWorksheet_ = true;
    bool hadInspector_ = true;
    /// How wide the worksheet was, if it was on screen.
    std::optional<int> worksheetWidth_;
    /// The answer was asked for while the question was still being computed.
    bool owesAnswer_ = false;
    Job posing_;
};

}  // namespace stridescope
