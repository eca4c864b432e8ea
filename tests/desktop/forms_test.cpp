#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

#include "tests/desktop/window_driver.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/span_line.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {

class FormsTest : public QObject {
    Q_OBJECT

    static void fill(WindowDriver& driver, const QString& field, const QString& text) {
        driver.find(field)->setFocus();
        driver.press("Ctrl+A");
        driver.type(text);
    }

    static void pick(WindowDriver& driver, const QString& field, const QString& entry) {
        auto* box = driver.find<QComboBox>(field);
        box->setCurrentIndex(box->findText(entry, Qt::MatchStartsWith));
        driver.settle();
    }

    static QString line(WindowDriver& driver) { return driver.find<QLabel>("Line")->text(); }
    static QString verdict(WindowDriver& driver) { return driver.find<SpanLine>("Verdict")->text().simplified(); }
    static QString outcome(WindowDriver& driver) {
        return (verdict(driver) + u' ' + driver.find<QLabel>("Result")->text()).simplified();
    }

    /// Each choice is "field=text". A check box is ticked, whatever the text.
    static void choose(WindowDriver& driver, const QStringList& choices) {
        for (const QString& choice : choices) {
            const QString field = choice.section(u'=', 0, 0);
            const auto* box = qobject_cast<QComboBox*>(driver.find(field));
            if (auto* check = qobject_cast<QCheckBox*>(driver.find(field))) {
                check->click();
                driver.settle();
            } else {
                (box && !box->isEditable() ? pick : fill)(driver, field, choice.section(u'=', 1));
            }
        }
    }

    static void dragOver(WindowDriver& driver, const Coordinate& from, const Coordinate& to) {
        auto* canvas = driver.find<TensorCanvas>("Cells");
        drag(*canvas, canvas->cellRect(from).center().toPoint(), canvas->cellRect(to).center().toPoint());
        driver.settle();
    }

private Q_SLOTS:
    void fiveFormsWriteAWorksheetWithoutCode() {
        WindowDriver driver;
        driver.clickButton("New tensor");
        fill(driver, "Shape", "2x3");
        QVERIFY(outcome(driver).startsWith("new: int64 (2, 3)"));
        QVERIFY(driver.lines().isEmpty());
        driver.clickButton("Add line");

        driver.trigger("Permute");
        driver.clickButton("Move up");
        QVERIFY(outcome(driver).startsWith("view: int64 (3, 2) · shares t"));
        driver.clickButton("Add line");

        driver.trigger("Pointwise");
        pick(driver, "Operation", "subtract");
        fill(driver, "Right", "-1");
        driver.press("Return");

        driver.trigger("Select");
        fill(driver, "Value", "25");
        driver.clickButton("Add line");

        driver.trigger("Bands");
        pick(driver, "Cut", "By a list");
        driver.clickButton("Add line");

        QCOMPARE(driver.lines(),
                 QStringList({"t = arange(0, 60, 10).reshape(2, 3)", "p = t.permute(1, 0)", "u = p - (-1)",
                              "s = select(u > 25, u, 0)", "banded = bands(s, rows=[1, 2])"}));
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 31 0 41 0 51");
    }

    void everyChoiceWritesALineThatComputes_data() {
        QTest::addColumn<QString>("dialect");
        for (const char* dialect : {"Stridescope", "NumPy", "PyTorch"}) QTest::newRow(dialect) << dialect;
    }

    void everyChoiceWritesALineThatComputes() {
        QFETCH(QString, dialect);
        WindowDriver driver({"x = arange(6).reshape(2, 3)"});
        driver.trigger(dialect);
        for (const auto& [form, field] :
             {std::pair("New tensor", "Cells"), {"Pointwise", "Operation"}, {"Select", "Is"}}) {
            driver.trigger(form);
            if (field == QString("Cells")) fill(driver, "Shape", "2, 3");
            auto* box = driver.find<QComboBox>(field);
            for (int entry = 0; entry < box->count(); ++entry) {
                // NumPy's reciprocal of integers is refused, and PyTorch has no hypot or imag of integers.
                const QString choice = box->itemText(entry);
                const bool isRefused =
                    choice == "reciprocal" || (dialect == "PyTorch" && (choice == "hypot" || choice == "imag"));
                if (choice.isEmpty() || isRefused) continue;
                box->setCurrentIndex(entry);
                driver.settle();
                QVERIFY2(outcome(driver).contains(QRegularExpression(R"(^(new|copy|view): \w+ \(2, 3\))")),
                         qPrintable(line(driver) + " gives " + outcome(driver)));
                // A library has no bare functions.
                static const QRegularExpression kBareCall("[ (]\\w+\\(");
                QVERIFY2(dialect == "Stridescope" || !line(driver).contains(kBareCall), qPrintable(line(driver)));
            }
            driver.clickButton("Cancel");
        }
        QCOMPARE(driver.lines().size(), 1);
    }

    void eachDialectGetsItsOwnLine_data() {
        QTest::addColumn<QString>("form");
        QTest::addColumn<QStringList>("choices");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QStringList>("expressions");
        // Ours, NumPy's and PyTorch's. One stands for all three.
        const auto add = [](const char* form, const QStringList& choices, const QString& expected,
                            const QStringList& expressions) {
            QTest::newRow(qPrintable(expressions.front())) << QString(form) << choices << expected << expressions;
        };
        add("Slice", {}, "view: int64 (2, 3, 4) · shares x", {"x[:]"});
        add("Slice", {"One index of axis 0", "Start of axis 1=1", "Step of axis 2=2"}, "view: int64 (2, 2)",
            {"x[0, 1:, ::2]"});
        add("Slice", {"Stop of axis 1=-1"}, "view: int64 (2, 2, 4)", {"x[:, :-1]"});
        add("Reshape", {}, "view: int64 (2, 12)", {"x.reshape(2, 12)"});
        add("Reshape", {"Tensor=t", "New shape=-1"}, "copy: int64 (12,)", {"t.reshape(-1)"});
        add("Contiguous", {}, "view: int64 (2, 3, 4)", {"x.contiguous()", "np.ascontiguousarray(x)", "x.contiguous()"});
        add("Contiguous", {"Tensor=t"}, "copy: int64 (4, 3)",
            {"t.contiguous()", "np.ascontiguousarray(t)", "t.contiguous()"});
        add("Contiguous", {"Copy=Always"}, "copy: int64 (2, 3, 4)",
            {"x.clone()", "x.copy()", "x.clone(memory_format=torch.contiguous_format)"});
        add("Reduce", {}, "new: int64 (2, 3)", {"x.sum(axis=2)", "x.sum(axis=2)", "x.sum(dim=2)"});
        add("Reduce", {"Operation=max", "Along=axis 1", "Keep the axis"}, "new: int64 (2, 1, 4)",
            {"x.max(axis=1, keepdims=True)", "x.max(axis=1, keepdims=True)", "x.amax(dim=1, keepdim=True)"});
        add("Reduce", {"Operation=mean", "Along=all"}, "new: float", {"x.mean()", "x.mean()", "x.float().mean()"});
        add("Product", {}, "new: int64 (2, 4, 4)", {"t @ x"});
        add("Product", {"Left=x", "Kind=Matrix product, with the right"}, "new: int64 (2, 3, 3)", {"x @ x.mT"});
        add("Product", {"Right=t", "Kind=Matrix product, with the left"}, "new: int64 (3, 3)", {"t.T @ t"});
        add("Product", {"Left=v", "Right=v", "Kind=Outer"}, "new: int64 (5, 5)",
            {"outer(v, v)", "np.outer(v, v)", "torch.outer(v, v)"});
        add("Join", {"Along=axis 1"}, "copy: int64 (2, 6, 4)",
            {"concatenate([x, x], axis=1)", "np.concatenate([x, x], axis=1)", "torch.cat([x, x], dim=1)"});
        add("Join", {"Third=x", "Along=a new axis 3"}, "copy: int64 (2, 3, 4, 3)",
            {"stack([x, x, x], axis=3)", "np.stack([x, x, x], axis=3)", "torch.stack([x, x, x], dim=3)"});
        add("New tensor", {"Cells=Zeros", "Dtype=float16"}, "new: float16 (2, 3, 4)",
            {"zeros(2, 3, 4, dtype=float16)", "np.zeros((2, 3, 4), dtype=np.float16)",
             "torch.zeros(2, 3, 4, dtype=torch.float16)"});
        add("Pointwise", {"Operation=clamp"}, "new: int64 (2, 3, 4)",
            {"clamp(x, 2, 100)", "np.clip(x, 2, 100)", "torch.clamp(x, 2, 100)"});
    }

    void eachDialectGetsItsOwnLine() {
        QFETCH(QString, form);
        QFETCH(QStringList, choices);
        QFETCH(QString, expected);
        QFETCH(QStringList, expressions);
        WindowDriver driver({"v = arange(5)", "t = arange(12).reshape(3, 4).T", "x = arange(24).reshape(2, 3, 4)"});
        qsizetype place = 0;
        for (const char* dialect : {"Stridescope", "NumPy", "PyTorch"}) {
            driver.trigger(dialect);
            driver.clickLine(3);
            driver.trigger(form);
            choose(driver, QStringList{"Name=y"} + choices);
            QVERIFY2(verdict(driver).startsWith(expected), qPrintable(line(driver) + " gives " + outcome(driver)));
            driver.clickButton("Add line");
            QCOMPARE(driver.lines().back(), "y = " + expressions.value(place++, expressions.front()));
            QVERIFY(expected.startsWith(driver.summary(4).badge + u':'));
            driver.trigger("Delete line");
        }
    }

    void aLineFollowsTheImportsAndItsTensorsLibrary() {
        WindowDriver driver({"import numpy", "import torch as th", "t = th.ones(2, 2)", "a = numpy.ones((2, 3))"});
        driver.trigger("PyTorch");
        driver.trigger("Join");
        choose(driver, {"First=a", "Along=axis 0"});
        QCOMPARE(line(driver), "joined = numpy.concatenate([a, a], axis=0)");
        choose(driver, {"First=t", "Second=t"});
        QCOMPARE(line(driver), "joined = th.cat([t, t], dim=0)");
    }

    void theToolBarDropsDownTheForms() {
        WindowDriver driver({"x = ones(2, 3)"}, {1366, 768});
        const QToolBar& bar = driver.window().frame().toolBar();
        QCOMPARE_LT(bar.sizeHint().width(), bar.width());
        driver.find<QToolButton>("Compute")->menu()->actions().back()->trigger();
        driver.settle();
        QCOMPARE(line(driver), "product = x @ x.T");
    }

    void everyFormOpensOnNoTensorAndOnOddOnes() {
        for (const QString& first : QStringList{"x = 1", "x = zeros(())", "x = zeros(0, 3)", "x = zeros(*[1] * 63)"}) {
            WindowDriver driver({first});
            for (const char* form : {"Slice", "Permute", "Reshape", "Contiguous", "Join", "Reduce"}) {
                driver.trigger(form);
                QVERIFY2(first == "x = 1" ? outcome(driver).contains("no tensor yet") : !verdict(driver).isEmpty(),
                         qPrintable(first + "; " + line(driver) + " gives " + outcome(driver)));
                QCOMPARE_LT(QApplication::activeModalWidget()->height(), 720);
                driver.clickButton("Cancel");
            }
        }
    }

    void aSliceIsTypedWithKeysAlone() {
        WindowDriver driver({"x = zeros(2, 2, 2, 6)"});
        driver.press("Ctrl+Shift+X");
        // Past the tensor, and the four fields of each axis before.
        for (int field = 0; field < 2 + 3 * 4; ++field) driver.press("Tab");
        driver.type("4");
        driver.press("Return");
        QCOMPARE(driver.lines().back(), "part = x[..., 4:]");
    }

    void aDragOverCellsFillsInTheSliceForm() {
        WindowDriver driver({"x = arange(24).reshape(2, 3, 4) * 10", "x = x.T"});
        driver.clickLine(1);
        dragOver(driver, {1, 2, 2}, {1, 1, 1});
        QCOMPARE(verdict(driver), "view: int64 (2, 2) · shares x");
        driver.clickButton("Add line");
        QCOMPARE(driver.lines().at(1), "part = x[1, 1:3, 1:3]");
        QCOMPARE(cellsText(*driver.selection().tensor()), "170 180 210 220");
    }

    void markedCellsAreSlicedByKeysAndStayMarkedAfterACancel() {
        WindowDriver driver({"arange(12).reshape(3, 4) + 1"});
        driver.find("Cells")->setFocus();
        for (const char* keys : {"Home", "Down", "Shift+End", "S"}) driver.press(keys);
        QCOMPARE(line(driver), "part = (arange(12).reshape(3, 4) + 1)[1:2]");
        driver.press("Esc");
        driver.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text(), "5\t6\t7\t8\n");
    }

    void aClickAPanAndAnInnerResultOpenNoForm() {
        WindowDriver driver({"x = zeros(300, 300)", "y = arange(6).reshape(2, 3) + 1"});
        auto* canvas = driver.find<TensorCanvas>("Cells");
        const QPoint middle = canvas->cellRect({1, 1}).center().toPoint();
        drag(*canvas, middle - QPoint(8, 8), middle + QPoint(8, 8));
        QCOMPARE(canvas->current(), Coordinate({1, 1}));
        QVERIFY(!QApplication::activeModalWidget());

        driver.press("Alt+Left");
        dragOver(driver, {0, 0}, {1, 1});
        QVERIFY(!QApplication::activeModalWidget());

        driver.clickLine(1);
        canvas->pick({150, 150});
        canvas->zoomToNumbers();
        const Viewport before = canvas->viewport();
        dragOver(driver, {150, 150}, {148, 148});
        QVERIFY(canvas->viewport() != before && !QApplication::activeModalWidget());
    }

    void aReshapeThatMustNotCopySaysWhyItCannot() {
        WindowDriver driver({"t = ones(3, 4).T"});
        driver.trigger("Reshape");
        choose(driver, {"Copy=Never"});
        QCOMPARE(line(driver), "reshaped = t.view(12)");
        QVERIFY2(verdict(driver).isEmpty() && outcome(driver).contains("stride"), qPrintable(outcome(driver)));
        driver.clickButton("Add line");
        QCOMPARE(driver.lines().size(), 1);
    }

    void aMistakeIsExplainedAndAddsNothing() {
        WindowDriver driver({"x = ones(8, 2)"});
        driver.trigger("Bands");
        pick(driver, "Cut", "By a list");
        fill(driver, "Rows", "3 4");
        QVERIFY(outcome(driver).contains("7") && outcome(driver).contains("8"));
        driver.clickButton("Add line");
        QCOMPARE(driver.lines().size(), 1);
    }

    void aPreviewShowsTheCellsOfASmallSum() {
        WindowDriver driver({"x = arange(6).reshape(2, 3)"});
        driver.trigger("Reduce");
        const QImage sums = driver.find("First cells")->grab().toImage();
        driver.clickButton("Add line");
        driver.trigger("Slice");
        QCOMPARE(line(driver), "part = r[:]");
        QCOMPARE(driver.find("First cells")->grab(sums.rect()).toImage(), sums);
    }

    void aPreviewComputesNothingLarge() {
        WindowDriver driver;
        driver.clickButton("New tensor");
        fill(driver, "Shape", "1000000, 1000000");
        QVERIFY(outcome(driver).contains("It can be stepped, but not computed."));
    }
};

STRIDESCOPE_SUITE(FormsTest);

}  // namespace stridescope::testing

#include "forms_test.moc"
