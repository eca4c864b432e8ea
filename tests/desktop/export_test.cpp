#include <QClipboard>
#include <QImageReader>
#include <QLineEdit>
#include <QPainter>
#include <QPushButton>
#include <QRegularExpression>
#include <QSvgRenderer>
#include <QXmlStreamReader>

#include "app/desktop/launch.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/suite.h"
#include "widgets/common/notes.h"
#include "widgets/export/panels.h"
#include "widgets/export/svg_device.h"

namespace stridescope::testing {
namespace {

const QStringList kExportedLines{"x = arange(0, 240, 10).reshape(4, 6)", "z = bands(x, depth=1) + 1000", "y = x.T / 2"};

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyViewExportsInEveryFormat() {
        WindowDriver driver(kExportedLines);
        driver.clickLine(2);
        for (View* view : driver.tabs().views()) {
            driver.clickTab(view->key());
            const QString stem = driver.pathOf(view->key());
            for (const char* extension : {".png", ".svg", ".pdf"}) {
                driver.expectFileDialog(stem + extension);
                driver.press("Ctrl+E");
            }
            QCOMPARE(QImage(stem + ".png").size(), view->figure()->size() * 2);
            QCOMPARE(QSvgRenderer(stem + ".svg").defaultSize(), view->figure()->size());
            QVERIFY(contentOfFile(stem + ".svg").contains("<text"));
            for (const char* control : {">Fit<", ">Broadcast<", ">Run again<", ">Predict<", ">Ways<", ">Time both<"})
                QVERIFY2(!contentOfFile(stem + ".svg").contains(control), control);
            QVERIFY(contentOfFile(stem + ".pdf").startsWith("%PDF") &&
                    contentOfFile(stem + ".pdf").contains("/FontName"));
        }
        QVERIFY(driver.messages().isEmpty());
        // Steps has a chart, which must not come as a bitmap.
        QVERIFY(!contentOfFile(driver.pathOf("steps.svg")).contains("<image"));
    }

    // The keys are what --panel takes, so they are promised.
    void eachPanelIsExportedAlone_data() {
        QTest::addColumn<QString>("keys");
        QTest::newRow("values") << "cells curve histogram legend storage";
        QTest::newRow("layout") << "axes cells storage";
        QTest::newRow("steps") << "addresses axes operands-and-result storage-and-address storage-of-the-result";
        QTest::newRow("bands") << "buffers plans timeline";
        QTest::newRow("cache") << "misses-by-step tensors";
        QTest::newRow("compare")
            << "cells-of-the-error cells-of-the-reference cells-of-the-suspect error-along-each-axis legend legend-2";
    }
    void eachPanelIsExportedAlone() {
        QFETCH(QString, keys);
        WindowDriver driver({"a = rand(4, 6)", "b = a + (a > 0.9)"});
        driver.clickLine(2);
        driver.clickTab(QTest::currentDataTag());
        QStringList shown;
        for (const Panel& listed : panelsOf(*driver.tabs().current()->figure())) {
            const QWidget* panel = listed.widget;
            shown << listed.key();
            const QList<QAction*> menu = panel->actions();
            QApplication::clipboard()->clear();
            menu[menu.size() - 2]->trigger();
            QCOMPARE(QApplication::clipboard()->image().size(), panel->size() * 2);
            driver.expectFileDialog(driver.pathOf(shown.last() + ".svg"));
            menu.last()->trigger();
            QCOMPARE(QSvgRenderer(driver.pathOf(shown.last() + ".svg")).defaultSize(), panel->size());
        }
        shown.sort();
        QCOMPARE(shown.join(u' '), keys);
        const Status wrong = driver.window().exporter().writeFigure(driver.pathOf("a.png"), "nothing");
        QVERIFY(!wrong && wrong.error().message.find(shown.first().toStdString()) != std::string::npos);
    }

    void plainStepsShowOnlyTheTensorItsStorageAndTheFormula() {
        QTest::failOnWarning(QRegularExpression("QPainter::begin"));
        WindowDriver driver({"x = arange(100, 160, 10).reshape(2, 3).T"});
        driver.clickLine(1);
        driver.clickTab("steps");
        const auto figure = [&] {
            return driver.window().exporter().writeFigure(driver.pathOf("a.svg"))
                       ? contentOfFile(driver.pathOf("a.svg"))
                       : QByteArray();
        };
        driver.press("M");
        driver.press("Right");
        QVERIFY(figure().contains("address") && figure().contains("Storage of x") && figure().contains(">130<"));
        QVERIFY(!figure().contains("Cursor") && !figure().contains("by step") && !figure().contains("remaining"));
        const QJsonObject plain = driver.tabs().state();
        driver.press("M");
        QVERIFY(figure().contains("Cursor") && figure().contains("by step"));
        driver.tabs().restoreState(plain);
        QVERIFY(!figure().contains("Cursor"));
    }

    void aHeatMapKeepsItsLabelsAndItsColoursInVectorFormats() {
        WindowDriver driver({"a = rand(40, 60)", "b = a + (a > 0.98)"});
        driver.clickTab("compare");
        for (const char* name : {"a.svg", "a.pdf"})
            QVERIFY(driver.window().exporter().writeFigure(driver.pathOf(name)));
        QVERIFY(!contentOfFile(driver.pathOf("a.pdf")).contains("/DCTDecode"));

        // Each text begins inside the clip of its group.
        QXmlStreamReader svg(contentOfFile(driver.pathOf("a.svg")));
        const auto numbersIn = [&](const char* attribute) {
            return svg.attributes().value(attribute).toString().split(QRegularExpression("[^-\\d.]+"),
                                                                      Qt::SkipEmptyParts);
        };
        QRectF clip;
        int texts = 0;
        while (!svg.atEnd()) {
            if (svg.readNext() != QXmlStreamReader::StartElement) continue;
            if (svg.name() == u"clipPath" && svg.readNextStartElement()) {
                const QStringList numbers = numbersIn("d");
                QPolygonF corners;
                for (qsizetype k = 0; k + 1 < numbers.size(); k += 2)
                    corners << QPointF(numbers[k].toDouble(), numbers[k + 1].toDouble());
                clip = corners.boundingRect().adjusted(-2, -2, 2, 2);
            } else if (svg.name() == u"text") {
                const QStringList matrix = numbersIn("transform");
                QVERIFY2(clip.contains(matrix.value(4).toDouble(), matrix.value(5).toDouble()),
                         qPrintable(svg.readElementText()));
                ++texts;
            }
        }
        QVERIFY(texts > 20);
    }

    void theControlsComeBackAfterACopy() {
        WindowDriver driver(kExportedLines);
        driver.clickTab("cache");
        auto* ways = driver.find<QLineEdit>("Ways");
        ways->setFocus();
        driver.trigger("Copy the view as a picture");
        QCOMPARE(QApplication::clipboard()->image().size(), driver.tabs().current()->figure()->size() * 2);
        QVERIFY(ways->isVisible() && driver.window().focusWidget() == ways);
    }

    void anSvgKeepsClipsAndEscapesText() {
        SvgDevice svg({100, 50}, "a < b\x01");
        QPainter painter(&svg);
        painter.translate(5, 0);
        painter.setClipRect(0, 0, 10, 20);
        painter.drawText(0, 10, "<script>");
        painter.end();
        QVERIFY(QSvgRenderer(svg.bytes()).isValid());
        QVERIFY(svg.bytes().contains("&lt;script&gt;</text>") && svg.bytes().contains("M5 0L15 0L15 20L5 20"));
    }

    void aRangeOfStepsBecomesAGif() {
        WindowDriver driver(kExportedLines);
        driver.clickTab("steps");
        driver.selection().setStep(9);
        driver.expectDialog([&](QDialog& form) {
            const auto* accept = form.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
            driver.find<QLineEdit>("Last step")->setText("24");
            QVERIFY(!accept->isEnabled());
            driver.find<QLineEdit>("Last step")->setText("8");
            driver.find<QLineEdit>("Steps a frame")->setText("2");
            driver.clickButton("OK");
        });
        driver.expectFileDialog(driver.pathOf("walk"));
        driver.press("Ctrl+Shift+E");
        QCOMPARE(driver.selection().step(), 9);

        QImageReader gif(driver.pathOf("walk.gif"));
        QCOMPARE(gif.imageCount(), 5);
        const QImage first = gif.read();
        QCOMPARE(first.size(), driver.tabs().current()->figure()->size());
        QCOMPARE(first.pixelColor(0, 0), Qt::white);
        QVERIFY(gif.read() != first);
    }

    void aFailedExportSaysWhyAndLeavesNothing() {
        WindowDriver driver(kExportedLines);
        const auto failureOf = [&](const QStringList& flags) {
            const Status status = Launch::parse(QStringList{"stridescope"} + flags).and_then([&](const Launch& launch) {
                return launch.writeExport(driver.window());
            });
            return status ? QString() : QString::fromStdString(status.error().message);
        };
        const QString old = driver.writeFile("old.gif", "kept");
        driver.clickTab("values");
        QVERIFY(failureOf({"--export", old}).contains("no steps"));
        driver.clickTab("steps");
        QVERIFY(failureOf({"--export", driver.pathOf("nowhere/a.svg")}).contains("nowhere"));
        QVERIFY(failureOf({"--export", driver.pathOf("a.bmp")}).contains(".pdf"));
        QVERIFY(failureOf({"--export", driver.pathOf("a.png"), "--to", "3"}).contains(".gif"));
        QVERIFY(failureOf({"--export", old, "--from", "5", "--to", "3"}).contains("comes before"));
        QVERIFY(!exportAnimation(*driver.tabs().current(), {0, 23}, old, [](double done) { return done < 0.1; }));
        driver.addLine("big = arange(5000)");
        QVERIFY(failureOf({"--export", old, "--every", "1"}).contains("limit is 1,000"));
        driver.clickTab("values");
        driver.addLine("oops +");
        QVERIFY(failureOf({"--export", driver.pathOf("a.png")}).contains("nothing to export"));
        QCOMPARE(contentOfFile(old), "kept");
        QCOMPARE(QDir(driver.pathOf({})).entryList(QDir::Files | QDir::Hidden), QStringList{"old.gif"});
    }

    void theProgramExportsWithNoDisplay() {
        const CommandLine program("stridescope");
        QCOMPARE(program.run({"--lesson", "4", "--page", "2", "--export", "question.svg"}).status, 0);
        QVERIFY(contentOfFile(program.pathOf("question.svg")).contains("read next"));
        QCOMPARE(program.run({"--view", "steps", "--from", "3", "--to", "5", "--export", "a.gif"}).status, 0);
        QCOMPARE(QImageReader(program.pathOf("a.gif")).imageCount(), 3);
        QCOMPARE(program.run({"--export", "nowhere/a.png"}).status, 2);
    }

    void aGifHasTheStepsAndTheSpeedThatWereAskedFor() {
        const CommandLine program("stridescope");
        QCOMPARE(program.run({"--view", "steps", "--from", "010", "--to", "014", "--fps", "040", "--export", "a.gif"})
                     .status,
                 0);
        QImageReader gif(program.pathOf("a.gif"));
        QCOMPARE(gif.imageCount(), 5);
        int milliseconds = 0;
        for (int frame = 0; frame < 4; ++frame) {
            QVERIFY(!gif.read().isNull());
            milliseconds += gif.nextImageDelay();
        }
        QCOMPARE(milliseconds, 100);
        QVERIFY(program.run({"--view", "steps", "--fps", "60", "--export", "a.gif"}).messages.contains("1 to 50"));
    }

    /// Qt knows every locale without the system's files for it.
    void aFigureIsTheSameInEveryLocale() {
        const CommandLine program("stridescope");
        program.write("s.stridescope",
                      "{\"format\": \"stridescope-session\", \"version\": 1, "
                      "\"lines\": [\"a = zeros(8)\", \"b = arange(8) / 7\"], "
                      "\"view\": {\"tab\": \"compare\", \"views\": {\"compare\": {\"measure\": 1}}}}");
        const auto restore = qScopeGuard([before = qgetenv("LC_ALL")] { qputenv("LC_ALL", before); });
        for (const QString locale : {"C", "de_DE", "tr_TR"}) {
            qputenv("LC_ALL", locale.toUtf8() + ".UTF-8");
            QCOMPARE(program.run({"s.stridescope", "--export", locale + ".svg"}).status, 0);
            const QByteArray figure = contentOfFile(program.pathOf(locale + ".svg"));
            QVERIFY2(figure.contains(">0.5<") && figure == contentOfFile(program.pathOf("C.svg")), qPrintable(locale));
        }
    }

    void aLineThatWaitsHasNoCodeUntilItsTurn() {
        WindowDriver driver({"x = arange(3)", "y = exp(x)"});
        driver.clickTab("steps");
        const EvaluationPtr settled = driver.selection().evaluation();
        const auto notesOf = [&](const EvaluationPtr& evaluation) {
            driver.selection().setEvaluation(evaluation);
            driver.selection().choose(settled->lines()[1]->id);
            driver.selection().setStep(evaluation == settled ? 1 : 2);
            driver.settle();
            return dynamic_cast<Notes*>(driver.tabs().current()->inspector())->plainText();
        };
        auto failed = std::make_shared<LineResult>(*settled->lines()[0]);
        failed->value.reset();
        failed->failure = Failure();
        const std::vector<LineResultPtr> mixed{failed, settled->lines()[1]};
        QVERIFY(!notesOf(std::make_shared<const Evaluation>(mixed, Worksheet(), 1)).contains("In NumPy"));
        QVERIFY(notesOf(settled).contains("In NumPy\ny = np.exp(x)"));
    }

    void codeReachesTheClipboardAndTheInspector() {
        WindowDriver driver(kExportedLines);
        driver.clickTab("steps");
        const QString notes = dynamic_cast<Notes*>(driver.tabs().current()->inspector())->plainText();
        QVERIFY2(notes.contains("In NumPy\ny = x.T / 2") && notes.contains("In PyTorch\ny = x.T.double() / 2"),
                 qPrintable(notes));
        driver.trigger("Copy the line as PyTorch");
        QCOMPARE(QApplication::clipboard()->text(), "y = x.T.double() / 2\n");

        driver.addLine("r = rand(1000)");
        driver.expectFileDialog(driver.pathOf("random.npz"));
        driver.trigger("Copy the worksheet as NumPy");
        QVERIFY(QApplication::clipboard()->text().startsWith("import numpy as np\n\nx = np.arange(0, 240, 10)"));
        QVERIFY(QApplication::clipboard()->text().contains(driver.pathOf("random.npz")) &&
                QFile::exists(driver.pathOf("random.npz")));
    }
};

STRIDESCOPE_SUITE(ExportTest);

}  // namespace stridescope::testing

#include "export_test.moc"
