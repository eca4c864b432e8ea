#include "app/desktop/lessons/lesson_player.h"

#include <QLayout>
#include <QMenu>

#include "widgets/common/qt_text.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/lessons/question_stage.h"

namespace stridescope {

LessonPlayer::LessonPlayer(Workspace& workspace, Frame& frame, Sessions& sessions)
    : workspace_(workspace), frame_(frame), sessions_(sessions), stage_(new QuestionStage(hint_)) {
    // These two are also what a presenter's remote sends.
    back_->setShortcut(Qt::Key_PageUp);
    next_->setShortcut(Qt::Key_PageDown);
    back_->setIconText(tr("Back"));
    hint_->setShortcut(Qt::CTRL | Qt::Key_H);
    hint_->setIconText(tr("Hint"));
    toggle_->setShortcut(Qt::Key_F4);
    toggle_->setCheckable(true);
    connect(back_, &QAction::triggered, this, [this] { goTo(showsScore_ ? page_ : page_ - 1); });
    connect(hint_, &QAction::triggered, this, [this] {
        attempts_[page_].isHinted = true;
        arrange();
        showText();
    });
    connect(next_, &QAction::triggered, this, &LessonPlayer::advance);
    connect(toggle_, &QAction::triggered, this, [this](bool isOn) { isOn ? goTo(page_) : leave(); });
    connect(worksheet_.toggleViewAction(), &QAction::triggered, this, [this](bool isShown) {
        showsWorksheet_ = isShown;
        if (isOn_ && isShown) window_.resizeDocks({dock_, &worksheet_}, {1, 1}, Qt::Vertical);
    });

    panel_ = new LessonPanel(back_, worksheet_.toggleViewAction(), next_);
    dock_->setObjectName("lessonDock");
    dock_->setFeatures(QDockWidget::NoDockWidgetFeatures);
    dock_->setTitleBarWidget(new QWidget);
    dock_->setWidget(panel_);
    dock_->hide();
    frame.middle().addWidget(stage_);

    connect(stage_, &QuestionStage::guessed, this, &LessonPlayer::judge);
    connect(&sessions, &Sessions::shown, this, &LessonPlayer::start);
    connect(&frame, &Frame::docksArranged, this, &LessonPlayer::fitDock);
    connect(&workspace.document(), &Document::pagesChanged, this, &LessonPlayer::followPages);
    connect(&workspace.selection(), &Selection::evaluationChanged, this, [this] {
        if (!isOn_) return;
        workspace_.runner().whenUpToDate([this] { isAsking() ? pose() : showText(); });
    });
}

void LessonPlayer::addActions(QMenu& menu) {
    for (std::size_t lesson = 0; lesson < shippedLessons().size(); ++lesson) {
        const QString title = QStringLiteral("%1. %2").arg(lesson + 1).arg(shippedLessons()[lesson].title);
        menu.addAction(title, this, [this, lesson] {
            if (sessions_.mayDiscard()) openShipped(lesson);
        });
    }
    menu.addSeparator();
    menu.addActions({toggle_, next_, back_, hint_});
    QMenu* contents = menu.addMenu(tr("&Go to page"));
    connect(contents, &QMenu::aboutToShow, this, [this, contents] {
        constexpr std::size_t kMaxListed = 200;
        contents->clear();
        for (std::size_t page = 0; page < std::min(pages_.size(), kMaxListed); ++page) {
            const QString title = ellipsized(pages_[page].title, 80).simplified().replace("&", "&&");
            contents->addAction(QStringLiteral("%1. %2").arg(page + 1).arg(title), this, [this, page] { goTo(page); });
        }
    });
    QAction* askAgain = menu.addAction(tr("Ask the &questions again"), this, [this] {
        attempts_.clear();
        goTo(showsScore_ ? 0 : page_);
    });
    enableDuringLessons({contents->menuAction(), askAgain});
}

void LessonPlayer::enableDuringLessons(const QList<QAction*>& actions) {
    pageActions_ << actions;
    arrange();
}

void LessonPlayer::start() {
    leave();
    pages_ = pagesFromJson(workspace_.document().pages());
    attempts_.clear();
    shipped_.reset();
    showsWorksheet_ = false;
    page_ = 0;
    pages_.empty() ? arrange() : goTo(0);
}

void LessonPlayer::openShipped(std::size_t lesson) {
    sessions_.show(shippedLessons()[lesson].session);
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
    worksheetWidth_ ? window_.resizeDocks({&worksheet_}, {*worksheetWidth_}, Qt::Horizontal) : frame_.sizeDocks();
    // At once, since the next lesson may read the width before any event is handled.
    window_.layout()->activate();
    frame_.setHasLesson(false);
}

void LessonPlayer::fitDock() {
    if (!isOn_) return dock_->hide();
    window_.addDockWidget(Qt::LeftDockWidgetArea, dock_);
    window_.splitDockWidget(dock_, &worksheet_, Qt::Vertical);
    dock_->show();
    arrange();
    window_.resizeDocks({dock_}, {window_.width() * 29 / 100}, Qt::Horizontal);
}

void LessonPlayer::goTo(std::size_t page) {
    if (page >= pages_.size()) return;
    page_ = page;
    if (!std::exchange(isOn_, true)) {
        hadWorksheet_ = !worksheet_.isHidden();
        worksheetWidth_ = worksheet_.isVisible() ? std::optional(worksheet_.width()) : std::nullopt;
        hadInspector_ = !inspector_.isHidden();
        fitDock();
        frame_.setHasLesson(true);
    }
    question_.reset();
    owesAnswer_ = showsScore_ = false;
    posing_.cancel();
    stage_->display({}, std::nullopt);
    arrange();
    showText();
    workspace_.runner().whenUpToDate([this] { isAsking() ? pose() : showView(); });
}

void LessonPlayer::advance() {
    if (isAsking()) return showAnswer();
    if (page_ + 1 < pages_.size()) return goTo(page_ + 1);
    if (scoreIsNext()) {
        showsScore_ = true;
        arrange();
        return showText();
    }
    if (!shipped_ || *shipped_ + 1 == shippedLessons().size()) return leave();
    if (sessions_.mayDiscard()) openShipped(*shipped_ + 1);
}

void LessonPlayer::pose() {
    posing_.start([page = pages_[page_], evaluation = workspace_.selection().evaluation()](
                      RunControl& control) { return page.pose(*evaluation, control); },
                  [this](Result<Question> question) {
                      if (!question) {
                          attempts_[page_].ended = std::move(question);
                          return goTo(page_);
                      }
                      question_ = *std::move(question);
                      if (owesAnswer_) return showAnswer();
                      stage_->display(linesOf(pages_[page_], *workspace_.selection().evaluation()), question_);
                      stage_->reject(attempt().guesses);
                  });
}

void LessonPlayer::judge(const QString& guess) {
    if (!isAsking() || !question_) return;
    QStringList& guesses = attempts_[page_].guesses;
    // The same guess again is no new try.
    guesses.removeAll(guess);
    guesses << guess;
    question_->accepts(guess.toStdString()) ? showAnswer() : stage_->reject(guesses);
}

void LessonPlayer::showAnswer() {
    owesAnswer_ = isAsking() && !question_;
    if (!isAsking() || owesAnswer_) return;
    attempts_[page_].ended = *question_;
    goTo(page_);
}

QWidget* LessonPlayer::openQuestion() const {
    return isAsking() ? &stage_->board() : nullptr;
}

bool LessonPlayer::scoreIsNext() const {
    const auto wasTried = [](const auto& entry) { return !entry.second.guesses.isEmpty(); };
    return page_ + 1 == pages_.size() && !showsScore_ && std::ranges::any_of(attempts_, wasTried);
}

void LessonPlayer::followPages() {
    const Pages before = std::exchange(pages_, pagesFromJson(workspace_.document().pages()));
    attempts_.clear();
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
    goTo(kept < pages_.size() && kept != page_ ? kept : std::min(changed, pages_.size() - 1));
}

void LessonPlayer::showView() {
    if (!isOn_) return;
    workspace_.tabs().restoreState(pages_[page_].viewIn(*workspace_.selection().evaluation(), attempt().answered()));
    workspace_.tabs().setFocus();
    showText();
}

void LessonPlayer::showText() {
    if (!isOn_) return;
    const Page& page = pages_[page_];
    const bool showsLines = !isAsking() && workspace_.runner().isUpToDate();
    if (showsScore_) {
        writeScore(panel_->text(), pages_, attempts_);
        return panel_->setPlace(ellipsized(pages_.front().title, 200));
    }
    writePage(panel_->text(), page, showsLines ? linesOf(page, *workspace_.selection().evaluation()) : QStringList(),
              attempt());
    panel_->setPlace(
        tr("%1 of %2  ·  %3").arg(page_ + 1).arg(pages_.size()).arg(ellipsized(pages_.front().title, 200)));
}

void LessonPlayer::arrange() {
    const bool asks = isAsking();
    toggle_->setEnabled(!pages_.empty());
    toggle_->setChecked(isOn_);
    back_->setEnabled(isOn_ && (page_ > 0 || showsScore_));
    hint_->setEnabled(asks && !attempt().isHinted && !pages_[page_].shownHint().isEmpty());
    next_->setEnabled(isOn_);
    for (QAction* action : pageActions_) action->setEnabled(isOn_);
    const bool hasSequel = shipped_ && *shipped_ + 1 < shippedLessons().size();
    next_->setIconText(asks                        ? tr("Show answer")
                       : page_ + 1 < pages_.size() ? tr("Next")
                       : scoreIsNext()             ? tr("Score")
                       : hasSequel                 ? tr("Next lesson")
                                                   : tr("Finish"));
    frame_.middle().setCurrentIndex(asks ? 1 : 0);
    worksheet_.toggleViewAction()->setEnabled(!asks);
    inspector_.toggleViewAction()->setEnabled(!asks);
    if (!isOn_) return;
    worksheet_.setVisible(showsWorksheet_ && !asks);
    inspector_.setVisible(pages_[page_].view["inspector"].toBool() && !asks);
}

}  // namespace stridescope
