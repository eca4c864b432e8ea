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
#include "widgets/export/svg_device.h"

namespace stridescope::testing {
namespace {

const QStringList kExportedLines{"x = arange(0, 240, 10).reshape(4, 6)", "z = bands(x, depth=1) + 1000", "y = x.T / 2"};

QByteArray exportedBytes(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

}  // namespace

class ExportTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void everyViewExportsInEveryFormat() {
        WindowDriver driver(kExportedLines);
        driver.clickLine(2);
        for (View* view : driver.window().tabs().views()) {
            driver.clickTab(view->key());
            const QString stem = driver.pathOf(view->key());
            for (const char* extension : {".png", ".svg", ".pdf"}) {
                driver.expectFileDialog(stem + extension);
                driver.press("Ctrl+E");
            }
            QCOMPARE(QImage(stem + ".png").size(), view->figure()->size() * 2);
            QCOMPARE(QSvgRenderer(stem + ".svg").defaultSize(), view->figure()->size());
            QVERIFY(exportedBytes(stem + ".svg").contains("<text"));
            for (const char* control : {">Fit<", ">Broadcast<", ">Run again<", ">Predict<", ">Ways<", ">Time both<"})
                QVERIFY2(!exportedBytes(stem + ".svg").contains(control), control);
            QVERIFY(exportedBytes(stem + ".pdf").startsWith("%PDF") &&
                    exportedBytes(stem + ".pdf").contains("/FontName"));
        }
        QVERIFY(driver.messages().isEmpty());
        // Steps has a chart, which must not come as a bitmap.
        QVERIFY(!exportedBytes(driver.pathOf("steps.svg")).contains("<image"));
    }

    void aHeatMapKeepsItsLabelsAndItsColoursInVectorFormats() {
        WindowDriver driver({"a = rand(40, 60)", "b = a + (a > 0.98)"});
        driver.clickTab("compare");
        for (const char* name : {"a.svg", "a.pdf"})
            QVERIFY(driver.window().exporter().writeFigure(driver.pathOf(name)));
        QVERIFY(!exportedBytes(driver.pathOf("a.pdf")).contains("/DCTDecode"));

        // Each text begins inside the clip of its group.
        QXmlStreamReader svg(exportedBytes(driver.pathOf("a.svg")));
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
        QCOMPARE(QApplication::clipboard()->image().size(), driver.window().tabs().current()->figure()->size() * 2);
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

    void aStretchOfStepsBecomesAGif() {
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
        QCOMPARE(first.size(), driver.window().tabs().current()->figure()->size());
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
        QVERIFY(
            !exportAnimation(*driver.window().tabs().current(), {0, 23}, old, [](double done) { return done < 0.1; }));
        driver.addLine("big = arange(5000)");
        QVERIFY(failureOf({"--export", old, "--every", "1"}).contains("limit is 1,000"));
        driver.clickTab("values");
        driver.addLine("oops +");
        QVERIFY(failureOf({"--export", driver.pathOf("a.png")}).contains("nothing to export"));
        QCOMPARE(exportedBytes(old), "kept");
        QCOMPARE(QDir(driver.pathOf({})).entryList(QDir::Files | QDir::Hidden), QStringList{"old.gif"});
    }

    void theProgramExportsWithNoDisplay() {
        const CommandLine program("stridescope");
        QCOMPARE(program.run({"--lesson", "4", "--page", "2", "--export", "question.svg"}).status, 0);
        QVERIFY(exportedBytes(program.pathOf("question.svg")).contains("read next"));
        QCOMPARE(program.run({"--view", "steps", "--from", "3", "--to", "5", "--export", "a.gif"}).status, 0);
        QCOMPARE(QImageReader(program.pathOf("a.gif")).imageCount(), 3);
        QCOMPARE(program.run({"--export", "nowhere/a.png"}).status, 2);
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
            return dynamic_cast<Notes*>(driver.window().tabs().current()->inspector())->plainText();
        };
        auto failed = std::make_shared<LineResult>(*settled->lines()[0]);
        failed->value.reset();
        failed->failure = Failure();
        const std::vector<LineResultPtr> mixed{failed, settled->lines()[1]};
        QVERIFY(!notesOf(std::make_shared<const Evaluation>(mixed, Settings(), 1)).contains("In NumPy"));
        QVERIFY(notesOf(settled).contains("In NumPy\ny = np.exp(x)"));
    }

    void codeReachesTheClipboardAndTheInspector() {
        WindowDriver driver(kExportedLines);
        driver.clickTab("steps");
        const QString notes = dynamic_cast<Notes*>(driver.window().tabs().current()->inspector())->plainText();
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
