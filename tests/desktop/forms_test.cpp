#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "tests/desktop/window_driver.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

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

    static QString outcome(WindowDriver& driver) { return driver.find<QLabel>("Result")->text().simplified(); }

private Q_SLOTS:
    void fiveFormsWriteAWorksheetWithoutCode() {
        WindowDriver driver;
        driver.clickButton("New tensor");
        fill(driver, "Shape", "2x3");
        QVERIFY(outcome(driver).startsWith("new: int64 (2, 3)"));
        QVERIFY(driver.lines().isEmpty());
        driver.clickButton("Add line");

        driver.clickButton("Permute");
        driver.clickButton("Move up");
        QVERIFY(outcome(driver).startsWith("view: int64 (3, 2) · shares t"));
        driver.clickButton("Add line");

        driver.clickButton("Pointwise");
        pick(driver, "Operation", "subtract");
        fill(driver, "Right", "-1");
        driver.press("Return");

        driver.clickButton("Select");
        fill(driver, "Value", "25");
        driver.clickButton("Add line");

        driver.clickButton("Bands");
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
            driver.clickButton(form);
            if (field == QString("Cells")) fill(driver, "Shape", "2, 3");
            auto* box = driver.find<QComboBox>(field);
            for (int entry = 0; entry < box->count(); ++entry) {
                // NumPy's reciprocal of integers is refused, and PyTorch has no hypot of integers.
                const QString choice = box->itemText(entry);
                if (choice.isEmpty() || choice == "reciprocal" || (choice == "hypot" && dialect == "PyTorch")) continue;
                box->setCurrentIndex(entry);
                driver.settle();
                QVERIFY2(outcome(driver).contains(QRegularExpression(R"(^(new|copy|view): \w+ \(2, 3\))")),
                         qPrintable(driver.find<QLabel>("Line")->text() + " gives " + outcome(driver)));
            }
            driver.clickButton("Cancel");
        }
        QCOMPARE(driver.lines().size(), 1);
    }

    void aMistakeIsExplainedAndAddsNothing() {
        WindowDriver driver({"x = ones(8, 2)"});
        driver.clickButton("Bands");
        pick(driver, "Cut", "By a list");
        fill(driver, "Rows", "3 4");
        QVERIFY(outcome(driver).contains("7") && outcome(driver).contains("8"));
        driver.clickButton("Add line");
        QCOMPARE(driver.lines().size(), 1);
    }

    void aPreviewComputesNothing() {
        WindowDriver driver;
        driver.clickButton("New tensor");
        fill(driver, "Shape", "1000000, 1000000");
        QVERIFY(outcome(driver).contains("It can be stepped, but not computed."));
    }
};

STRIDESCOPE_SUITE(FormsTest);

}  // namespace stridescope::testing

#include "forms_test.moc"
