#include "engine/compare/derived_tensors.h"
#include "engine/compare/report.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

PairReport reportOnLines(const std::vector<std::string>& lines, const ToleranceChoice& choice = {}, int workers = 1) {
    const Sheet sheet(lines);
    RunControl control;
    const auto held = [&](const std::string& name) {
        HeldTensor tensor = hold(sheet.tensor(name), control).value();
        tensor.tensor.workers = workers;
        return tensor;
    };
    return reportOn(held("a"), held("b"), choice, control).value();
}

Comparison comparisonOf(const std::string& reference, const std::string& suspect, const ToleranceChoice& choice = {}) {
    return reportOnLines({"a = " + reference, "b = " + suspect}, choice).comparison.value();
}

std::string pairsText(const std::vector<std::string>& reference, const std::vector<std::string>& suspect,
                      const PairingRules& rules = {}) {
    const Pairing pairing = pairByName(reference, suspect, rules);
    std::vector<std::string> words;
    words.reserve(pairing.pairs.size());
    for (const Pairing::Pair& pair : pairing.pairs)
        words.push_back(reference[pair.reference] + "=" + suspect[pair.suspect]);
    for (const std::size_t position : pairing.onlyInReference) words.push_back("-" + reference[position]);
    for (const std::size_t position : pairing.onlyInSuspect) words.push_back("+" + suspect[position]);
    return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace

class ComparisonTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void givesEveryFigure() {
        const Comparison found =
            comparisonOf("tensor([[0, 1, inf], [nan, 2, 3]])", "tensor([[0, 1.5, inf], [nan, 2, 7]])");
        QCOMPARE(found.errors, (ErrorTally{6, 2, 4, 4.5}));
        QCOMPARE(found.worst, (WorstCell{{1, 2}, Scalar(3.0F), Scalar(7.0F), Scalar(4.0)}));
        QCOMPARE(found.largestRelativeError, 4.0 / 3);
        QCOMPARE(found.largestUlpError, 0x1p23 + 0x1p21);
        QCOMPARE(passingText(found), "atol 4 or rtol 1.4");
        QCOMPARE(found.axes[1].bins, (std::vector<ErrorTally>{{2}, {2, 1, 0.5, 0.5}, {2, 1, 4, 4}}));
    }

    void nanIsTheWorstAndNoToleranceMendsIt() {
        const Comparison found = comparisonOf("tensor([1.0, 2, inf, inf])", "tensor([900, nan, -inf, 1])");
        QCOMPARE(found.mismatches(), 4);
        QCOMPARE(found.nonFiniteMismatches, 3);
        QCOMPARE(found.worst->coordinate, Coordinate{1});
        QVERIFY(found.worst->error.isInfinite());
        QCOMPARE(found.errors.largest, 899.0);
        QVERIFY(!found.passingAbsolute && !found.passingRelative);
    }

    void wideIntegersAreExact() {
        const Comparison near = comparisonOf("tensor([2**62, 2**62 + 1])", "tensor([2**62, 2**62 + 2])");
        QCOMPARE(near.mismatches(), 1);
        QCOMPARE(near.worst->error, Scalar(std::uint64_t{1}));
        const Comparison far = comparisonOf("tensor([-2**63, -2**63])", "tensor([2**63 - 3, 2**63 - 2])");
        QCOMPARE(far.worst->error.text(), "18446744073709551614");
        QCOMPARE(comparisonOf("tensor([-1])", "tensor([-1]).astype(uint64)").mismatches(), 1);
    }

    void ulpsAreThoseOfTheCoarserDType() {
        QCOMPARE(comparisonOf("tensor([1.0])", "tensor([1.015625], dtype=bfloat16)").largestUlpError, 2.0);
        QCOMPARE(comparisonOf("tensor([-6e-8], dtype=float16)", "tensor([6e-8], dtype=float16)").largestUlpError, 2.0);
        QCOMPARE(comparisonOf("tensor([1.0], dtype=float64)", "tensor([1 + 2**-52], dtype=float64)").largestUlpError,
                 1.0);
        QCOMPARE(ToleranceChoice().forDTypes(DType::Float16, DType::BFloat16), (Tolerance{1.6e-2, 1e-5}));
        QCOMPARE(ToleranceChoice().forDTypes(DType::Int8, DType::Complex128), (Tolerance{1e-7, 1e-7}));
        QVERIFY(ToleranceChoice().forDTypes(DType::Int8, DType::Bool).isExact());
        QVERIFY(!(ToleranceChoice{-1, 0}.check()) && !(ToleranceChoice{0, NAN}.check()));
    }

    void passingTolerancesPass() {
        for (int seed = 0; seed < 20; ++seed) {
            const std::string a = fmt::format("randn(40, seed={})", seed);
            const std::string b = fmt::format("{} + randn(40, seed=99) * 1e-{}", a, seed % 4);
            const Comparison found = comparisonOf(a, b);
            QCOMPARE(comparisonOf(a, b, {std::nullopt, found.passingAbsolute}).mismatches(), 0);
            QCOMPARE(comparisonOf(a, b, {found.passingRelative, std::nullopt}).mismatches(), 0);
            QVERIFY(comparisonOf(a, b, {std::nullopt, *found.passingAbsolute * 0.9}).mismatches() > 0);
        }
    }

    void countsWhatCellByCellCountsOnAnyLayout() {
        Dice dice(5);
        RunControl control;
        const std::vector dtypes{DType::Bool, DType::Int8, DType::Int64, DType::BFloat16, DType::Float64};
        for (int round = 0; round < 200; ++round) {
            const Shape shape = dice.shape(4, 5);
            const Tensor a = dice.scrambledTensor(shape, dice.among(dtypes));
            const Tensor b = dice.scrambledTensor(shape, dice.among(dtypes));
            const Tolerance tolerance{0.25, 1};
            const Comparison found = compare(*hold(a, control), *hold(b, control), tolerance, control).value();
            std::vector<std::vector<Index>> expected;
            for (const Index extent : shape) expected.emplace_back(extent);
            const std::vector<Scalar> aCells = cellsOf(a);
            const std::vector<Scalar> bCells = cellsOf(b);
            for (Index flat = 0; flat < a.count(); ++flat) {
                if (tolerance.agree(aCells[flat].toDouble(), bCells[flat].toDouble())) continue;
                for (int axis = 0; axis < a.rank(); ++axis) ++expected[axis][coordinateOf(flat, shape)[axis]];
            }
            for (int axis = 0; axis < a.rank(); ++axis) {
                for (Index at = 0; at < shape[axis]; ++at)
                    QCOMPARE(found.axes[axis].bins[at].mismatches, expected[axis][at]);
            }
        }
    }

    void oneBadHeadStandsOutForEveryWorkerCount() {
        const std::vector<std::string> lines{"a = randn(12, 5, 9001)", "b = a.clone()", "b[7] = b[7] * 1.5"};
        const PairReport report = reportOnLines(lines);
        QCOMPARE(report.concentration, "All of them lie at 7 of axis 0.");
        QCOMPARE(report.comparison->axes[2].binWidth(), 4);
        QVERIFY(report.diagnosis.fixes.empty() && !report.diagnosis.gaveUp);
        for (const int workers : {2, 7}) QVERIFY(reportOnLines(lines, {}, workers).comparison == report.comparison);
    }

    void emptyTensorsAgreeAndACancelIsReported() {
        QVERIFY(reportOnLines({"a = zeros(0, 3)", "b = ones(0, 3)"}).isEqual());
        RunControl control;
        const HeldTensor held = *hold(Sheet{"a = ones(9)"}.tensor("a"), control);
        control.cancel();
        QCOMPARE(compare(held, held, {}, control).error().kind, FailureKind::Cancelled);
        QCOMPARE(diagnose(held, held, {}, control).error().kind, FailureKind::Cancelled);
    }

    void aTiledComparisonKeepsRowMajorCoordinates() {
        const PairReport report =
            reportOnLines({"a = zeros(3, 1100)", "b = zeros(1100, 3).T", "b[2, 0] = 1", "b[0, 900] = 1"});
        QCOMPARE(report.comparison->worst->coordinate, (Coordinate{0, 900}));
        QCOMPARE(report.comparison->axes[0].bins[2].mismatches, 1);
    }

    void theErrorTensorIsExact() {
        const auto errors = [](const std::string& reference, const std::string& suspect) {
            const Sheet sheet{"a = " + reference, "b = " + suspect};
            return cellsText(errorTensorOf(sheet.tensor("a"), sheet.tensor("b")).value());
        };
        QCOMPARE(errors("tensor([1, nan, inf, 2, inf])", "tensor([3, nan, inf, nan, -inf])"), "2.0 0.0 0.0 nan inf");
        QCOMPARE(errors("tensor([-2**63, 5])", "tensor([2**63 - 1, 2])"), "18446744073709551615 3");
        QCOMPARE(errors("tensor([3], dtype=uint8)", "tensor([250], dtype=uint8)"), "247");
        QCOMPARE(errors("tensor([True, True])", "tensor([False, True])"), "1 0");
        QCOMPARE(errors("tensor([4.0, 4]).view(complex64)", "tensor([1.0])"), "5.0");
    }

    void pairsByName() {
        QCOMPARE(pairsText({"l10", "l2", "x"}, {"y", "l2", "l10"}), "l2=l2 l10=l10 -x +y");
        QCOMPARE(pairsText({"l10", "l2"}, {"l2", "l10"}, {{}, PairOrder::File}), "l10=l10 l2=l2");
        QCOMPARE(pairsText({"a"}, {"b"}), "a=b");
        QCOMPARE(pairsText({"w", "v"}, {"a.w", "b.w"}, {{{"*.", ""}}}), "w=a.w -v +b.w");
    }

    void renames() {
        const auto renamed = [](const char* rule, const char* name) { return Renaming::parse(rule)->applyTo(name); };
        QCOMPARE(renamed("blk.*.attn_q=layers.*.q_proj", "blk.12.attn_q.weight"), "layers.12.q_proj.weight");
        QCOMPARE(renamed("blk.*.attn_q=layers.*.q_proj", "blk.12.attn_k.weight"), "blk.12.attn_k.weight");
        QCOMPARE(renamed("/=.", "a/b/c"), "a.b.c");
        QCOMPARE(renamed("*=model.*", "w"), "model.w");
        QCOMPARE(renamed("a=aa", "aba"), "aabaa");
        for (const char* rule : {"", "abc", "=x", "a=*"}) QVERIFY(!Renaming::parse(rule));
    }

    void suggestsARenaming() {
        QCOMPARE(suggestRenaming({"l1.w", "l2.w"}, {"net.l1.w", "net.l2.w"}, {})->text(), "net.=");
        QCOMPARE(suggestRenaming({"l1.weight", "l2.weight"}, {"l1.kernel", "l2.kernel"}, {})->text(), "kernel=weight");
        QVERIFY(!suggestRenaming({"x", "y"}, {"x", "z"}, {}));
    }
};

STRIDESCOPE_SUITE(ComparisonTest);

}  // namespace stridescope::testing

#include "comparison_test.moc"
