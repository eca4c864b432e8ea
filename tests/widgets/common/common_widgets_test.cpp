#include <QSemaphore>
#include <QTextLayout>

#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/facet_grid.h"
#include "widgets/common/job.h"
#include "widgets/common/notes.h"
#include "widgets/common/scrubber.h"
#include "widgets/common/storage_strip.h"
#include "widgets/common/theme.h"
#include "widgets/common/view.h"

namespace stridescope::testing {

class CommonWidgetsTest : public QObject {
    Q_OBJECT

    static void evaluateInto(Selection& selection, const Sheet& sheet) {
        selection.setEvaluation(std::make_shared<const Evaluation>(sheet.evaluation()));
    }

private Q_SLOTS:
    void onlyTheNewestJobOfALivingOwnerDelivers() {
        std::vector<int> answers;
        const auto keep = [&](int answer) { answers.push_back(answer); };
        Job job;
        for (int number = 1; number <= 3; ++number) job.start([number](RunControl&) { return number; }, keep);
        std::make_unique<Job>()->start([](RunControl&) { return 4; }, keep);
        QVERIFY(waitForJobs());
        QCOMPARE(answers, std::vector{3});
    }

    void workThatRunsOutOfMemoryDeliversAFailure() {
        Result<int> answer = 0;
        Job job;
        job.start([](RunControl&) -> Result<int> { throw std::bad_alloc(); },
                  [&](Result<int> given) { answer = std::move(given); });
        QVERIFY(waitForJobs());
        QVERIFY(!answer && answer.error().kind == FailureKind::CapacityExceeded);
    }

    void theForegroundPassesBlockedBackgroundJobs() {
        const auto gate = std::make_shared<QSemaphore>();
        std::vector<std::unique_ptr<Job>> blocked;
        for (int count = 0; count < 8; ++count) {
            blocked.push_back(std::make_unique<Job>(Job::Priority::Background));
            blocked.back()->start([gate](RunControl&) { return gate->tryAcquire(1, 20'000); },
                                  [](bool wasOpened) { QVERIFY(wasOpened); });
        }
        Job urgent;
        urgent.start([](RunControl&) { return 8; }, [gate](int count) { gate->release(count); });
        QVERIFY(waitForJobs());
    }

    void everyCellOfAShortTensorCountsForTheWidth() {
        const Sheet sheet{"a = tensor([1000000000, 1])", "b = tensor([1, 1000000000])"};
        QCOMPARE(FacetGrid::cellWidthFor(sheet.tensor("a")), FacetGrid::cellWidthFor(sheet.tensor("b")));
    }

    void theLinesOfAWrappedVectorStandApart() {
        for (const double height : {50, 200}) {
            const FacetGrid grid({24}, {500, height}, 40, {0});
            QVERIFY(grid.wraps() && grid.showsAll());
            QCOMPARE_GE(grid.rectOf({12})->top() - grid.rectOf({0})->bottom(),
                        height > 50 ? FacetGrid::headerHeight() : 4);
            QCOMPARE(grid.rectOf({23})->bottom(), grid.area().bottom());
            QCOMPARE_LE(grid.size().height(), height);
        }
        QVERIFY(FacetGrid({1000}, {500, 200}, 40, {0}).hasLineHeaders());
    }

    void aLongHeaderDoesNotWidenAGridPastItsRoom() {
        QCOMPARE_LE(FacetGrid(Shape(60, 2), {500, 200}, 40, Coordinate(60)).size().width(), 500);
    }

    void textBreaksBetweenWords() {
        const QString text = "v = attention_probabilities.reshape(2,3.25).transpose(0,1)";
        for (int letters = 16; letters < text.size(); ++letters) {
            const auto layout = wrapSpans({{text}}, theme().mono, widthOf({{text.left(letters)}}, theme().mono) + 1);
            for (int line = 1; line < layout->lineCount(); ++line) {
                const QString around = text.mid(layout->lineAt(line).textStart() - 1, 2);
                QVERIFY2(!around.contains(QRegularExpression("[a-z][a-z]|[0-9][.]|[.][0-9]|25")), qPrintable(around));
            }
        }
    }

    void stepAndCellSurviveAnEdit() {
        Sheet sheet{"x = ones(4, 4)"};
        Selection selection;
        evaluateInto(selection, sheet);
        selection.choose(sheet.last().id);
        selection.setStep(99);
        QCOMPARE(selection.step(), 15);
        selection.pick(CellRef::at(*selection.tensor(), {1, 2}));
        sheet.worksheet().lines[0].text = "x = zeros(2, 3, dtype=int8)";
        sheet.evaluate();
        evaluateInto(selection, sheet);
        QCOMPARE(selection.step(), 5);
        QCOMPARE(selection.picked()->coordinateIn(*selection.tensor()), Coordinate({1, 2}));
    }

    void aCellIsFoundInEveryViewOfItsStorage() {
        const Sheet sheet{"x = arange(6).reshape(2, 3)", "t = x.T", "bytes = x.view(uint8)", "c = x.clone()"};
        const CellRef cell = CellRef::at(sheet.tensor("x"), {1, 2});
        QCOMPARE(cell.coordinateIn(sheet.tensor("t")), Coordinate({2, 1}));
        QCOMPARE(cell.coordinateIn(sheet.tensor("bytes")), Coordinate({1, 16}));
        QVERIFY(!cell.coordinateIn(sheet.tensor("c")));
    }

    void aHiddenViewCatchesUpInOneCall() {
        struct CountingView : View {
            using View::View;
            void refresh(Changes changes) override { calls.push_back(changes); }
            std::vector<Changes> calls;
        };
        Selection selection;
        CountingView view(selection, "count", "Count");
        view.show();
        view.hide();
        selection.setOrder(WalkOrder::AsRun);
        selection.hover(CellRef{1, 0});
        QCOMPARE(view.calls.size(), 1U);
        view.show();
        QCOMPARE(view.calls.at(1), View::OrderChanged | View::HoverChanged);
    }

    void theScrubberReachesBothEndsOf64Bits() {
        Scrubber scrubber;
        scrubber.resize(300, 22);
        scrubber.setLast(kLargestIndex - 1);
        QTest::mouseClick(&scrubber, Qt::LeftButton, {}, {299, 10});
        QCOMPARE(scrubber.position(), kLargestIndex - 1);
        QTest::keyClick(&scrubber, Qt::Key_PageDown);
        QTest::keyClick(&scrubber, Qt::Key_Left);
        QCOMPARE(scrubber.position(), kLargestIndex - 2);
        QTest::keyClick(&scrubber, Qt::Key_Home);
        QCOMPARE(scrubber.position(), 0);
    }

    void theStripAndTheNotesShareTheSelection() {
        const Sheet sheet{"x = arange(10**12)"};
        const Tensor& tensor = *sheet.last().operations.back().result;
        Selection selection;
        StorageStrip strip(selection);
        strip.resize(600, 60);
        strip.setTensor(&tensor);
        Notes notes(selection);
        constexpr Index kFar = 987'654'321'000;
        notes.setSections({{"Log", {{.spans = {{"<b>far</b>"}}, .cell = CellRef::atAddress(tensor, kFar)}}}});
        QTest::mouseClick(&notes, Qt::LeftButton, {}, notes.rowRect("<b>far").center());
        QTest::mouseClick(&strip, Qt::LeftButton, {}, strip.cellRect(kFar + 1).center().toPoint());
        QCOMPARE(selection.picked()->addressIn(tensor), kFar + 1);

        StorageStrip later(selection);
        later.resize(600, 60);
        later.setTensor(&tensor);
        QVERIFY(later.rect().contains(later.cellRect(kFar + 1).center().toPoint()));
    }

    void numbersAreRoundedToFitAndNeverCut() {
        QCOMPARE(fittedText(Scalar(0.123456789), 20), "0.123456789");
        QCOMPARE(fittedText(Scalar(0.123456789), 5), "0.123");
        QCOMPARE(fittedText(Scalar(123456789), 5), "1.2e8");
        QCOMPARE(fittedText(Scalar(-123456789), 2), "…");
        QCOMPARE(fittedText(Scalar(false), 3), "F");
    }
};

STRIDESCOPE_SUITE(CommonWidgetsTest);

}  // namespace stridescope::testing

#include "common_widgets_test.moc"
