#include "engine/statistics/statistics.h"

#include <cmath>
#include <numeric>

#include "engine/statistics/cell_search.h"
#include "engine/statistics/histogram.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "tests/support/targets.h"

namespace stridescope::testing {

/// Statistics, histograms and searches, each against a loop over the cells.
class StatisticsTest : public QObject {
    Q_OBJECT

    RunControl control_;

    HeldTensor held(const std::string& expression) { return *hold(Sheet{"x = " + expression}.tensor("x"), control_); }
    Statistics of(const std::string& expression) { return *statisticsOf(held(expression), control_); }
    Index find(const HeldTensor& tensor, const std::string& condition, std::optional<Index> from = {},
               SearchDirection direction = SearchDirection::Forward) {
        return findCell(tensor, *CellCondition::parse(condition), from, direction, control_)->value_or(-1);
    }

    static std::vector<double> realCellsOf(const Tensor& tensor) {
        std::vector<double> values;
        for (const Scalar& cell : cellsOf(tensor)) {
            values.push_back(isComplex(tensor.dtype) ? std::hypot(cell.toDouble(), cell.imaginary().toDouble())
                                                     : cell.toDouble());
        }
        return values;
    }

    void compareWithALoop(const Tensor& tensor) {
        const Statistics found = *statisticsOf(*hold(tensor, control_), control_);
        std::vector<double> cells = realCellsOf(tensor);
        QCOMPARE(found.nans, std::ranges::count_if(cells, [](double cell) { return std::isnan(cell); }));
        QCOMPARE(found.positiveInfinities, std::ranges::count(cells, HUGE_VAL));
        QCOMPARE(found.negativeInfinities, std::ranges::count(cells, -HUGE_VAL));
        QCOMPARE(found.zeros, std::ranges::count(cells, 0.0));
        std::erase_if(cells, [](double cell) { return !std::isfinite(cell); });
        QCOMPARE(found.mean.has_value(), !cells.empty());
        if (cells.empty()) return;
        QCOMPARE(found.minimum->toDouble(), std::ranges::min(cells));
        QCOMPARE(found.maximum->toDouble(), std::ranges::max(cells));
        const long double mean = std::accumulate(cells.begin(), cells.end(), 0.0L) / cells.size();
        long double squares = 0;
        for (const double cell : cells) squares += (cell - mean) * (cell - mean);
        QCOMPARE(*found.mean, static_cast<double>(mean));
        QCOMPARE(*found.deviation, static_cast<double>(std::sqrt(squares / cells.size())));
    }

private Q_SLOTS:
    void agreesWithALoopOnEveryTarget() {
        forEachTarget([&] {
            Dice dice(1);
            for (int round = 0; round < 6; ++round) {
                for (const DTypeTraits& traits : kDTypes)
                    compareWithALoop(dice.scrambledTensor(dice.shape(3, 18), traits.dtype));
            }
        });
    }

    void hasTheSameBitsForEveryWorkerCount() {
        HeldTensor tensor = held("exp(randn(700001) * 3)");
        tensor.tensor.workers = 1;
        const Statistics alone = *statisticsOf(tensor, control_);
        for (const int workers : {2, 7}) {
            tensor.tensor.workers = workers;
            QVERIFY(*statisticsOf(tensor, control_) == alone);
        }
    }

    void staysSoundAtTheEndsOfTheRange() {
        QCOMPARE(*of("arange(3, dtype=float64) + 1e15").deviation, std::sqrt(2.0 / 3));
        QCOMPARE(*of("tensor([1.7e308, -1.7e308], dtype=float64)").deviation, 1.7e308);
        QCOMPARE(*of("full(5000, 1.7e308, dtype=float64)").mean, 1.7e308);
        QCOMPARE(*of("tensor([1e-300, 3e-300], dtype=float64)").deviation * 1e300, 1.0);
        QVERIFY(*of("full(5000, 0.1)").deviation == 0);
        const Statistics wide = of("tensor([9223372036854775805, 9223372036854775807])");
        QCOMPARE(*wide.minimum, Scalar(kLargestIndex - 2));
        QCOMPARE(*wide.deviation, 1.0);
    }

    void aStretchedTensorIsNotWalked() {
        const Statistics found = of("tensor([nan, 0, 4]).broadcast_to(10**12, 3)");
        QCOMPARE(found.nans, 1'000'000'000'000);
        QCOMPARE(*found.mean, 2.0);
        QVERIFY(!of("zeros(0, 3)").minimum);
    }

    void everyFiniteCellIsInTheBinOfItsEdges() {
        for (const char* expression :
             {"randn(3000)", "exp(randn(3000) * 9)", "log(randn(99))", "arange(1000) % 77", "full(4, 2.5)", "zeros(3)",
              "full(2, nan)", "tensor([1.7e308, -1.7e308, 5e-324], dtype=float64)", "tensor([2**62, 2**62 + 1])",
              "eye(3) > 0"}) {
            const HeldTensor tensor = held(expression);
            const Statistics statistics = *statisticsOf(tensor, control_);
            for (const BinScale scale : {BinScale::Linear, BinScale::Logarithmic}) {
                const Histogram histogram = *histogramOf(tensor, statistics, scale, 50, control_);
                const std::vector<double>& edges = histogram.edges;
                QVERIFY(histogram.counts.size() <= 50 &&
                        std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end());
                std::vector<Index> counts(histogram.counts.size());
                for (const double cell : realCellsOf(tensor.tensor)) {
                    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
                        counts[bin] += cell >= edges[bin] && (cell < edges[bin + 1] || cell == edges.back()) &&
                                       (cell != edges.back() || bin + 1 == counts.size());
                    }
                }
                QVERIFY2(histogram.counts == counts, expression);
                QCOMPARE(std::accumulate(counts.begin(), counts.end(), Index{0}), statistics.finite());
            }
        }
    }

    void integersFillTheirBinsEvenly() {
        const HeldTensor tensor = held("arange(256)");
        const Histogram histogram =
            *histogramOf(tensor, *statisticsOf(tensor, control_), BinScale::Linear, 200, control_);
        QCOMPARE(histogram.counts, std::vector<Index>(128, 2));
    }

    void searchesAgreeWithALoop() {
        const std::vector<std::pair<std::string, bool (*)(double)>> conditions{
            {"NaN", [](double x) { return std::isnan(x); }},
            {"inf", [](double x) { return std::isinf(x); }},
            {"not finite", [](double x) { return !std::isfinite(x); }},
            {"x > 1.5", [](double x) { return x > 1.5; }},
            {"<= -1", [](double x) { return x <= -1; }},
            {"< 2.5", [](double x) { return x < 2.5; }},
            {"!= 0", [](double x) { return x != 0; }},
            {"2", [](double x) { return x == 2; }},
            {"== 0.5", [](double x) { return x == 0.5; }},
            {">= -inf", [](double x) { return x >= -HUGE_VAL; }},
        };
        Dice dice(2);
        for (const DTypeTraits& traits : kDTypes) {
            const HeldTensor tensor = *hold(dice.scrambledTensor({7, 9}, traits.dtype), control_);
            const std::vector<double> cells = realCellsOf(tensor.tensor);
            for (const auto& [text, meets] : conditions) {
                const Index from = dice.between(0, 62);
                const auto next = std::find_if(cells.begin() + from + 1, cells.end(), meets);
                QCOMPARE(find(tensor, text, from), next == cells.end() ? -1 : next - cells.begin());
                const auto previous = std::find_if(cells.rend() - from, cells.rend(), meets);
                QCOMPARE(find(tensor, text, from, SearchDirection::Backward), cells.rend() - previous - 1);
            }
        }
    }

    void searchesReachFarAndCompareExactly() {
        const HeldTensor far = held("(arange(900000) % 400000 == 399999).float().with_workers(7)");
        QCOMPARE(find(far, "max"), 399'999);
        QCOMPARE(find(far, "max", 399'999), 799'999);
        QCOMPARE(find(far, "max", 799'999), -1);
        QCOMPARE(find(far, "> 0", {}, SearchDirection::Backward), 799'999);
        QCOMPARE(find(held("tensor([2**53, 2**53 + 1])"), "9007199254740993"), 1);
        QCOMPARE(find(held("tensor([0, 0.1], dtype=bfloat16)"), "0.1"), 1);
        QCOMPARE(find(held("tensor([-inf, 3, 2])"), "min"), 2);
        QVERIFY(!CellCondition::parse("> lots"));
        QVERIFY(!CellCondition::parse("3 < x"));
    }
};

STRIDESCOPE_SUITE(StatisticsTest);

}  // namespace stridescope::testing

#include "statistics_test.moc"
