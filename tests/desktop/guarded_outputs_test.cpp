#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/compare/compare_view.h"

namespace stridescope::testing {

/// No dialog and no flag replaces an input, or any other file without asking.
class GuardedOutputsTest : public QObject {
    Q_OBJECT

    /// Gives a command a name without its extension, and replies to the question about the file that this makes.
    static void writeOver(WindowDriver& driver, const QString& command, const QString& stem,
                          QMessageBox::StandardButton reply = QMessageBox::Yes) {
        if (command == "Save with data") driver.expectAnswer("Pack them");
        if (command == "Export steps as a GIF") driver.expectDialog([](QDialog& form) { form.accept(); });
        driver.expectFileDialog(driver.pathOf(stem));
        driver.expectQuestion(reply);
        driver.trigger(command);
        QVERIFY(driver.hasMetEveryDialog());
    }

private Q_SLOTS:
    void noDialogReplacesAnInput_data() {
        QTest::addColumn<QString>("extension");
        QTest::newRow("Save as") << ".stridescope";
        QTest::newRow("Save with data") << ".stridepack";
        QTest::newRow("Save tensor as") << ".npy";
        QTest::newRow("Export the view") << ".png";
        QTest::newRow("Export steps as a GIF") << ".gif";
        QTest::newRow("Export a NumPy script") << ".py";
        QTest::newRow("Copy the worksheet as PyTorch") << ".npz";
    }

    void noDialogReplacesAnInput() {
        QFETCH(QString, extension);
        WindowDriver driver;
        const QString compared = driver.writeTensors("b.npy", {"b = ones(2)"});
        const QStringList inputs{driver.writeTensors("a.npy", {"a = arange(2)"}), compared,
                                 driver.writeFile("lines.txt", "a = load('a.npy')\nr = rand(1000) + 1\n")};
        driver.drop(inputs.back());
        driver.tabs().compareView().choose({CompareSource::file(compared), {CompareSource::Kind::Name, "a"}});
        driver.clickTab("steps");
        for (const QString& input : inputs) {
            const QByteArray before = contentOfFile(input);
            const QString stem = "to-" + QFileInfo(input).baseName();
            QVERIFY(QFile::link(input, driver.pathOf(stem + extension)));
            writeOver(driver, QTest::currentDataTag(), stem);
            QVERIFY2(driver.messages().back().contains("would replace the input"),
                     qPrintable(driver.messages().back()));
            QCOMPARE(contentOfFile(input), before);
        }

        const QString other = driver.writeFile("other" + extension, "kept");
        writeOver(driver, QTest::currentDataTag(), "other", QMessageBox::Cancel);
        QCOMPARE(contentOfFile(other), "kept");
    }

    void aTensorMayReplaceItsOwnFile() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("a.npy", {"a = arange(2)"}));
        driver.addLine("b = a + 5");
        writeOver(driver, "Save tensor as", "a");
        driver.press("F5");
        QCOMPARE(cellsText(*driver.selection().tensor()), "10 11");
    }

    void theDataFileOfAScriptIsAskedAboutAndGuarded() {
        WindowDriver driver({"r = rand(1000)"});
        const QString data = driver.writeTensors("s-data.npz", {"a = arange(2)"});
        const QByteArray before = contentOfFile(data);
        writeOver(driver, "Export a NumPy script", "s", QMessageBox::Cancel);
        QVERIFY(driver.messages().back().startsWith("s-data.npz already exists"));
        driver.drop(data);
        writeOver(driver, "Export a NumPy script", "s");
        QVERIFY(driver.messages().back().contains("would replace the input"));
        QVERIFY(contentOfFile(data) == before && !QFile::exists(driver.pathOf("s.py")));
    }

    void noFlagReplacesAnInputOrTheOtherOutput() {
        const CommandLine program("stridescope");
        program.write("raw.png", "1234");
        for (const QString flag : {"--screenshot", "--export"}) {
            const CommandLine::Outcome outcome =
                program.run({"-e", "load_raw('raw.png', uint8, (4,))", flag, "raw.png"});
            QVERIFY2(outcome.status == 2 && outcome.messages.contains("would replace the input"),
                     qPrintable(outcome.messages));
        }
        QCOMPARE(contentOfFile(program.pathOf("raw.png")), "1234");
        QCOMPARE(program.run({"--screenshot", "a.png", "--export", "a.png"}).status, 2);
        QVERIFY(!QFile::exists(program.pathOf("a.png")));
    }
};

STRIDESCOPE_SUITE(GuardedOutputsTest);

}  // namespace stridescope::testing

#include "guarded_outputs_test.moc"
