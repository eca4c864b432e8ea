#include <QAbstractButton>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QMenu>
#include <QWheelEvent>
#include <set>

#include "app/desktop/forms/forms.h"
#include "app/desktop/lessons/lesson_export.h"
#include "app/desktop/workspace/view_tabs.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/storage_strip.h"
#include "widgets/common/theme.h"
#include "widgets/export/panels.h"
#include "widgets/lessons/question_stage.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {
namespace {

const QStringList kLinesBeforeAbuse{"a = load('a.npy')", "b = arange(24).reshape(2, 3, 4)", "c = a * 2 + b",
                                    "d = c.permute(2, 0, 1)"};

/// In each, @ stands for any name and # for a digit.
const std::vector<QString> kAbusiveLines{"@ = load('a.npy')",
                                         "@ = load('b.npz', 'w') + #",
                                         "@ = arange(24).reshape(2, 3, 4) * #",
                                         "@ = ones(#, #, dtype=float16)",
                                         "@ = linspace(0, #, 40000).reshape(200, 200).exp()",
                                         "@ = arange(12).as_strided((#, 3), (#, 2)) + 1",
                                         "@ = tensor([1.5, nan, -inf, #])",
                                         "@ = ones(1000000, 1000000, 1000)",
                                         "@ = @ + @",
                                         "@ = (@ - #).log() / @",
                                         "@ = @.T",
                                         "@ = @.permute(2, 0, 1)",
                                         "@ = @.reshape(-1)",
                                         "@ = @[::-1, #:]",
                                         "@ = @.T.contiguous()",
                                         "@ = select(@ > #, @, 0)",
                                         "@ = bands(@, depth=1)",
                                         "@ = @.astype(uint8)",
                                         "@ = @.sum(axis=0)",
                                         "@ = @.argmax(axis=-1)",
                                         "@ = @.cumsum(0)",
                                         "@ = matmul(@, @.mT)",
                                         "@ = softmax(@ * 1.0, -1)",
                                         "@ = concatenate([@, @], axis=-1)",
                                         "@ = roll(@, #, 0)",
                                         "@ = @[[#, 0, #]]",
                                         "@ = argsort(@)",
                                         "@[[#, 0]] = #",
                                         "@[0] = #",
                                         "@[..., 1] = @[..., 0]",
                                         "@.shape",
                                         "@ = #",
                                         "@ = (",
                                         "@ = nobody"};

const std::vector<QString> kAbusiveTexts{"", "0", "1", "2", "-1", "a", "(", "<b>"};

/// What a result comes to: the failure, the plain value, or the layout and some cells of a tensor.
QString gistOf(const LineResult& line) {
    if (line.failure) return qText(line.text + ": " + std::string(nameOf(line.failure->kind)));
    const Tensor* tensor = line.tensor();
    if (!tensor) return qText(line.text + ": " + (line.value ? line.value->text() : ""));
    QString gist = qText(line.text) + ": " + typeAndShape(*tensor) + qTuple(tensor->layout.strides);
    if (!tensor->isInside()) return gist;
    const std::vector<Scalar> cells = cellsOf(*tensor);
    for (std::size_t k = 0; k < cells.size(); k += 1 + cells.size() / 64) gist += u' ' + qText(cells[k].text());
    return gist;
}

/// How far a strip is scrolled, the text that is selected in a label, a marked range, and Compare's picked cell and
/// unlinked zoom.
void resetWhatNoSessionKeeps(const View& view) {
    for (QAbstractButton* button : view.findChildren<QAbstractButton*>()) {
        if (button->text() == "Worst") button->click();
    }

    for (QWidget* part : view.findChildren<QWidget*>()) {
        if (auto* strip = dynamic_cast<StorageStrip*>(part)) strip->follow(-kLargestIndex / 4);
        if (auto* label = dynamic_cast<QLabel*>(part); label && label->hasSelectedText()) label->setSelection(0, 0);
        auto* canvas = dynamic_cast<TensorCanvas*>(part);
        if (canvas && canvas->current() && view.key() == "values") canvas->pick(Coordinate(*canvas->current()));
        if (canvas && view.key() == "compare") canvas->fit();
    }
}

/// A user who never waits.
class Abuser {
public:
    explicit Abuser(unsigned seed) : dice_(seed), driver_(kLinesBeforeAbuse, {1280, 720}) {
        rewriteFiles();
        QDir(Autosave::folder()).removeRecursively();
        window_.sessions().startAutosave();
        QObject::connect(&dismissal_, &QTimer::timeout, [] {
            if (QWidget* popup = QApplication::activePopupWidget()) popup->close();
            if (QWidget* dialog = QApplication::activeModalWidget()) dialog->close();
        });
        dismissal_.start(2);
    }

    WindowDriver& driver() { return driver_; }

    void act() {
        const Index roll = dice_.between(0, 99);
        if (roll < 30) {
            edit();
        } else if (roll < 46) {
            dice_.oneIn(3) ? document_.undoStack().redo() : document_.undoStack().undo();
        } else if (roll < 56) {
            disturbTheRun();
        } else if (roll < 75) {
            look();
        } else if (roll < 82) {
            dice_.oneIn(3) ? dragOverCells() : useAForm();
        } else if (roll < 99 || !dice_.oneIn(3)) {
            poke();
        } else {
            setTheme(!theme().isDark);
        }
        // Some actions follow each other with no event between them, and some leave jobs the time to finish.
        if (dice_.oneIn(3)) QCoreApplication::processEvents();
        if (dice_.oneIn(12)) waitForJobs(std::chrono::milliseconds(dice_.between(1, 5)));
    }

    /// Writes, takes and exports a lesson, and copies panels.
    void study() {
        LessonPlayer& lessons = window_.lessons();
        const Index roll = dice_.between(0, 19);
        if (roll < 2 || lessons.pages().empty()) return addAPage();
        if (roll < 6) return lessons.goTo(dice_.between(0, std::ssize(lessons.pages())));
        if (roll < 12) {
            Q_EMIT window_.findChild<QuestionStage*>()->guessed(dice_.among(kAbusiveTexts));
        } else if (roll < 17) {
            const std::vector<QString> texts{"Next page", "Previous page", "Show a &hint", "&Show the lesson"};
            triggerAny(lessons.findChildren<QAction*>(), dice_.among(texts));
        } else if (roll < 19) {
            const std::vector<Panel> panels = panelsOf(*window_.workspace().tabs().current()->figure());
            if (!panels.empty()) triggerAny(dice_.among(panels).widget->actions(), "Copy this panel");
        } else {
            // It is cancelled at some point, unless it is done before.
            Index patience = dice_.between(0, 60);
            const Result<QString> exported =
                exportLesson(document_, selection_.evaluation(), driver_.pathOf("lesson.html"),
                             [&](double /*done*/) { return patience-- > 0; });
            QVERIFY(exported || exported.error().kind == FailureKind::Cancelled);
        }
    }

    /// F5 is pressed only where the user would have to: after a cancel, and in place of waiting for the watch on files.
    void comeToRest() {
        while (QWidget* dialog = QApplication::activeModalWidget()) dialog->close();
        driver_.settle();
        const auto wasCancelled = [](const LineResultPtr& line) {
            return line->failure && line->failure->kind == FailureKind::Cancelled;
        };
        if (std::exchange(hasRewritten_, false) || std::ranges::any_of(selection_.evaluation()->lines(), wasCancelled))
            window_.workspace().runner().run();
        driver_.settle();
    }

    /// Whether the tab may have been scrolled in a way that a session does not keep, so that a fresh one cannot follow.
    bool isScrolledForItself() {
        const QString key = window_.workspace().tabs().current()->key();
        return (key == "layout" || key == "steps") && scrolled_.contains({key, shownStorage()});
    }

private:
    StorageId shownStorage() const { return selection_.tensor() ? selection_.tensor()->storageId() : 0; }
    Index anyPosition() { return dice_.between(0, std::max<Index>(std::ssize(document_.lines()) - 1, 0)); }

    std::string anyLine() {
        QString text = dice_.among(kAbusiveLines);
        for (QChar& letter : text) {
            if (letter == u'@') letter = QChar(static_cast<int>(dice_.between('a', 'd')));
            if (letter == u'#') letter = QChar(static_cast<int>(dice_.between('0', '4')));
        }
        return text.toStdString();
    }

    void edit() {
        const Index count = std::ssize(document_.lines());
        const Index kind = count < 3 ? 0 : dice_.between(count > 12 ? 4 : 0, 9);
        const Index at = anyPosition();
        if (kind < 4) {
            std::ignore = document_.replace(dice_.oneIn(3) ? at : count, 0, anyLine());
        } else if (kind < 7) {
            std::ignore = document_.replace(at, 1, kind == 6 ? "" : anyLine());
        } else if (kind < 9) {
            document_.move(at, anyPosition());
        } else {
            document_.setSettings({.workers = static_cast<int>(dice_.between(1, 4))});
        }
    }

    /// By replacing, in place, or by cutting short, as scripts do.
    void rewriteFiles() {
        hasRewritten_ = true;
        const Index factor = dice_.between(1, 99);
        driver_.writeTensors("b.npz", {fmt::format("w = arange(4) * {}", factor)});
        const QByteArray content = contentOfFile(driver_.writeTensors(
            dice_.oneIn(2) ? "a.npy" : "next.npy",
            {fmt::format("a = arange({}).reshape(-1, 4) * {}", dice_.oneIn(4) ? 4096 : 12, factor)}));
        if (dice_.oneIn(2)) driver_.writeFile("a.npy", dice_.oneIn(5) ? content.left(150) : content);
    }

    void disturbTheRun() {
        const Index kind = dice_.between(0, 5);
        if (kind < 3) return window_.workspace().runner().cancel();
        if (kind == 3 && selection_.lineId() != 0) return window_.workspace().runner().rerun(selection_.lineId());
        if (kind == 4) rewriteFiles();
        if (!dice_.oneIn(3)) window_.workspace().runner().run();
    }

    void look() {
        const Index kind = dice_.between(0, 6);
        if (kind < 2)
            return window_.workspace().tabs().showView(dice_.among(window_.workspace().tabs().views())->key());
        if (kind < 5) return driver_.cards().choosePosition(anyPosition());
        if (kind == 5) return selection_.choose(selection_.lineId(), static_cast<int>(dice_.between(0, 2)));
        selection_.setStep(dice_.between(0, 40));
        selection_.setOrder(dice_.oneIn(2) ? WalkOrder::AsRun : WalkOrder::AsWritten);
    }

    static void triggerAny(const QList<QAction*>& actions, const QString& text) {
        const auto found = std::ranges::find(actions, text, &QAction::text);
        QVERIFY2(found != actions.end(), qPrintable(text));
        (*found)->trigger();
    }

    void addAPage() {
        constexpr std::size_t kMaxPages = 3;
        Pages pages = window_.lessons().pages();
        if (pages.size() == kMaxPages) pages.erase(pages.begin());
        Page& page = pages.emplace_back(
            Page{dice_.among(kAbusiveTexts), dice_.among(kAbusiveTexts), window_.workspace().tabs().state()});
        if (!dice_.oneIn(4)) page.question = static_cast<QuestionKind>(dice_.between(0, kQuestionKinds.size() - 1));
        page.choices = {{"0", true}, {dice_.among(kAbusiveTexts).toStdString()}};
        page.view["inspector"] = dice_.oneIn(3);
        document_.setPages(jsonOfPages(pages));
    }

    void useAForm() {
        const FormEntry entry = dice_.among(dice_.among(formGroups()).entries);
        window_.workspace().openForm(entry.make(window_.workspace().formContext()));
        fillInTheForm();
    }

    void dragOverCells() {
        window_.workspace().tabs().showView("values");
        auto* canvas = window_.workspace().tabs().current()->findChild<TensorCanvas*>();
        if (!canvas->isVisible() || !canvas->hasCells()) return;
        const QRect cells = canvas->grid().bounds().toRect();
        dragIn(canvas, anyPointIn(cells), anyPointIn(cells));
        fillInTheForm();
    }

    /// Changes some fields of the form that is open, and mostly adds its line, whether or not that is right.
    void fillInTheForm() {
        const QPointer form = dynamic_cast<LineForm*>(QApplication::activeModalWidget());
        for (Index left = dice_.between(0, 6); form && left > 0; --left) {
            QList<QWidget*> fields = form->findChildren<QWidget*>();
            fields.removeIf([](const QWidget* field) {
                return !field->isVisible() || (field->focusPolicy() & Qt::ClickFocus) == 0;
            });
            if (fields.isEmpty()) break;
            QWidget* field = fields[dice_.between(0, fields.size() - 1)];
            if (auto* box = qobject_cast<QComboBox*>(field); box && box->count() > 0) {
                const int entry = static_cast<int>(dice_.between(0, box->count() - 1));
                // No user can choose a separator.
                if (box->model()->index(entry, 0).flags() & Qt::ItemIsEnabled) box->setCurrentIndex(entry);
            }
            if (auto* check = qobject_cast<QCheckBox*>(field)) check->click();
            if (auto* text = qobject_cast<QLineEdit*>(field)) text->setText(dice_.among(kAbusiveTexts));
            if (dice_.oneIn(8)) edit();
            if (dice_.oneIn(4)) QCoreApplication::processEvents();
        }
        // An outer product of what the lines may come to hold takes gigabytes.
        if (form) dice_.oneIn(4) || form->line().contains("outer") ? form->reject() : form->accept();
    }

    QPoint anyPointIn(const QRect& area) {
        return area.topLeft() + QPoint(static_cast<int>(dice_.between(0, area.width())),
                                       static_cast<int>(dice_.between(0, area.height())));
    }

    /// A command of the tab, or the mouse anywhere on it.
    void poke() {
        View& view = *window_.workspace().tabs().current();
        if (!view.isVisible()) return;
        const Index kind = dice_.between(0, 4);
        if (kind == 0 && !view.actions().isEmpty())
            return view.actions()[dice_.between(0, view.actions().size() - 1)]->trigger();
        const QPointer<QWidget> target = view.childAt(anyPointIn(view.rect()));
        if (!target || !target->isEnabled()) return;
        const QPoint from = anyPointIn(target->rect());
        const QPoint to = kind == 1 ? anyPointIn(target->rect()) : from;
        if (kind == 1 || kind == 2) scrolled_.emplace(view.key(), shownStorage());
        if (kind == 2) {
            QWheelEvent wheel(from, target->mapToGlobal(from), {}, {0, dice_.oneIn(2) ? 240 : -240}, {}, {},
                              Qt::NoScrollPhase, false);
            QApplication::sendEvent(target, &wheel);
            return;
        }
        dragIn(target, from, to);
    }

    void dragIn(const QPointer<QWidget>& target, const QPoint& from, const QPoint& to) {
        for (const QEvent::Type type : {QEvent::MouseButtonPress, QEvent::MouseMove, QEvent::MouseButtonRelease}) {
            if (!target) return;
            const QPoint point = type == QEvent::MouseButtonPress ? from : to;
            QMouseEvent event(type, point, target->mapToGlobal(point),
                              type == QEvent::MouseMove ? Qt::NoButton : Qt::LeftButton,
                              type == QEvent::MouseButtonRelease ? Qt::NoButton : Qt::LeftButton, {});
            QApplication::sendEvent(target, &event);
            // The worksheet changes under the hand.
            if (dice_.oneIn(12)) edit();
            if (dice_.oneIn(6)) QCoreApplication::processEvents();
        }
    }

    Dice dice_;
    WindowDriver driver_;
    MainWindow& window_ = driver_.window();
    Document& document_ = window_.workspace().document();
    Selection& selection_ = window_.workspace().selection();
    bool hasRewritten_ = false;
    std::set<std::pair<QString, StorageId>> scrolled_;
    QTimer dismissal_;
};

}  // namespace

/// STRIDESCOPE_ABUSE_SEED is the first seed, and STRIDESCOPE_ABUSE_ACTIONS the count. Each window has the next seed.
class AbuseTest : public QObject {
    Q_OBJECT

    static constexpr int kActionsPerWindow = 400;
    static constexpr int kActionsPerCheck = 50;
    static constexpr int kLessonSeeds = 1 << 20;

    static void compareWithAFreshEvaluation(WindowDriver& driver) {
        RunControl control;
        const EvaluationPtr fresh = Evaluator().evaluate(driver.document().worksheet(), control).value();
        const Selection& selection = driver.selection();
        QVERIFY(driver.runner().isUpToDate());
        QCOMPARE(selection.evaluation()->lines().size(), fresh->lines().size());
        QCOMPARE(selection.line(), selection.evaluation()->find(selection.lineId()));
        QVERIFY(selection.lineId() == 0 || selection.line());
        for (std::size_t k = 0; k < fresh->lines().size(); ++k) {
            QCOMPARE(gistOf(*selection.evaluation()->lines()[k]), gistOf(*fresh->lines()[k]));
            const LineSummary card = driver.summary(static_cast<int>(k) + 1);
            const LineSummary expected = summaryOf(*fresh->lines()[k], *fresh);
            QCOMPARE(card.badge == "missing" ? "failed" : card.badge, expected.badge);
            // A line does not depend on the names that are merely like one that it misses.
            const auto withoutGuess = [](const QString& detail) { return detail.section(" Did you mean", 0, 0); };
            if (fresh->lines()[k]->id != selection.lineId())
                QCOMPARE(withoutGuess(card.detail), withoutGuess(expected.detail));
        }
    }

    /// The tabs that show no measured time must look as in a window that has seen nothing else.
    static void compareWithAFreshWindow(WindowDriver& driver) {
        ViewTabs& tabs = driver.tabs();
        if (tabs.isCovered() || !QStringList{"values", "layout", "steps", "compare"}.contains(tabs.current()->key()))
            return;
        // A field that is open, or a ring of focus, is no result. A field that closes hands the focus on.
        for (int level = 0; level < 2; ++level) {
            if (QWidget* focused = QApplication::focusWidget()) focused->clearFocus();
        }
        QVERIFY(waitForJobs());
        MainWindow fresh;

        fresh.setAttribute(Qt::WA_ShowWithoutActivating);
        fresh.resize(driver.window().size());
        fresh.show();
        fresh.sessions().show({driver.document().worksheet()});
        QVERIFY(waitForJobs());
        const QJsonObject state = tabs.state();
        for (MainWindow* window : {&driver.window(), &fresh}) {
            window->workspace().tabs().restoreState(state);
            window->workspace().selection().hover(std::nullopt);
        }
        const auto pictureOf = [](MainWindow& window) {
            View* view = window.workspace().tabs().current();
            resetWhatNoSessionKeeps(*view);
            (void)waitForJobs();

            return (view->figure()->isVisible() ? view->figure() : view)->grab().toImage();
        };
        const bool looksAlike =
            QTest::qWaitFor([&] { return waitForJobs() && pictureOf(driver.window()) == pictureOf(fresh); }, 30000);
        if (looksAlike) return;
        const QString stem = QDir::temp().filePath(QString("stridescope-abuse-%1-").arg(QTest::currentDataTag()));
        driver.window().grab().save(stem + "abused.png");
        fresh.grab().save(stem + "fresh.png");
        QFAIL(qPrintable("The tab looks otherwise than in a fresh window: see " + stem + "*.png"));
    }

private Q_SLOTS:
    void theWindowTakesIt_data() {
        QTest::addColumn<int>("seed");
        const int first = qEnvironmentVariableIntValue("STRIDESCOPE_ABUSE_SEED");
        const int asked = qEnvironmentVariableIntValue("STRIDESCOPE_ABUSE_ACTIONS");
        for (int window = 0; window * kActionsPerWindow < (asked > 0 ? asked : 2000); ++window)
            QTest::addRow("%d", first + window) << first + window;
    }

    void theWindowTakesIt() {
        QFETCH(int, seed);
        Abuser abuser(seed);
        WindowDriver& driver = abuser.driver();
        for (int action = 1; action <= kActionsPerWindow; ++action) {
            abuser.act();
            if (action % kActionsPerCheck != 0) continue;
            abuser.comeToRest();
            compareWithAFreshEvaluation(driver);
            if (!QTest::currentTestFailed() && action % (2 * kActionsPerCheck) == 0 && !abuser.isScrolledForItself())
                compareWithAFreshWindow(driver);
            if (QTest::currentTestFailed())
                QFAIL(qPrintable(QString("after %1 actions, with\n%2").arg(action).arg(driver.lines().join(u'\n'))));
        }
        QUndoStack& history = driver.document().undoStack();
        const QStringList reached = driver.lines();
        const int steps = history.index();
        history.setIndex(0);
        QCOMPARE(driver.lines(), kLinesBeforeAbuse);
        QVERIFY(driver.document().worksheet().settings == Settings() && !driver.window().isWindowModified());
        abuser.comeToRest();
        compareWithAFreshEvaluation(driver);
        history.setIndex(steps);
        QCOMPARE(driver.lines(), reached);
    }

    void aLessonTakesItToo_data() { theWindowTakesIt_data(); }
    void aLessonTakesItToo() {
        QFETCH(int, seed);
        Abuser abuser(seed + kLessonSeeds);
        for (int action = 0; action < kActionsPerWindow / 4 && !QTest::currentTestFailed(); ++action)
            action % 2 == 0 ? abuser.study() : abuser.act();
        abuser.comeToRest();
        compareWithAFreshEvaluation(abuser.driver());
        MainWindow& window = abuser.driver().window();
        QCOMPARE(window.workspace().tabs().isVisible(), window.lessons().openQuestion() == nullptr);
        QVERIFY(window.lessons().pages().size() == pagesFromJson(abuser.driver().document().pages()).size());
    }

    /// The window goes while its jobs run, some of which would never end.
    void closingInMidRunIsSafe_data() { theWindowTakesIt_data(); }
    void closingInMidRunIsSafe() {
        QFETCH(int, seed);
        {
            Abuser abuser(~seed);
            MainWindow& window = abuser.driver().window();
            for (int round = 0; round < 3; ++round) {
                window.sessions().show({window.workspace().document().worksheet()});
                window.workspace().addLines("a = arange(1000000).expand(1000000, 1000000)\nb = a.T");
                for (int action = 0; action < 15; ++action) abuser.act();
            }
            window.workspace().runner().run();
            window.workspace().document().undoStack().setClean();
            QVERIFY(window.close());
        }
        QVERIFY(waitForJobs(std::chrono::seconds(60)));
    }
};

STRIDESCOPE_SUITE(AbuseTest);

}  // namespace stridescope::testing

#include "abuse_test.moc"
