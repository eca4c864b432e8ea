#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <fstream>

#include "app/desktop/launch.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/files/member_tree.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {

class DataFilesTest : public QObject {
    Q_OBJECT

    /// Twelve layers of three tensors each. The bias of layer 10 holds a NaN, and the gain of layer 3 is the largest.
    static QString writeModel(const WindowDriver& driver) {
        std::vector<ZipEntry> entries{{"labels.npy", npyFile("<U1", "(0,)", "")}};
        for (int layer = 0; layer < 12; ++layer) {
            for (const std::string part : {"bias", "gain", "weight"}) {
                const float last = layer == 10 && part == "bias" ? NAN : (layer == 3 && part == "gain" ? 99.F : 2.F);
                entries.push_back({fmt::format("net.layers.{}.{}.npy", layer, part),
                                   npyFile("<f4", "(2,)", bytesOf<float>({0, last}))});
            }
        }
        return driver.writeFile("model.npz", QByteArray::fromStdString(zipFile(entries)));
    }

    static QString rowText(const QModelIndex& index) {
        QStringList cells;
        for (int column = 0; column < MemberModel::kColumns; ++column)
            cells << index.siblingAtColumn(column).data().toString();
        return cells.join(u'|');
    }

    static QString chosenCells(WindowDriver& driver) {
        return driver.selection().tensor() ? QString::fromStdString(cellsText(*driver.selection().tensor())) : "failed";
    }

    static void readOtherwise(WindowDriver& driver, const QString& title) {
        const auto* button = driver.find("Assumption")->parentWidget()->findChild<QPushButton*>();
        QVERIFY(button->isVisible());
        const QList<QAction*> readings = button->menu()->actions();
        const auto reading = std::ranges::find(readings, title, &QAction::text);
        QVERIFY(reading != readings.end());
        (*reading)->trigger();
        driver.settle();
    }

private Q_SLOTS:
    void theTreeGroupsTensorsAndSumsUpTheirHealth() {
        WindowDriver driver;
        driver.drop(writeModel(driver));
        QCOMPARE(driver.lines(), QStringList{R"(net_layers_0_bias = load("model.npz", "net.layers.0.bias"))"});
        const QAbstractItemModel& model = *driver.find<MemberTree>("Tensors")->model();
        QCOMPARE(rowText(model.index(0, 0)), "labels||unsupported dtype||||||||||1");
        const QModelIndex layers = model.index(1, 0);
        QCOMPARE(rowText(layers), "net.layers||36 tensors|288 B|0|99|||1|0|0|36|");
        QCOMPARE(rowText(model.index(1, 0, model.index(3, 0, layers))),
                 "gain|float32|(2,)|8 B|0|99|49.5|49.5|0|0|0|1|12");
        QCOMPARE(driver.find<QLabel>("Summary")->text(), "37 tensors · 288 B · 1 unhealthy");
        QVERIFY(driver.find<QLabel>("Remark")->text().contains("strings"));
    }

    void narrowingAndSortingLeadToATensor() {
        WindowDriver driver;
        driver.drop(writeModel(driver));
        auto* tree = driver.find<MemberTree>("Tensors");
        const QAbstractItemModelTester tester(tree->model());
        driver.type("GAIN s.7");
        driver.press("Return");
        QCOMPARE(driver.lines().back(), R"(net_layers_7_gain = load("model.npz", "net.layers.7.gain"))");

        driver.find<QLineEdit>("Search")->clear();
        QHeaderView* header = tree->header();
        const QPoint maximum(header->sectionViewportPosition(MemberModel::Maximum) + 20, 5);
        for (int click = 0; click < 2; ++click) QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, maximum);
        QCOMPARE(tree->model()->index(0, 0).data().toString(), "net.layers.3.gain");
        QCOMPARE(tree->currentIndex().data().toString(), "net.layers.7.gain");

        driver.clickButton("Only unhealthy");
        QCOMPARE(tree->model()->rowCount(), 1);
        driver.clickButton("Load");
        QCOMPARE(chosenCells(driver), "0.0 nan");

        // A tensor that has a line gets no second one.
        driver.clickLine(1);
        driver.clickButton("Load");
        QCOMPARE(driver.lines().size(), 3);
        QCOMPARE(driver.chosenLine(), 3);
    }

    void aMaskIsHealthyAndAnOverflowIsNot() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("dump.npz", {"a = tensor([1, -inf])", "b = tensor([inf, -inf, -inf, 1])"}));
        driver.clickButton("Only unhealthy");
        const QAbstractItemModel& model = *driver.find<MemberTree>("Tensors")->model();
        QCOMPARE(model.rowCount(), 1);
        QCOMPARE(rowText(model.index(0, 0)), "b|float32|(4,)|16 B|1|1|1|0|0|1|2|0|2");
    }

    void movingThroughTheListPreviewsAndAddsNoLine() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("dump.npz", {"a = ones(2)", "b = ones(3)", "c = ones(4)", "d = ones(5)"}));
        driver.clickTab("layout");
        const QJsonObject view = driver.tabs().state();
        const int undoSteps = driver.document().undoStack().count();
        auto* tree = driver.find<MemberTree>("Tensors");
        tree->setFocus();
        QTest::keyClick(tree, Qt::Key_Down);
        driver.press("Down");
        QCOMPARE(driver.notice("Preview"), "Preview of c in dump.npz");
        QCOMPARE(driver.find<TensorCanvas>("Cells")->tensor()->shape(), Shape{4});
        QVERIFY(tree->hasFocus() && !driver.find<TensorCanvas>("Cells")->isEditable());
        QCOMPARE(driver.document().undoStack().count(), undoSteps);
        QCOMPARE(driver.tabs().state(), view);

        driver.press("Esc");
        QCOMPARE(driver.tabs().current()->key(), "layout");
        QVERIFY(driver.notice("Preview").isEmpty());
        driver.press("Down");
        driver.clickLine(1);
        QCOMPARE(driver.tabs().current()->key(), "layout");
        tree->setFocus();
        driver.press("Up");
        driver.clickButton("Add to worksheet");
        QCOMPARE(driver.lines().back(), R"(c = load("dump.npz", "c"))");
        QCOMPARE(driver.tabs().current()->key(), "values");
    }

    void aFolderIsListedAndFollowed() {
        WindowDriver driver;
        driver.writeTensors("dump/step10.npy", {"a = ones(2)"});
        driver.writeTensors("dump/step2.npy", {"a = arange(2)"});
        driver.expectFileDialog(driver.pathOf("dump"));
        driver.trigger("Open folder");
        driver.press("Down");
        driver.writeTensors("dump/step1.npy", {"a = ones(2)"});
        auto* tree = driver.find<MemberTree>("Tensors");
        QTRY_COMPARE(tree->model()->rowCount(), 3);
        driver.clickButton("Load");
        QCOMPARE(driver.lines().back(), R"(step10 = load("dump", "step10"))");
    }

    void bareValuesOpenAFormThatSuggestsTheirShape() {
        WindowDriver driver;
        driver.drop(
            driver.writeFile("x_2x3_i16.bin", QByteArray::fromStdString(bytesOf<std::int16_t>({1, 2, 3, 4, 5, 256}))));
        driver.settle();
        QCOMPARE(driver.find<QLabel>("Line")->text(), R"(raw = load_raw("x_2x3_i16.bin", int16, (2, 3)))");
        driver.find<QLineEdit>("Offset in bytes")->setText("4");
        driver.find<QComboBox>("Byte order")->setCurrentIndex(1);
        driver.settle();
        driver.clickButton("Add line");
        QCOMPARE(driver.selection().tensor()->shape(), Shape({2, 2}));
        QCOMPARE(chosenCells(driver), "768 1024 1280 1");
    }

    void copiedCellsBecomeALine() {
        WindowDriver driver({"x = 1"});
        QApplication::clipboard()->setText("a\tb\r\n0.1\t-2\r\n\t1e300\r\n");
        driver.clickLine(1);
        driver.press("Ctrl+V");
        QVERIFY(driver.lines()[1].startsWith(
            "pasted = tensor([[0.1, -2.0], [nan, 1e+300]], dtype=float64)  # The values begin"));
        QCOMPARE(chosenCells(driver), "0.1 -2.0 nan 1e+300");

        QApplication::clipboard()->setText("1,234\t5,678");
        driver.expectDialog([&](QDialog&) { driver.clickButton("With a decimal point"); });
        driver.press("Ctrl+Shift+V");
        QCOMPARE(driver.lines()[2], "pasted2 = tensor([1234, 5678])");

        QApplication::clipboard()->setText("1 2\n3");
        driver.press("Ctrl+Shift+V");
        QVERIFY(driver.messages().back().contains("Line 2 has 1 field"));
        QCOMPARE(driver.lines().size(), 3);
    }

    void cellsPastedIntoTheLastFieldLeaveIt() {
        WindowDriver driver;
        QApplication::clipboard()->setText("1 2\n3 4");
        driver.press("Ctrl+L");
        driver.press("Ctrl+V");
        QCOMPARE(driver.lines(), QStringList{"pasted = tensor([[1, 2], [3, 4]])"});
        QVERIFY(!driver.window().workspace().worksheet().hasDraft());
    }

    void anAssumptionIsShownAndChanged() {
        WindowDriver driver;
        driver.drop(driver.writeFile("v.npy", QByteArray::fromStdString(npyFile("<V2", "(1,)", "\x80\x3f"))));
        const auto* assumption = driver.find<QLabel>("Assumption");
        QVERIFY(assumption->text().contains("taken for bfloat16"));
        readOtherwise(driver, "As float16");
        QCOMPARE(driver.lines()[0], R"(v = load("v.npy", dtype=float16))");
        QCOMPARE(chosenCells(driver), "1.875");
        QVERIFY(!assumption->isVisible());

        driver.drop(driver.writeFile("m.tsv", "1,234\t5,678\n"));
        QCOMPARE(chosenCells(driver), "failed");
        readOtherwise(driver, "With a decimal comma");
        QCOMPARE(chosenCells(driver), "1.234 5.678");
    }

    void aRewrittenFileIsReloadedAndTheViewKept() {
        WindowDriver driver;
        const auto dump = [&](int count, char value) {
            const std::string whole = npyFile("|u1", "(100, 100)", std::string(count, value));
            return driver.writeFile("dump.npy", QByteArray::fromStdString(whole));
        };
        const auto pickedValue = [&]() -> Index {
            const Selection& selection = driver.selection();
            if (!selection.tensor() || !selection.picked()) return -1;
            if (selection.picked()->coordinateIn(*selection.tensor()) != Coordinate{70, 3}) return -1;
            return cellsOf(*selection.tensor()).back().toInteger();
        };
        driver.drop(dump(10'000, 1));
        driver.addLine("y = dump.T * 2");
        driver.selection().pick(CellRef::at(*driver.selection().tensor(), {70, 3}));
        driver.selection().setStep(55);
        dump(10'000, 2);
        QTRY_COMPARE(pickedValue(), 4);

        // The script is halfway through the next dump, and the window draws the mapping that was cut.
        driver.clickLine(1);
        driver.selection().pick(CellRef::at(*driver.selection().tensor(), {70, 3}));
        driver.selection().setStep(9000);
        dump(10, 3);
        driver.window().grab();
        QTRY_VERIFY(driver.selection().line()->failure);
        VERIFY_HAS(driver.selection().line()->failure->message, "still being written");
        dump(10'000, 3);
        QTRY_COMPARE(pickedValue(), 3);
        QCOMPARE(driver.selection().step(), 9000);
    }

    void reloadingCanBeLeftToTheUser() {
        WindowDriver driver;
        driver.drop(driver.writeTensors("a.npy", {"a = arange(2)"}));
        driver.trigger("Reload files when they change");
        driver.writeTensors("a.npy", {"a = arange(3)"});
        QTRY_VERIFY(std::ranges::count(driver.window().findChildren<QLabel*>(), "a.npy has changed. F5 reloads it.",
                                       &QLabel::text));
        QCOMPARE(chosenCells(driver), "0 1");
        driver.press("F5");
        QCOMPARE(chosenCells(driver), "0 1 2");
    }

    /// Once a page of a shared mapping is dirty, further writes to it leave the file's times alone.
    void f5ReloadsAFileWhoseStampIsTheSame() {
        WindowDriver driver;
        const auto archive = [](float last) {
            const std::string member = npyFile("<f4", "(2,)", bytesOf<float>({0, last}));
            return QByteArray::fromStdString(zipFile({{"a.npy", member}, {"b.npy", member}}));
        };
        const QByteArray rewritten = archive(7);
        QFile file(driver.writeFile("dump.npz", archive(2)));
        QVERIFY(file.open(QIODevice::ReadWrite));
        uchar* mapped = file.map(0, file.size());
        mapped[0] = 'P';
        driver.drop(file.fileName());
        driver.addLine("y = a + 1");
        driver.clickTab("compare");
        driver.tabs().compareView().choose(
            {CompareSource::file(driver.writeFile("old.npz", archive(2))), CompareSource::file(file.fileName())});
        driver.settle();
        const auto shown = [&] {
            const QModelIndex maximum = driver.find<MemberTree>("Tensors")->model()->index(0, MemberModel::Maximum);
            return QStringList{chosenCells(driver), maximum.data().toString(), driver.find<QLabel>("Verdict")->text()};
        };
        QCOMPARE(shown(), (QStringList{"1.0 3.0", "2", "a agrees. No difference in 2 pairs."}));
        std::ranges::copy(rewritten, mapped);
        driver.press("F5");
        QCOMPARE(shown(), (QStringList{"1.0 8.0", "7", "a is the first to differ"}));
    }

    void aNameThatIsNotUtf8IsOpenedAndSaved() {
        WindowDriver driver;
        const std::filesystem::path folder = pathOf(driver.pathOf({}));
        std::filesystem::rename(pathOf(driver.writeTensors("a.npy", {"a = arange(3)"})), folder / "caf\xe9.npy");
        std::ofstream(folder / "f\xfcnf.txt") << "five = arange(5)\n";
        driver.drop(QUrl::fromEncoded(QUrl::fromLocalFile(driver.pathOf("caf")).toEncoded() + "%E9.npy"));
        QCOMPARE(driver.lines(), QStringList{"caf = load(\"caf\\udce9.npy\")"});
        driver.expectFileDialog(driver.pathOf("s.stridescope"));
        driver.press("Ctrl+S");
        driver.drop(driver.pathOf("s.stridescope"));
        QCOMPARE(chosenCells(driver), "0 1 2");

        const Result<Launch> launch =
            Launch::parse({"stridescope", qPath(folder / "f\xfcnf.txt"), qPath(folder / "caf\xe9.npy")});
        QVERIFY(launch->fill(driver.window()));
        QCOMPARE(driver.lines(), (QStringList{"five = arange(5)", "caf = load(\"caf\\udce9.npy\")"}));
        QVERIFY(driver.messages().isEmpty());
        // QTemporaryDir cannot name them.
        for (const char* name : {"caf\xe9.npy", "f\xfcnf.txt"}) std::filesystem::remove(folder / name);
    }
};

STRIDESCOPE_SUITE(DataFilesTest);

}  // namespace stridescope::testing

#include "data_files_test.moc"
