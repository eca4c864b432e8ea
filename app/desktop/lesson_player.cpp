#include "app/desktop/lesson_player.h"

#include <QAction>
#include <QDockWidget>
#include <QStackedWidget>
#include <QTimer>

#include "app/desktop/main_window.h"
#include "app/desktop/view_tabs.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/lessons/question_stage.h"

namespace stridescope {

LessonPlayer::LessonPlayer(MainWindow& window, QStackedWidget& middle, QDockWidget& worksheet, QDockWidget& inspector)
    : window_(window),
      middle_(middle),
      worksheet_(worksheet),
      inspector_(inspector),
      back_(new QAction(tr("Previous page"), this)),
      next_(new QAction(tr("Next page"), this)),
      toggle_(new QAction(tr("&Show the lesson"), this)),
      dock_(new QDockWidget(tr("Lesson"), &window)),
      stage_(new QuestionStage) {
    // These two are also what a presenter's remote sends.
    back_->setShortcut(Qt::Key_PageUp);
    next_->setShortcut(Qt::Key_PageDown);
    back_->setIconText(tr("Back"));
    toggle_->setShortcut(Qt::Key_F4);
    toggle_->setCheckable(true);
    connect(back_, &QAction::triggered, this, [this] { turnTo(page_ - 1); });
    connect(next_, &QAction::triggered, this, &LessonPlayer::advance);
    connect(toggle_, &QAction::triggered, this, [this](bool isOn) { isOn ? turnTo(page_) : leave(); });
    connect(worksheet.toggleViewAction(), &QAction::triggered, this, [this](bool isShown) {
        showsWorksheet_ = isShown;
        if (isOn_ && isShown) window_.resizeDocks({dock_, &worksheet_}, {1, 1}, Qt::Vertical);
    });

    panel_ = new LessonPanel(back_, worksheet.toggleViewAction(), next_);
    dock_->setObjectName("lessonDock");
    dock_->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock_->setTitleBarWidget(new QWidget);
    dock_->setWidget(panel_);
    dock_->hide();
    middle.addWidget(stage_);

    connect(stage_, &QuestionStage::guessed, this, &LessonPlayer::answer);
    connect(&window.document(), &Document::pagesChanged, this, &LessonPlayer::followPages);
    connect(&window.selection(), &Selection::evaluationChanged, this, [this] {
        if (!isOn_) return;
        window_.runner().whenUpToDate([this] { isAsking() ? pose() : showText(); });
    });
}

void LessonPlayer::start() {
    leave();
    pages_ = pagesFromJson(window_.document().pages());
    verdicts_.clear();
    shipped_.reset();
    showsWorksheet_ = false;
    page_ = 0;
    pages_.empty() ? arrange() : turnTo(0);
}

void LessonPlayer::openShipped(std::size_t lesson) {
    window_.showSession(shippedLessons()[lesson].session);
    shipped_ = lesson;
    arrange();
}

void LessonPlayer::leave() {
    if (!std::exchange(isOn_, false)) return;
    posing_.cancel();
    window_.removeDockWidget(dock_);
    arrange();
    worksheet_.setVisible(hadWorksheet_);
    inspector_.setVisible(hadInspector_);
    // Later, since another lesson may begin at once.
    QTimer::singleShot(0, &window_, &MainWindow::fitScale);
}

void LessonPlayer::fitDock() {
    if (!isOn_) return dock_->hide();
    window_.addDockWidget(Qt::LeftDockWidgetArea, dock_);
    window_.splitDockWidget(dock_, &worksheet_, Qt::Vertical);
    dock_->show();
    arrange();
    window_.resizeDocks({dock_}, {window_.width() * 29 / 100}, Qt::Horizontal);
}

void LessonPlayer::turnTo(std::size_t page) {
    if (page >= pages_.size()) return;
    page_ = page;
    if (!std::exchange(isOn_, true)) {
        hadWorksheet_ = !worksheet_.isHidden();
        hadInspector_ = !inspector_.isHidden();
        fitDock();
        QTimer::singleShot(0, &window_, &MainWindow::fitScale);
    }
    question_.reset();
    owesAnswer_ = false;
    posing_.cancel();
    stage_->display({}, std::nullopt);
    arrange();
    showText();
    window_.runner().whenUpToDate([this] { isAsking() ? pose() : showView(); });
}

void LessonPlayer::advance() {
    if (isAsking()) return answer();
    if (page_ + 1 < pages_.size()) return turnTo(page_ + 1);
    if (!shipped_ || *shipped_ + 1 == shippedLessons().size()) return leave();
    if (window_.mayDiscard()) openShipped(*shipped_ + 1);
}

void LessonPlayer::pose() {
    posing_.start([page = pages_[page_], evaluation = window_.selection().evaluation()](
                      RunControl& control) { return page.pose(*evaluation, control); },
                  [this](Result<Question> question) {
                      if (!question) {
                          verdicts_.insert({page_, {{}, std::move(question)}});
                          return turnTo(page_);
                      }
                      question_ = *std::move(question);
                      if (owesAnswer_) return answer();
                      stage_->display(linesOf(pages_[page_], *window_.selection().evaluation()), question_);
                  });
}

void LessonPlayer::answer(const QString& guess) {
    owesAnswer_ = isAsking() && !question_;
    if (!isAsking() || owesAnswer_) return;
    verdicts_.insert({page_, {guess, *question_}});
    turnTo(page_);
}

QWidget* LessonPlayer::openQuestion() const {
    return isAsking() ? &stage_->board() : nullptr;
}

const Verdict* LessonPlayer::verdict() const {
    const auto found = verdicts_.find(page_);
    return found == verdicts_.end() ? nullptr : &found->second;
}

void LessonPlayer::followPages() {
    const Pages before = std::exchange(pages_, pagesFromJson(window_.document().pages()));
    verdicts_.clear();
    if (pages_.empty()) {
        page_ = 0;
        leave();
        return arrange();
    }
    const auto isSame = [](const Page& a, const Page& b) { return a.stored == b.stored; };
    const std::size_t changed = std::ranges::mismatch(pages_, before, isSame).in1 - pages_.begin();
    const std::size_t kept = page_ < before.size() && pages_.size() == before.size()
                                 ? std::ranges::find(pages_, before[page_].stored, &Page::stored) - pages_.begin()
                                 : pages_.size();
    // A page that only moved is followed to its new place.
    turnTo(kept < pages_.size() && kept != page_ ? kept : std::min(changed, pages_.size() - 1));
}

void LessonPlayer::showView() {
    if (!isOn_) return;
    QJsonObject view = pages_[page_].view;
    if (const auto line = pages_[page_].lineIn(*window_.selection().evaluation()))
        view["line"] = static_cast<qint64>(*line + 1);
    if (verdict() != nullptr && verdict()->question && verdict()->question->answerStep) {
        view["step"] = qint64{*verdict()->question->answerStep};
        view.remove("access");
    }
    window_.tabs().restoreState(view);
    window_.tabs().setFocus();
    showText();
}

void LessonPlayer::showText() {
    if (!isOn_) return;
    const Page& page = pages_[page_];
    const bool showsLines = !isAsking() && window_.runner().isUpToDate();
    writePage(panel_->text(), page, showsLines ? linesOf(page, *window_.selection().evaluation()) : QStringList(),
              verdict());
    panel_->setPlace(tr("%1 of %2  ·  %3").arg(page_ + 1).arg(pages_.size()).arg(pages_.front().title.left(200)));
}

void LessonPlayer::arrange() {
    const bool asks = isAsking();
    toggle_->setEnabled(!pages_.empty());
    toggle_->setChecked(isOn_);
    back_->setEnabled(isOn_ && page_ > 0);
    next_->setEnabled(isOn_);
    for (QAction* action : pageActions_) action->setEnabled(isOn_);
    const bool hasSequel = shipped_ && *shipped_ + 1 < shippedLessons().size();
    next_->setIconText(asks                        ? tr("Show answer")
                       : page_ + 1 < pages_.size() ? tr("Next")
                       : hasSequel                 ? tr("Next lesson")
                                                   : tr("Finish"));
    middle_.setCurrentIndex(asks ? 1 : 0);
    worksheet_.toggleViewAction()->setEnabled(!asks);
    inspector_.toggleViewAction()->setEnabled(!asks);
    if (!isOn_) return;
    worksheet_.setVisible(showsWorksheet_ && !asks);
    inspector_.setVisible(pages_[page_].view["inspector"].toBool() && !asks);
}

}  // namespace stridescope
