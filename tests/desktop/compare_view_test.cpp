#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QTableView>

#include "app/desktop/launch.h"
#include "app/desktop/workspace/view_tabs.h"
#include "tests/desktop/compare_driver.h"
#include "tests/support/suite.h"
#include "widgets/common/short_name.h"
#include "widgets/common/theme.h"
#include "widgets/compare/axis_error_plot.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {

class CompareViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheMistakeAndHandsOverTheFix() {
        CompareDriver driver({"w = randn(8, 8)", "other = ones(3)", "ported = w.T.flip(0)"});
        QCOMPARE(driver.label("Verdict"), "ported differs from w");
        QCOMPARE(driver.label("Fix"), "ported.permute(1, 0).flip(1)");
        driver.clickButton("Copy NumPy");
        QCOMPARE(QApplication::clipboard()->text(), "ported.transpose(1, 0)[:, ::-1]");
        driver.clickButton("Copy PyTorch");
        QCOMPARE(QApplication::clipboard()->text(), "ported.permute(1, 0).flip(1)");
        driver.clickButton("Add to worksheet");
        QCOMPARE(driver.lines().back(), "fixed = ported.permute(1, 0).flip(1)");
        driver.chooseEntry("Suspect", "fixed");
        QCOMPARE(driver.label("Verdict"), "fixed agrees with w");
    }

    void walksThroughTheDifferencesOfTwoFiles() {
        CompareDriver driver;
        driver.compareTwoFiles();
        auto* table = driver.find<QTableView>("Pairs");
        const QAbstractItemModelTester tester(table->model());
        QCOMPARE(driver.label("Verdict"), "net_2 is the first to differ");
        QCOMPARE(driver.label("Finding"), "The suspect is the reference transposed.");
        QCOMPARE(driver.label("How many differ"), "2 of 3 pairs differ. 2 tensors have no partner.");
        driver.clickButton("Add to worksheet");
        QCOMPARE(driver.lines().size(), 3);
        QCOMPARE(driver.selection().tensor()->shape(), (Shape{6, 6}));

        driver.clickButton("↓ ✗");
        QVERIFY(driver.label("Finding").startsWith("One cell differs: at (1, 2) the suspect has nan"));
        QCOMPARE(driver.canvas("error").current(), (Coordinate{1, 2}));
        QTest::mouseClick(table->viewport(), Qt::LeftButton, {},
                          table->visualRect(table->model()->index(3, 0)).center());
        QCOMPARE(driver.label("Verdict"), "head is only in the reference");

        driver.enter("Renaming rules", "tail=head");
        QCOMPARE(driver.label("Verdict"), "head agrees");
        driver.chooseEntry("Order", "The file's own order");
        QCOMPARE(table->model()->index(0, 0).data(), "net_10");
    }

    void theStepsAndTheListStayUnderThePointer() {
        CompareDriver driver;
        driver.compareTwoFiles();
        const QWidget* table = driver.find("Pairs");
        const QPoint before = table->mapToGlobal(QPoint());
        for (const char* step : {"↓ ✗", "↑ ✗"}) {
            driver.clickButton(step);
            QCOMPARE(table->mapToGlobal(QPoint()), before);
        }
    }

    void theSidesShareTheirColoursUnlessThatHidesOne() {
        CompareDriver driver({"a = arange(24).reshape(4, 6)", "twice = a * 2", "tiny = a / 100"});
        const auto rangeOf = [&](const char* side) { return driver.canvas(side).colourScale().range; };
        driver.chooseEntry("Reference", "a");
        QCOMPARE(rangeOf("reference"), (ValueRange{0, 23}));
        QCOMPARE_LT(rangeOf("suspect").highest, 0.24);
        driver.chooseEntry("Suspect", "twice");
        QCOMPARE(rangeOf("reference"), (ValueRange{0, 46}));
        QCOMPARE(rangeOf("suspect"), rangeOf("reference"));
    }

    void explainsAndShowsTheCellsThatStayWrong() {
        CompareDriver driver({"a = randn(40, 40)", "b = where(arange(1600).reshape(40, 40) == 87, 1e30, a.T)"});
        QCOMPARE(driver.label("Fix"), "b.permute(1, 0)");
        QVERIFY2(driver.label("Caveat").contains("leaves 1 wrong"), qPrintable(driver.label("Caveat")));
        QCOMPARE(driver.canvas("error").current(), (Coordinate{7, 2}));
        QVERIFY2(driver.notes().simplified().contains("mismatches 1 "), qPrintable(driver.notes()));
        driver.clickButton("Show the result");
        QCOMPARE(driver.canvas("error").current(), (Coordinate{2, 7}));
        driver.clickButton("Add to worksheet");
        QCOMPARE(driver.lines().back(), "fixed = b.permute(1, 0)");
    }

    void comparesTheLinesThatLoadAndOffersTheirFiles() {
        CompareDriver driver;
        const QString first = driver.writeTensors("first.npz", {"p = ones(3)", "q = zeros(3)"});
        const QString second = driver.writeTensors("second.npz", {"p = zeros(3)", "q = ones(3)"});
        driver.addLine(QString("a = load('%1', 'p')").arg(first));
        driver.addLine(QString("b = load('%1', 'q')").arg(second));
        QCOMPARE(driver.label("Verdict"), "b agrees with a");
        driver.clickButton("Whole files");
        QCOMPARE(driver.label("Verdict"), "p is the first to differ");
    }

    void comparesRawBytesAsTheirLineReadsThem() {
        CompareDriver driver;
        driver.addLine(QString("a = load('%1')").arg(driver.writeTensors("a.npy", {"a = tensor([65, 66], uint8)"})));
        driver.addLine(QString("b = load_raw('%1', uint8)").arg(driver.writeFile("b.bin", "AB")));
        QCOMPARE(driver.label("Verdict"), "b agrees with a");
        QCOMPARE(driver.find<QComboBox>("Suspect")->findText("b.bin"), -1);
    }

    void itsSidesAndOptionsAreUnsavedWork() {
        CompareDriver driver;
        driver.compareTwoFiles();
        QVERIFY(driver.window().isWindowModified());
        driver.enter("atol", "100");
        QCOMPARE(driver.label("Verdict"), "net_10 is the first to differ");
        driver.document().undoStack().undo();
        driver.settle();
        QCOMPARE(driver.label("Verdict"), "net_2 is the first to differ");
        driver.document().undoStack().undo();
        driver.settle();
        QCOMPARE(driver.label("Verdict"), "Choose a reference and a suspect");
        QVERIFY(!driver.window().isWindowModified());
    }

    void saysThatAFileChangedSinceTheSessionWasSaved() {
        CompareDriver driver;
        driver.compareTwoFiles();
        driver.expectFileDialog(driver.pathOf("hunt"));
        driver.press("Ctrl+S");
        driver.press("Ctrl+N");
        driver.writePort("zeros(6, 6)");
        driver.drop(driver.pathOf("hunt.stridescope"));
        QVERIFY2(driver.notice("Data files").startsWith("port.safetensors has changed since the session was saved."),
                 qPrintable(driver.notice("Data files")));
    }

    void longNamesKeepTheirNumbers() {
        const QFontMetrics metrics(theme().text);
        const QString name = "model.language_model.layers.17.mlp.experts.203.down_proj.weight";
        for (int width = metrics.horizontalAdvance(name); width > 160; width -= 7) {
            const QString shown = shortenedName(name, metrics, width);
            QVERIFY2(shown.contains("17.") && shown.contains(".203."), qPrintable(shown));
            QCOMPARE_LE(metrics.horizontalAdvance(shown), width);
        }
    }

    void followsARewrittenFile() {
        CompareDriver driver;
        driver.compareTwoFiles();
        driver.writePort("randn(6, 6, seed=2)");
        QTRY_COMPARE(driver.label("Verdict"), "net_10 is the first to differ");
    }

    void linksThePicturesAndTheCharts() {
        CompareDriver driver({"a = randn(200, 300)", "b = a.clone()", "b[150] = 9"});
        TensorCanvas& suspect = driver.canvas("suspect");
        QTest::mouseClick(&suspect, Qt::LeftButton, {}, suspect.rect().center());
        driver.clickButton("+");
        QVERIFY(suspect.viewport().zoom && suspect.current());
        for (const char* side : {"reference", "error"}) {
            QVERIFY(driver.canvas(side).viewport() == suspect.viewport());
            QCOMPARE(driver.canvas(side).current(), suspect.current());
        }
        auto* plot = driver.find<AxisErrorPlot>("Error along each axis");
        const QCPAxisRect& rows = *plot->axisRect(0);
        QTest::mouseClick(plot, Qt::LeftButton, {},
                          {qRound(rows.axis(QCPAxis::atBottom)->coordToPixel(151)), rows.center().y()});
        QCOMPARE(suspect.current()->front(), 150);
        driver.clickButton("Worst");
        QVERIFY(driver.canvas("error").grid().showsNumbers());
    }

    void takesTolerancesAndRefusesWrongOnes() {
        CompareDriver driver({"a = ones(4)", "b = a + arange(4) / 8"});
        driver.enter("atol", "-1");
        QVERIFY(driver.label("Problem").contains("0 or more"));
        QCOMPARE(driver.label("Verdict"), "b differs from a");
        driver.enter("atol", "0.5");
        QCOMPARE(driver.label("Verdict"), "b agrees with a");
    }

    void saysWhyItCannotCompare() {
        CompareDriver driver({"a = ones(2, 3)", "b = ones(3, 2)"});
        QVERIFY(driver.label("Caveat").startsWith("Several fixes fit"));
        driver.chooseEntry("Which fix", "Fix 2");
        QCOMPARE(driver.label("Fix"), "b.permute(1, 0)");
        driver.expectFileDialog(driver.writeFile("cut.npy", "\x93NUMPY"));
        driver.chooseEntry("Suspect", "A file…");
        QVERIFY2(driver.label("Finding").contains("cut.npy"), qPrintable(driver.label("Finding")));
    }

    void saysWhatItAssumedOfAFile() {
        CompareDriver driver;
        driver.expectFileDialog(driver.writeFile("plain.tsv", "1.5\t2\n3\t4\n"));
        driver.expectFileDialog(driver.writeFile("dirty.tsv", "about 1.5\t2\n3\t4\n"));
        driver.clickButton("Compare two files");
        const QString shown = driver.notes();
        QVERIFY2(shown.contains("Assumed of the suspect\nThe values begin on line 2"), qPrintable(shown));
        QVERIFY(!shown.contains("Assumed of the reference"));
    }

    void isKeptInTheSession() {
        CompareDriver driver;
        driver.compareTwoFiles();
        driver.enter("rtol", "0.125");
        driver.clickButton("↓ ✗");
        driver.clickButton("+");
        driver.clickButton("Mean error");
        const QJsonObject state = driver.tabs().view("compare")->state();
        driver.expectFileDialog(driver.pathOf("hunt.stridescope"));
        QVERIFY(driver.window().sessions().saveAs());

        WindowDriver reopened;
        QVERIFY(reopened.window().sessions().openLines(driver.pathOf("hunt.stridescope")));
        reopened.settle();
        QCOMPARE(reopened.find<QLabel>("Verdict")->text(), "net_10 differs");
        QCOMPARE(reopened.tabs().view("compare")->state(), state);
    }

    void isKeptIfALineIsChosenWhileTheSessionOpens() {
        CompareDriver driver({"x = 1"});
        driver.compareTwoFiles();
        driver.expectFileDialog(driver.pathOf("hunt"));
        driver.press("Ctrl+S");
        driver.press("Ctrl+N");
        QVERIFY(driver.window().sessions().openLines(driver.pathOf("hunt.stridescope")));
        driver.cards().choosePosition(0);
        driver.settle();
        driver.press("Ctrl+S");
        QVERIFY(contentOfFile(driver.pathOf("hunt.stridescope")).contains("reference.npz"));
    }

    void itsFilesAreFoundAfterTheyMoved_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("tab");
        QTest::newRow("only compared") << "x = 1" << "compare";
        QTest::newRow("behind another tab") << "x = ones(2)" << "values";
        QTest::newRow("loaded too") << "x = load('./port.safetensors', 'tail')" << "compare";
    }

    void itsFilesAreFoundAfterTheyMoved() {
        QFETCH(const QString, line);
        QFETCH(const QString, tab);
        CompareDriver driver;
        driver.compareTwoFiles();
        driver.clickButton("↓ ✗");
        driver.clickTab("values");
        driver.addLine(line);
        driver.clickTab(tab);
        driver.expectFileDialog(driver.pathOf("hunt"));
        driver.press("Ctrl+S");
        driver.press("Ctrl+N");
        QVERIFY(QDir().mkpath(driver.pathOf("moved")));
        for (const QString name : {"reference.npz", "port.safetensors"})
            QVERIFY(QFile::rename(driver.pathOf(name), driver.pathOf("moved/" + name)));
        driver.drop(driver.pathOf("hunt.stridescope"));
        QVERIFY(driver.notice("Data files").contains("port.safetensors is missing. That goes for 1 other file too."));

        driver.expectFileDialog(driver.pathOf("moved/port.safetensors"));
        driver.clickButton("Find it");
        QVERIFY(driver.notice("Data files").isEmpty() && driver.window().isWindowModified());
        driver.clickTab("compare");
        QCOMPARE(driver.label("Verdict"), "net_10 differs");
        driver.document().undoStack().undo();
        QVERIFY(!driver.notice("Data files").isEmpty() && !driver.window().isWindowModified());
        driver.document().undoStack().redo();
        driver.press("Ctrl+S");
        QVERIFY(contentOfFile(driver.pathOf("hunt.stridescope")).contains("moved/reference.npz"));
    }

    void takesTwoFilesFromTheCommandLine() {
        WindowDriver driver;
        const Launch launch = Launch::parse({"stridescope", driver.writeTensors("a.npy", {"a = randn(5)"}),
                                             driver.writeTensors("b.npy", {"b = randn(5) * 2"}), "--view", "compare"})
                                  .value();
        QVERIFY(launch.fill(driver.window()) && launch.point(driver.window()));
        driver.settle();
        QCOMPARE(driver.find<QLabel>("Verdict")->text(), "b.npy differs from a.npy");
        QCOMPARE(driver.find<QLabel>("Fix")->text(), "b / 2");
    }
};

STRIDESCOPE_SUITE(CompareViewTest);

}  // namespace stridescope::testing

#include "compare_view_test.moc"
