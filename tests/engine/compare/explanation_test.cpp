#include "engine/compare/explanation/selection.h"
#include "engine/compare/report.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

/// The reference is normal noise of this shape, and goes by `a` in the suspect.
Result<PairReport> reportOnMistake(const QString& shape, const QString& suspect, RunControl& control, int workers = 1) {
    const Sheet sheet({"a = randn(" + shape.toStdString() + ", seed=1)", "b = " + suspect.toStdString()},
                      {.workers = workers});
    RunControl holding;
    const HeldTensor reference = hold(sheet.tensor("a"), holding).value();
    return reportOn(reference, hold(sheet.tensor("b"), holding).value(), {}, control);
}

PairReport reportOnMistake(const QString& shape, const QString& suspect, int workers = 1) {
    RunControl control;
    return reportOnMistake(shape, suspect, control, workers).value();
}

}  // namespace

class ExplanationTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPositionThatWasFoundTwiceMovesNothing() {
        const auto selection = explaining::Selection::of({12, {{0, 0}, {1, 1}, {2, 2}, {3, 1}, {4, 4}}}, 12, false);
        QVERIFY(selection.value().clauses("along axis 0").empty());
    }

    void namesTheMistake_data() {
        QTest::addColumn<QString>("shape");
        QTest::addColumn<QString>("suspect");
        QTest::addColumn<QString>("expression");
        QTest::addColumn<QString>("why");
        const auto row = [](const char* shape, const char* suspect, const char* expression, const char* why) {
            QTest::newRow(suspect) << shape << suspect << expression << why;
        };
        row("96", "a + 1", "b - 1", "plus 1");
        row("8, 9, 3", "a * tensor([2.0, 4.0, 8.0])", "b / tensor([2, 4, 8])", "multiplied by (2, 4, 8) along axis 2");
        row("50, 12", "a.pad(((0, 14), (0, 0)))", "b[:50]", "padded from 50 to 64 along axis 0");
        row("20, 30", "a.pad(((0, 0), (0, 2))).flatten()", "b.reshape(20, 32)[:, :30]",
            "stored with a pitch of 32 for each 30 positions of axis 1");
        row("20, 30", "a.roll(7, 1).T", "b.roll(-7, 0).permute(1, 0)", "rolled by 7 along axis 1, then transposed");
        row("20, 30", "a.flatten().roll(7).reshape(20, 30).T", "b.permute(1, 0).flatten().roll(-7, 0).reshape(20, 30)",
            "rolled by 7 in its flat storage, then transposed");
        row("30, 20", "cat([a[10:20], a[:10], a[20:]])", "b.reshape(3, 10, 20)[[1, 0, 2]].reshape(30, 20)",
            "reordered as (1, 0, 2) along axis 0 in blocks of 10");
        row("20, 30", "a.view(int32)", "b.view(float32)", "with its float32 bits read as int32");
    }

    void namesTheMistake() {
        QFETCH(QString, shape);
        QFETCH(QString, suspect);
        QFETCH(QString, expression);
        QFETCH(QString, why);
        const PairReport report = reportOnMistake(shape, suspect);
        QCOMPARE(report.explanations.size(), 1U);
        QCOMPARE(report.explanations.front().code(), expression.toStdString());
        QCOMPARE(findingText(report), "The suspect is the reference " + why.toStdString() + ".");
        QCOMPARE(report.explanations.front().agreeing, 1.0);
    }

    void listsAFewWrongCells() {
        const PairReport report = reportOnMistake("20, 30", "select(arange(600).reshape(20, 30) == 67, nan, a).T");
        QCOMPARE(findingText(report), "The suspect is the reference transposed, apart from 1 cell.");
        QCOMPARE(restoredText(report.explanations.at(0)),
                 "It restores 99.83% of the cells within rtol 1.3e-06 and atol 1e-05, and leaves 1 wrong. It lies at "
                 "(2, 7).");
    }

    void aSmallOffsetIsNoRounding() {
        QCOMPARE(findingText(reportOnMistake("80", "a + 0.0005")), "The suspect is the reference plus 0.0005.");
    }

    void roundingIsNoMistake() {
        const PairReport report = reportOnMistake("40, 30", "a.astype(bfloat16).astype(float32)");
        QVERIFY(report.explanations.empty());
        QVERIFY2(caveatText(report).starts_with("The cells are in place, and off by about 0.1") &&
                     caveatText(report).find("as rounding would") != std::string::npos,
                 caveatText(report).c_str());
    }

    void namesAMistakeThatIsTooLongToWrite() {
        const PairReport report = reportOnMistake("300, 8", "a[argsort(randn(300, seed=2))]");
        QVERIFY(report.explanations.empty());
        QCOMPARE(caveatText(report),
                 "The suspect is the reference reordered along axis 0. The expression that undoes this is too long to "
                 "show.");
    }

    void explainsNothingElse() {
        for (const char* suspect :
             {"randn(40, 30, seed=2)", "a * 0", "a * nan", "tanh(a)", "a + randn(40, 30, seed=2)"})
            QVERIFY2(reportOnMistake("40, 30", suspect).explanations.empty(), suspect);
    }

    void workersChangeNothing() {
        const QString suspect = "(a.roll(5, 0).T * 3).astype(bfloat16)";
        const std::vector<Explanation> alone = reportOnMistake("600, 500", suspect).explanations;
        QVERIFY(!alone.empty() && alone == reportOnMistake("600, 500", suspect, 3).explanations);
    }

    void aCancelInAnyPassEndsIt() {
        for (int cancelledPass = 1;; ++cancelledPass) {
            RunControl control;
            int passes = 0;
            control.onTimeLeft([&](double) {
                if (++passes == cancelledPass) control.cancel();
            });
            const Result<PairReport> report = reportOnMistake("20, 30", "a.roll(7, 1)", control);
            if (!control.isCancelled()) {
                QVERIFY(cancelledPass > 3 && !report.value().explanations.empty());
                return;
            }
            QVERIFY(!report && report.error().kind == FailureKind::Cancelled);
        }
    }
};

STRIDESCOPE_SUITE(ExplanationTest);

}  // namespace stridescope::testing

#include "explanation_test.moc"
