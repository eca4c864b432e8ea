#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QJsonArray>
#include <QJsonDocument>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QRadioButton>
#include <QScrollBar>
#include <QTextBlock>

#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/lessons/page_text.h"
#include "widgets/lessons/question_board.h"

namespace stridescope::testing {
namespace {

/// "@7" clicks the cell at that address, "!Text" presses that button, and anything else is typed. lesson-answers.json
/// has a list of these for each lesson, worked out apart from the engine.
void giveAnswer(WindowDriver& driver, const QString& answer) {
    if (answer.startsWith(u'!')) return driver.clickButton(answer.mid(1));
    if (!answer.startsWith(u'@')) {
        driver.type(answer);
        return driver.press("Return");
    }
    auto* board = driver.find<QuestionBoard>("Question");
    QTest::mouseClick(board, Qt::LeftButton, {}, board->cellRect(answer.mid(1).toInt()).center().toPoint());
    driver.settle();
}

QString pageTextOf(WindowDriver& driver) {
    return driver.find<PageText>("Lesson page")->toPlainText();
}

/// Whether a part of the middle of the window can be reached only by scrolling.
bool viewScrolls(WindowDriver& driver) {
    const auto* page = driver.tabs().current()->parentWidget()->parentWidget();
    return std::ranges::any_of(page->findChildren<QScrollBar*>(), &QWidget::isVisible);
}

bool showsTheAnswer(WindowDriver& driver) {
    MainWindow& window = driver.window();
    return window.workspace().tabs().isVisible() || window.workspace().worksheet().isVisible() ||
           window.findChild<QDockWidget*>("inspectorDock")->isVisible();
}

void openPages(WindowDriver& driver, const QString& line, const Pages& pages) {
    driver.window().sessions().show({{{{1, line.toStdString()}}}, "{}", jsonOfPages(pages)});
    driver.settle();
}

}  // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void eachLessonPlaysThrough_data() {
        QTest::addColumn<QStringList>("answers");
        const QJsonArray lessons =
            QJsonDocument::fromJson(contentOfFile(QCoreApplication::applicationDirPath() + "/lesson-answers.json"))
                .array();
        QCOMPARE(lessons.size(), std::ssize(shippedLessons()));
        for (int lesson = 0; lesson < lessons.size(); ++lesson) {
            QTest::addRow("%d. %s", lesson + 1, qPrintable(shippedLessons()[lesson].title))
                << lessons[lesson].toVariant().toStringList();
        }
    }

    void eachLessonPlaysThrough() {
        QFETCH(QStringList, answers);
        WindowDriver driver({}, {1280, 720});
        driver.trigger(QTest::currentDataTag());
        const LessonPlayer& lessons = driver.window().lessons();
        for (std::size_t number = 0; number < lessons.pages().size(); ++number) {
            if (number > 0) driver.clickButton("Next");
            const Page& page = lessons.pages()[number];
            QCOMPARE(lessons.page(), number);
            QVERIFY(pageTextOf(driver).startsWith(page.title));
            if (page.question) {
                QVERIFY(!showsTheAnswer(driver) && !answers.isEmpty() && !page.hint.isEmpty());
                giveAnswer(driver, answers.takeFirst());
                QVERIFY2(pageTextOf(driver).contains("Right: "), qPrintable(pageTextOf(driver)));
            }
            QVERIFY2(driver.tabs().isVisible() && !viewScrolls(driver), qPrintable(page.title));
            QCOMPARE(driver.tabs().current()->key(), page.view["tab"].toString());
            QCOMPARE(qText(driver.selection().line()->text), page.view["source"].toString());
        }
        QVERIFY(answers.isEmpty() && driver.messages().isEmpty() && !driver.window().isWindowModified());
    }

    void theAnswerComesOnlyAfterTheGuess() {
        WindowDriver driver;
        driver.trigger("4. The cursor");
        driver.press("PgDown");
        driver.press("F9");
        driver.press("Ctrl+1");
        driver.press("F8");
        driver.press("F8");
        QVERIFY(!showsTheAnswer(driver) && !pageTextOf(driver).contains("One addition"));
        giveAnswer(driver, "eight");
        QVERIFY(driver.window().lessons().openQuestion() != nullptr);
        giveAnswer(driver, "@5");
        QVERIFY(!showsTheAnswer(driver));
        driver.clickButton("Show answer");
        QVERIFY(pageTextOf(driver).contains("You said: 5") && pageTextOf(driver).contains("= 8"));
        QVERIFY(pageTextOf(driver).contains("One addition"));
        QCOMPARE(driver.selection().step(), 1);

        driver.press("PgDown");
        driver.press("PgDown");
        QVERIFY(pageTextOf(driver).contains("The answer: 4"));
        driver.press("PgUp");
        QVERIFY(pageTextOf(driver).contains("You said: 5"));
        driver.trigger("Ask the questions again");
        QVERIFY(!showsTheAnswer(driver));
        driver.press("F4");
        QVERIFY(driver.window().workspace().worksheet().isVisible() && driver.tabs().isVisible());
    }

    void aStudentTriesAgainTakesAHintAndGetsAScore() {
        WindowDriver driver;
        const QJsonObject view{{"line", 1}, {"cell", QJsonArray{1, 1}}};
        openPages(
            driver, "t = arange(100, 220, 10).reshape(3, 4)[1:].T",
            {{"Strides", {}, view, QuestionKind::WhatStrides},
             {.title = "Address", .view = view, .question = QuestionKind::Address, .hint = "Mind the **offset**."},
             {"Shape", {}, view, QuestionKind::WhatShape},
             {.title = "Why",
              .view = view,
              .question = QuestionKind::Choice,
              .choices = {{"<b>Luck</b>", false, "<i>Never</i> luck."}, {"Strides", true}}}});
        const auto remark = [&] { return driver.find<QLabel>("Remark")->text(); };
        giveAnswer(driver, "[1, 4]");
        driver.clickButton("Next");

        giveAnswer(driver, "@5");
        QVERIFY2(remark().contains("Not 5") && remark().contains("forgets the offset"), qPrintable(remark()));
        giveAnswer(driver, "72");
        QVERIFY(remark().contains("counts bytes") && !pageTextOf(driver).contains("Mind"));
        driver.clickButton("Hint");
        driver.press("PgUp");
        driver.press("PgDown");
        QVERIFY(remark().contains("Not 72") && pageTextOf(driver).contains("Hint: Mind the offset."));
        giveAnswer(driver, "@9");
        for (int press = 0; press < 3; ++press) driver.press("PgDown");

        giveAnswer(driver, "!<b>Luck</b>");
        QCOMPARE(remark(), "✗ No. <i>Never</i> luck. Try again.");
        giveAnswer(driver, "!Strides");
        driver.clickButton("Score");
        for (const char* words : {"3 of 4 right, 1 at the first try.", "right at try 3, with the hint", "answer shown"})
            QVERIFY2(pageTextOf(driver).contains(words), qPrintable(pageTextOf(driver)));
        driver.trigger("Ask the questions again");
        QVERIFY(driver.window().lessons().page() == 0U && !showsTheAnswer(driver) && remark().isEmpty());
    }

    void aTeacherWritesAMultipleChoice() {
        WindowDriver driver({"x = zeros(2, 3)"});
        driver.clickLine(1);
        driver.expectDialog([&](QDialog&) {
            driver.find<QComboBox>("Question")->setCurrentIndex(static_cast<int>(QuestionKind::Choice) + 1);
            for (const char* number : {"1", "2", "3"})
                driver.find<QLineEdit>(QString("Choice ") + number)->setText(number);
            driver.find<QRadioButton>("Choice 3 is right")->click();
            driver.find<QLineEdit>("Remark on choice 1")->setText("Too few.");
            driver.find<QPlainTextEdit>("Hint")->setPlainText("Count.");
            driver.find<QPlainTextEdit>("Try it")->setPlainText("Press it.");
            driver.clickButton("OK");
        });
        driver.press("Ctrl+M");
        const Page page = pagesFromJson(driver.document().pages()).front();
        QVERIFY(page.choices == (std::vector<Choice>{{"1", false, "Too few."}, {"2"}, {"3", true}}));
        QCOMPARE(page.hint, "Count.");
        QVERIFY(!pageTextOf(driver).contains("Try it"));
        giveAnswer(driver, "!3");
        QVERIFY(pageTextOf(driver).contains("Right: 3.") && pageTextOf(driver).contains("Try it: Press it."));
    }

    void exportingALessonLeavesTheWindowAsItWas() {
        WindowDriver driver;
        driver.window().frame().setAppearance({ThemeChoice::Dark});
        openPages(driver, "x = arange(3)",
                  {{"Walk", {}, {{"tab", "steps"}, {"step", 1}}}, {"Cells", {}, {{"tab", "values"}}}});
        const QJsonObject before = driver.tabs().state();
        driver.expectFileDialog(driver.pathOf("walk.html"));
        driver.trigger("Export the lesson as a web page");
        QTRY_VERIFY_WITH_TIMEOUT(contentOfFile(driver.pathOf("walk.html")).contains("--paper:#ffffff"), 60'000);
        QVERIFY(theme().isDark && driver.messages().isEmpty());
        QCOMPARE(driver.tabs().state(), before);
    }

    void theViewsFitBetweenALessonAndTheInspector() {
        WindowDriver driver({}, {1280, 720});
        driver.trigger("10. Bands and threads");
        driver.press("F10");
        QVERIFY(driver.window().findChild<QDockWidget*>("inspectorDock")->isVisible());
        for (const char* key : {"layout", "steps", "bands", "cache"}) {
            driver.clickTab(key);
            QVERIFY2(!viewScrolls(driver), key);
        }
    }

    void theWorksheetGetsItsWidthBack() {
        WindowDriver driver({}, {1280, 720});
        const int before = driver.window().frame().worksheetDock().width();
        driver.trigger("4. The cursor");
        driver.press("F9");
        QVERIFY(driver.window().frame().worksheetDock().width() > before);
        driver.press("F4");
        QCOMPARE(driver.window().frame().worksheetDock().width(), before);
    }

    void aLessonGrowsWithTheWindow() {
        WindowDriver driver({}, {1920, 1080});
        driver.trigger("4. The cursor");
        QTRY_COMPARE(theme().scale, 1.5);
        driver.window().resize(1600, 900);
        QTRY_COMPARE(theme().scale, 1.25);
        driver.press("F4");
        QTRY_COMPARE(theme().scale, 1.0);
    }

    void codeOnAPageIsNotBrokenAndCopiesAsItWasWritten() {
        WindowDriver driver;
        openPages(driver, "x = ones(2)", {{"T", "Try `x != x[1, 2]` on the shape (2, 3)."}});
        auto* text = driver.find<PageText>("Lesson page");
        QVERIFY(!text->document()->toRawText().contains("1, 2") && !text->document()->toRawText().contains("2, 3"));
        text->selectAll();
        text->copy();
        QVERIFY(QApplication::clipboard()->text().endsWith("Try x != x[1, 2] on the shape (2, 3)."));
    }

    void theLastPageLeadsToTheNextLesson() {
        WindowDriver driver;
        driver.trigger("1. Flat storage");
        driver.trigger("7. Walk through it");
        driver.clickButton("Next lesson");
        QVERIFY(pageTextOf(driver).startsWith(shippedLessons()[1].title));
    }

    void aTeacherWritesALesson() {
        WindowDriver driver({"x = zeros(2, 3)", "y = x.T"});
        LessonPlayer& lessons = driver.window().lessons();
        const auto write = [&](const QString& title, int kind) {
            driver.expectDialog([&driver, title, kind](QDialog&) {
                QTest::keyClicks(driver.find<QLineEdit>("Title"), title);
                QTest::keyClicks(driver.find<QPlainTextEdit>("Text"), "Look **closely**.");
                driver.find<QComboBox>("Question")->setCurrentIndex(kind);
                driver.clickButton("OK");
            });
            driver.press("Ctrl+M");
        };
        driver.clickLine(2);
        write("Intro", 0);
        QVERIFY(pageTextOf(driver).contains("Look closely."));
        write("Quiz", static_cast<int>(QuestionKind::WhatShape) + 1);
        QCOMPARE(lessons.page(), 1U);
        driver.trigger("Move this page earlier");
        QCOMPARE(lessons.page(), 0U);
        QCOMPARE(lessons.pages()[0].title, "Quiz");
        driver.trigger("Delete this page");
        QCOMPARE(lessons.pages().size(), 1U);
        driver.trigger("Undo edit lesson");
        QCOMPARE(lessons.pages()[0].title, "Quiz");

        // The page follows its line, and the answer follows the worksheet.
        QVERIFY(driver.document().replace(0, 1, "n = 7\nx = zeros(n, 5)"));
        driver.expectFileDialog(driver.pathOf("mine"));
        driver.trigger("Save");
        driver.trigger("New");
        QVERIFY(!lessons.page() && driver.window().workspace().worksheet().isVisible());
        driver.drop(driver.pathOf("mine.stridescope"));
        giveAnswer(driver, "5, 7");
        QVERIFY(pageTextOf(driver).contains("Right: "));
        QCOMPARE(driver.chosenLine(), 3);

        driver.expectDialog([&](QDialog&) {
            driver.find<QLineEdit>("Title")->setText("Quiz one");
            driver.clickButton("OK");
        });
        driver.trigger("Edit this page");
        QVERIFY(pageTextOf(driver).startsWith("Quiz one"));
    }

    void aLongPageStartsAtItsTopAndALongChoiceWraps() {
        WindowDriver driver;
        const std::string words = "The strides of the two axes trade places, while every cell stays where it was";
        openPages(driver, "x = ones(2)",
                  {{.title = "Long",
                    .text = QString("Words.\n\n").repeated(200),
                    .question = QuestionKind::Choice,
                    .choices = {{words, true}, {"No"}}}});
        driver.window().resize(1000, 600);
        driver.settle();
        QCOMPARE(driver.find<PageText>("Lesson page")->verticalScrollBar()->value(), 0);
        giveAnswer(driver, u'!' + qText(words).replace(" where", "\nwhere"));
        QVERIFY(pageTextOf(driver).contains("Right: "));
    }

    void aPageStaysText() {
        WindowDriver driver;
        const QString picture = driver.pathOf("red.png");
        QImage red(40, 40, QImage::Format_RGB32);
        red.fill(Qt::red);
        QVERIFY(red.save(picture));
        openPages(driver, "x = ones(2)",
                  {{"<b>Title</b>",
                    QStringLiteral("![a](%1) <img src='%1'> [link](file://%1) <https://example.org>").arg(picture)}});
        const QTextDocument& shown = *driver.find<PageText>("Lesson page")->document();
        QVERIFY(shown.toPlainText().contains("<b>Title</b>") && shown.toPlainText().contains("<img src"));
        QVERIFY(shown.toPlainText().contains("[image]") && shown.toPlainText().contains("link"));
        for (const QTextFormat& format : shown.allFormats())
            QVERIFY(!format.isImageFormat() && !format.hasProperty(QTextFormat::AnchorHref));
    }

    void aQuestionThatCannotBeAskedSaysWhy() {
        WindowDriver driver;
        for (const QuestionKindName& kind : kQuestionKinds) {
            openPages(driver, "x = missing + 1", {{"Broken", {}, {{"line", 99}, {"step", -4}}, kind.kind}});
            QVERIFY(pageTextOf(driver).contains("No question."));
            openPages(driver, "x = zeros(0, 2).T", {{"Empty", {}, {{"cell", "?"}, {"step", 1e9}}, kind.kind}});
            if (driver.window().lessons().openQuestion() != nullptr) driver.press("PgDown");
            QVERIFY(driver.tabs().isVisible());
        }
        QCOMPARE(pagesFromJson("[7, {\"title\": [], \"question\": {\"kind\": \"riddle\"}}]").size(), 2U);
    }
};

STRIDESCOPE_SUITE(LessonsTest);

}  // namespace stridescope::testing

#include "lessons_test.moc"
