#include "engine/compare/drift/drift_text.h"
#include "engine/compare/pairing/pair_up.h"
#include "tests/support/suite.h"
#include "tests/support/tensor_sets.h"

namespace stridescope::testing {
namespace {

struct JudgedDumps {
    Drift drift;
    DriftText summary;

    std::string verdicts() const {
        std::vector<std::string_view> words;
        words.reserve(drift.points.size());
        for (const DriftPoint& point : drift.points) words.push_back(verdictText(point.verdict));
        return fmt::format("{}", fmt::join(words, ", "));
    }
};

/// Both sides may use the random tensors _x, _y and _z, of the shape (8, 16).
JudgedDumps judgeDumps(std::vector<std::string> reference, std::vector<std::string> suspect,
                       std::optional<DType> precision = {}) {
    for (std::vector<std::string>* lines : {&reference, &suspect}) {
        lines->insert(lines->begin(),
                      {"_x = randn(8, 16, seed=1)", "_y = randn(8, 16, seed=2)", "_z = randn(8, 16, seed=3)"});
    }
    const TensorSet a = setOfLines(reference);
    const TensorSet b = setOfLines(suspect);
    RunControl control;
    const Pairing pairing = pairUp(a, b, PairingRules().forDrift(), control).value();
    const Drift drift = driftOf(a, b, pairing, precision, control).value();
    return {drift, textOf(drift, a, pairing)};
}

}  // namespace

class DriftTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheJumpAndWhereItLies() {
        const JudgedDumps judged = judgeDumps({"a = _x", "b = _y", "c = _z", "d = _x * _y"},
                                              {"a = _x", "b = _y.astype(bfloat16).astype(float32)",
                                               "c = _z.astype(bfloat16)", "c[1] = 0", "c[4:7] = 0", "d = _x"});
        QCOMPARE(judged.verdicts(), "identical, rounding, first fault, after the fault");
        QVERIFY(judged.summary.headline.starts_with("The error jumps from 0.2% to "));
        QCOMPARE(judged.summary.detail, "The 2 tensors before it differ only by rounding.");
        QCOMPARE(judged.summary.place, "It lies at positions 1, 4 to 6 of axis 0; the other positions agree.");
        QVERIFY(judged.drift.places[0].contains(6) && !judged.drift.places[0].contains(7));
        QCOMPARE(judged.summary.precision, "The suspect holds bfloat16 values, where one rounding costs up to 0.4%.");
    }

    void infersThePrecisionOfEitherSide() {
        for (const DType dtype : {DType::Float8E4M3, DType::BFloat16, DType::Float16}) {
            const std::string rounded = fmt::format("a = _x.astype({}).astype(float64)", nameOf(dtype));
            const Drift drift = judgeDumps({rounded}, {"a = _x"}).drift;
            QVERIFY(drift.passes());
            QVERIFY(drift.precisions[0] == dtype && drift.precisions[1] == DType::Float32);
        }
        // Neither identical bfloat16 inputs nor whole numbers loosen the limit.
        QCOMPARE(
            judgeDumps({"a = _x.astype(bfloat16)", "b = _y"}, {"a = _x.astype(bfloat16)", "b = _y * 1.001"}).verdicts(),
            "identical, first fault");
        QCOMPARE(judgeDumps({"a = arange(200.0) + 0.1"}, {"a = arange(200.0)"}).verdicts(), "first fault");
    }

    void followsMixedPrecision() {
        const std::string half = "h = _z.astype(bfloat16)";
        QVERIFY(judgeDumps({"a = _x", "h = _z"}, {"a = _x * 1.003", half}).drift.passes());
        QCOMPARE(judgeDumps({"a = _x", "b = _y", "c = _x + _y", "d = _x - _y", "h = _z"},
                            {"a = _x * 1.000001", "b = _y * 1.000001", "c = (_x + _y) * 1.000001",
                             "d = (_x - _y) * 1.003", half})
                     .drift.first,
                 3);
        QVERIFY(!judgeDumps({"a = _x"}, {"a = _x * 1.003"}).drift.passes());
        QVERIFY(judgeDumps({"a = _x"}, {"a = _x * 1.003"}, DType::BFloat16).drift.passes());
    }

    void masksAreNoErrorAndHideNone() {
        const auto judgeMasked = [](const std::string& mask, const std::string& other, const std::string& values) {
            return judgeDumps({fmt::format("a = where(_y > 0, _x, {})", mask)},
                              {fmt::format("a = where(_y > 0, {}, {})", values, other)});
        };
        QCOMPARE(judgeMasked("-inf", "-inf", "_x").verdicts(), "identical");
        QCOMPARE(judgeMasked("-3e38", "-65504", "_x").verdicts(), "rounding");
        QCOMPARE(judgeMasked("-1e9", "-1e9", "_x * 2").verdicts(), "first fault");
        QCOMPARE(judgeMasked("-1e9", "-inf", "_x").verdicts(), "first fault");
        QCOMPARE(judgeDumps({"a = _x * 1e5"}, {"a = where(_x < -1, _x * 2e5, _x * 1e5)"}).verdicts(), "first fault");
    }

    void oneNanIsAFault() {
        const JudgedDumps judged = judgeDumps({"a = _x"}, {"a = _x.clone()", "a[2, 5] = nan"});
        QCOMPARE(judged.summary.headline, "At a the suspect has NaN in 1 cell where the reference does not.");
        QCOMPARE(judged.summary.place,
                 "It lies at position 5 of axis 1 and at position 2 of axis 0; the other positions agree.");
    }

    void judgesIntegersAndZeros() {
        QCOMPARE(judgeDumps({"i = arange(900)"}, {"i = arange(900)", "i[3] = 4"}).summary.headline,
                 "At i the integers differ in 1 of 900 cells.");
        QVERIFY(judgeDumps({"a = _x", "i = arange(90)"}, {"a = _x.astype(bfloat16)", "i = arange(90)", "i[3] = 900"})
                    .drift.passes());
        QCOMPARE(judgeDumps({"a = zeros(8, 16)"}, {"a = _x * 2e-6"}).verdicts(), "first fault");
        QCOMPARE(judgeDumps({"a = _x", "b = _y * 2e-6"}, {"a = _x", "b = _y * 0"}).verdicts(),
                 "identical, first fault");
        QCOMPARE(judgeDumps({"a = _x", "mean = _y * 1e-16"}, {"a = _x", "mean = _z * 1e-8"}).verdicts(),
                 "identical, rounding");
    }

    void anotherOrderIsAConventionIfTheNextTensorAgrees() {
        const std::vector<std::string> reference{"a = _x[:, :8]", "b = _y"};
        QCOMPARE(judgeDumps(reference, {"a = _x[:, :8].T", "b = _y"}).verdicts(), "identical, identical");
        QCOMPARE(judgeDumps(reference, {"a = _x[:, :8].T", "b = _z"}).summary.headline,
                 "At a the suspect has the right values in another order: b.permute(1, 0) agrees.");
    }

    void findsOneWrongRowAmongThousands() {
        const JudgedDumps judged =
            judgeDumps({"a = randn(4000, 32)"}, {"a = randn(4000, 32).astype(bfloat16)", "a[77] = 0"});
        QVERIFY(judged.drift.points[0].error() < judged.drift.points[0].limit);
        QVERIFY(judged.summary.headline.ends_with("in places."));
        QCOMPARE(judged.summary.place, "It lies at position 77 of axis 0; the other positions agree.");
    }

    void namesNoPlaceForAnErrorThatLiesEverywhere() {
        const JudgedDumps judged = judgeDumps({"a = _x", "b = _y.flatten()"},
                                              {"a = _x + _z / 50", "b = (_y + _z / 3).flatten()"}, DType::BFloat16);
        QCOMPARE(judged.verdicts(), "rounding, first fault");
        QCOMPARE(judged.summary.place, "");
    }

    void aFlippedIndexExplainsItsOwnRowOnly() {
        for (const std::string dtype : {"int64", "float32"}) {
            const std::string experts = "e = arange(16).reshape(8, 2).astype(" + dtype + ")";
            const auto judgeWrong = [&](const std::string& row) {
                return judgeDumps({"a = _x", experts, "b = _y"}, {"a = _x.astype(bfloat16)", experts, "e[5, 1] = 0",
                                                                  "b = _y.clone()", "b[" + row + "] = 0"});
            };
            QCOMPARE(judgeWrong("5").verdicts(), "rounding, rounding, rounding");
            QVERIFY(judgeWrong("5").summary.caveats.at(0).find("at b lies where the indices of e differ") !=
                    std::string::npos);
            QCOMPARE(judgeWrong("4").verdicts(), "rounding, rounding, first fault");
        }
    }

    void saysWhereElseTheFaultMayBegin() {
        const auto caveatOf = [](const JudgedDumps& judged) {
            return fmt::format("{}", fmt::join(judged.summary.caveats, " "));
        };
        QCOMPARE(caveatOf(judgeDumps({"a = _x", "b = _y"}, {"a = _x * 1.01", "b = _y * 1.06"}, DType::BFloat16)),
                 "The rise from 1.0% to 6.0% at b is within the limit, but steep for rounding.");
        QCOMPARE(
            caveatOf(judgeDumps({"a = _x", "b = _y", "c = _z"}, {"a = _x.flip(0)", "b = _y.flip(0)", "c = _z * 2"})),
            "The fault may begin at a: from there on the suspect has its values in another order.");
        const auto warnsOfOrder = [&](const std::vector<std::string>& names) {
            std::array<std::vector<std::string>, 2> lines;
            for (const std::string& name : names) {
                lines[0].push_back(name + " = _x");
                lines[1].push_back(name + " = _x * 2");
            }
            return caveatOf(judgeDumps(lines[0], lines[1])).starts_with("The tensors are sorted by name.");
        };
        QVERIFY(warnsOfOrder({"l0k", "l0q", "l0v", "l1k", "l1q", "l1v"}));
        QVERIFY(warnsOfOrder({"l0", "l1", "l10", "l11", "l2", "l3"}));
        QVERIFY(!warnsOfOrder({"l0q", "l0k", "l0v", "l1q", "l1k", "l1v"}));
        QVERIFY(!warnsOfOrder({"l0", "l1", "l2", "l3", "l10", "l11"}));
    }

    void saysWhatWasNotChecked() {
        const std::vector<std::string> reference{"a = _x", "lost = randn(5, 7)", "c = _z"};
        QCOMPARE(judgeDumps(reference, {"a = _x", "c = _z"}).summary.caveats,
                 std::vector<std::string>{"Not checked, since no partner was found: lost."});
        QCOMPARE(
            judgeDumps(reference, {"a = _x", "c = _y"}).summary.caveats,
            std::vector<std::string>{"The fault may begin just before it, at lost, for which no partner was found."});
        QCOMPARE(judgeDumps(reference, {"a = _x", "other = rand(5, 7, seed=9)", "c = _z", "more = ones(3)"}).verdicts(),
                 "identical, doubtful pair, identical");
        QVERIFY(!judgeDumps(reference, {"x = ones(3)", "y = ones(2)"}).drift.passes());
    }
};

STRIDESCOPE_SUITE(DriftTest);

}  // namespace stridescope::testing

#include "drift_test.moc"
