#include "engine/compare/report.h"
#include "engine/core/text.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

/// Diagnoses the `b` of some lines against their `a`, and checks each fix by running it as a worksheet line.
struct Diagnosed {
    PairReport report;
    bool fixesHold = true;

    explicit Diagnosed(const std::vector<std::string>& lines, const ToleranceChoice& choice = {}) {
        Sheet sheet(lines);
        RunControl control;
        const HeldTensor reference = hold(sheet.tensor("a"), control).value();
        report = reportOn(reference, hold(sheet.tensor("b"), control).value(), choice, control).value();
        for (const Fix& fix : report.diagnosis.fixes) {
            sheet.worksheet().lines.push_back({1000 + sheet.worksheet().lines.size(), "fixed = " + fix.code()});
            sheet.evaluate();
            const auto after =
                compare(reference, hold(sheet.tensor("fixed"), control).value(), report.tolerance, control);
            fixesHold = fixesHold && after && after->mismatches() == 0;
        }
    }

    const std::vector<Fix>& fixes() const { return report.diagnosis.fixes; }
};

/// The extents, each cut in two where the dice find a divisor.
Shape splitAtRandom(Dice& dice, const Shape& shape) {
    Shape split;
    for (const Index extent : shape) {
        const Index part = dice.between(2, 8);
        const bool cuts = extent % part == 0 && extent > part;
        if (cuts) split.push_back(extent / part);
        split.push_back(cuts ? part : extent);
    }
    return split;
}

/// Methods that split, permute, flip and reshape a tensor of this shape.
std::string randomMistake(Dice& dice, const Shape& shape) {
    const Shape split = dice.oneIn(3) ? shape : splitAtRandom(dice, shape);
    const Permutation order = dice.permutation(static_cast<int>(split.size()));
    std::string methods = fmt::format(".reshape{}.permute({})", tupleText(split), fmt::join(order, ", "));
    for (std::size_t axis = 0; axis < split.size(); ++axis) {
        if (dice.oneIn(4)) methods += fmt::format(".flip({})", axis);
    }
    return dice.oneIn(2) ? methods : methods + ".reshape" + tupleText(shape);
}

}  // namespace

class DiagnosisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void namesTheMistake_data() {
        QTest::addColumn<QString>("shape");
        QTest::addColumn<QString>("suspect");
        QTest::addColumn<QString>("fix");
        QTest::addColumn<QString>("why");
        const auto row = [](const char* shape, const char* suspect, const char* fix, const char* why) {
            QTest::newRow(suspect) << shape << suspect << fix << why;
        };
        row("64, 64", "a.T", "b.permute(1, 0)", "transposed");
        row("1, 6, 6, 6", "a.permute(0, 3, 1, 2)", "b.permute(0, 2, 3, 1)", "with its axes in the order (0, 3, 1, 2)");
        row("8, 4, 3, 3", "a.flip(2, 3)", "b.flip(2, 3)", "flipped along axes 2 and 3");
        row("6, 4", "a.flatten()", "b.reshape(6, 4)", "reshaped to (24,)");
        row("12, 35", "a.T.reshape(12, 35)", "b.reshape(35, 12).permute(1, 0)",
            "transposed, then reshaped to (12, 35): a reshape stands where a permute was needed");
        row("256, 96", "a.reshape(4, 2, 32, 96).transpose(1, 2).reshape(256, 96)",
            "b.reshape(4, 32, 2, 96).permute(0, 2, 1, 3).reshape(256, 96)",
            "with each group of 64 rows interleaved (2 × 32 stored as 32 × 2)");
        row("5, 144", "a.reshape(5, 3, 6, 8).transpose(1, 2).reshape(5, 144)",
            "b.reshape(5, 6, 3, 8).permute(0, 2, 1, 3).reshape(5, 144)",
            "with its 144 columns interleaved in blocks of 8 (3 × 6 stored as 6 × 3)");
        row("48", "a.reshape(3, 2, 8).flip(1).flatten()", "b.reshape(3, 2, 8).flip(1).reshape(48)",
            "with each group of 16 cells swapped half for half");
        row("3, 8", "a * 255", "b / 255", "multiplied by 255");
        row("8, 8", "(a.T / -8).astype(bfloat16)", "b.permute(1, 0).astype(float32) * -8",
            "transposed, then divided by -8");
        row("1009, 2, 7", "a.transpose(0, 2).flip(2)", "b.permute(2, 1, 0).flip(0)",
            "flipped along axis 0, then with axes 0 and 2 swapped");
    }

    void namesTheMistake() {
        QFETCH(QString, shape);
        QFETCH(QString, suspect);
        QFETCH(QString, fix);
        QFETCH(QString, why);
        const Diagnosed found({"a = randn(" + shape.toStdString() + ")", "b = " + suspect.toStdString()});
        QCOMPARE(found.fixes().size(), 1);
        QCOMPARE(QString::fromStdString(found.fixes()[0].code()), fix);
        QCOMPARE(QString::fromStdString(found.fixes()[0].why), "The suspect is the reference " + why + ".");
        QVERIFY(found.fixesHold && !found.report.diagnosis.gaveUp);
    }

    void findsRandomMistakes_data() {
        QTest::addColumn<QString>("values");
        QTest::addColumn<QString>("damage");
        const auto row = [](const char* name, const char* values, const char* damage) {
            QTest::newRow(name) << values << damage;
        };
        row("weights in bfloat16", "n", ".astype(bfloat16)");
        row("scaled weights", "n", " * 0.37");
        row("no rare value", "1 + u", ".astype(bfloat16)");
        row("noisy bytes", "(u * 256).astype(uint8)", "");
        row("smooth bytes with flat areas", "clamp(sin(i / 90) * 200 + n + 100, 0, 255).astype(uint8)", " / 255");
        row("booleans", "u > 0.5", "");
        row("sparse", "where(u > 0.99, n, 0)", "");
        row("NaNs and infinities", "where(u > 0.8, nan, where(u < 0.1, -inf, n))", "");
        row("integers past 2^53", "i + 2**62", "");
    }

    void findsRandomMistakes() {
        QFETCH(QString, values);
        QFETCH(QString, damage);
        Dice dice(11);
        for (int round = 0; round < 25; ++round) {
            Shape shape{dice.among<Index>({8, 12, 16, 31})};
            while (countOf(shape) < 500) shape.push_back(dice.among<Index>({1, 2, 3, 4, 6, 8, 8, 13, 16, 20}));
            const std::string mistake = randomMistake(dice, shape);
            const Diagnosed found({fmt::format("n = randn({}, seed={})", tupleText(shape), round),
                                   fmt::format("u = rand(n.shape, seed={})", round + 100),
                                   "i = arange(n.numel()).reshape(n.shape)", "a = " + values.toStdString(),
                                   "b = a" + mistake + damage.toStdString()});
            QVERIFY2(found.report.isEqual() || (!found.fixes().empty() && found.fixesHold), mistake.c_str());
        }
    }

    void findsAWalkInALargeMask() {
        const Diagnosed found(
            {"a = rand(512, 512) > 0.5",
             "b = a.reshape(8, 8, 8, 8, 8, 8).permute(3, 1, 5, 0, 4, 2).flip(1, 4).reshape(512, 512)"});
        QCOMPARE(found.fixes().size(), 1);
        QVERIFY(found.fixesHold && !found.report.diagnosis.gaveUp);
    }

    void findsAReshapeBetweenTwoMistakes() {
        for (const char* suspect : {"b = a.permute(2, 0, 1).reshape(4, 6, 10).flip(1)", "b = a.T.reshape(15, 16).T",
                                    "b = a.flip(1).reshape(5, 3, 16).transpose(0, 1).flatten()"}) {
            const Diagnosed found({"a = randn(4, 6, 10)", suspect});
            QVERIFY2(found.fixes().size() == 1 && found.fixesHold, suspect);
        }
    }

    void findsTwoMistakesWhereNoValueIsRare() {
        for (const char* reference : {"a = (rand(6, 30, 1) * 40).astype(int64) == arange(40)",
                                      "a = rand(6, 30, 40) > 0.99", "a = rand(6, 30, 40) > 0.5"}) {
            const Diagnosed found({reference,
                                   "b = a.reshape(6, 5, 6, 8, 5).permute(3, 0, 4, 2, 1).flip(2).reshape(6, 30, "
                                   "40).permute(2, 1, 0).flip(1)"});
            QVERIFY2(!found.fixes().empty() && found.fixesHold, reference);
        }
    }

    void rulesOutAFixForUnrelatedMasks() {
        const Diagnosed found(
            {"a = rand(24, 50, 30) > 0.5", "b = a.clone()", "b[0, :7] = a[1, 3:10]", "b[1, 3:10] = a[0, :7]"});
        const Diagnosis& diagnosis = found.report.diagnosis;
        QVERIFY(diagnosis.fixes.empty() && diagnosis.mayHoldSameValues && !diagnosis.gaveUp);
    }

    void tellsOfAFixThatNeedsAWiderTolerance() {
        const Diagnosed rounded({"a = randn(48, 64)", "b = a.T.astype(bfloat16).astype(float32)"});
        QVERIFY(rounded.fixes().empty());
        QCOMPARE(rounded.report.looseFix.value().fix.code(), "b.permute(1, 0)");
        for (const char* suspect : {"b = a * 1.001 + randn(48, 64, seed=3) / 1000", "b = randn(48, 64, seed=3)"})
            QVERIFY2(!Diagnosed({"a = randn(48, 64)", suspect}).report.looseFix, suspect);
    }

    void saysWhenSeveralFitAndPutsTheSimplestFirst() {
        const Diagnosed constant({"a = ones(2, 3, 3)", "b = ones(3, 3, 2)"});
        QVERIFY(constant.report.diagnosis.isAmbiguous() && constant.fixesHold);
        const Diagnosed causal({"a = arange(64)[:, None] >= arange(64)", "b = a.T"});
        QVERIFY(causal.report.diagnosis.isAmbiguous() && causal.fixesHold);
        QCOMPARE(causal.fixes()[0].code(), "b.permute(1, 0)");
        QCOMPARE(causal.fixes()[1].code(), "b.flip(0, 1)");
        QVERIFY(Diagnosed({"a = linspace(-1, 1, 9)", "b = -a"}).report.diagnosis.isAmbiguous());
    }

    void offersNothingThatIsWrongInOneCell() {
        const Diagnosed swapped(
            {"a = randn(300, 700)", "b = a.T.clone()", "b[650, 5] = a[6, 651]", "b[651, 6] = a[5, 650]"});
        QVERIFY(swapped.fixes().empty() && swapped.report.diagnosis.mayHoldSameValues);
        QVERIFY(!swapped.report.diagnosis.gaveUp);
        const Diagnosed spoiled({"a = randn(32, 32)", "b = a.T.clone()", "b[17, 5] = nan"});
        QVERIFY(spoiled.fixes().empty() && !spoiled.report.diagnosis.mayHoldSameValues);
        QVERIFY(Diagnosed({"a = tensor([0, 3.0])", "b = tensor([0, 5.0])"}).fixes().empty());
        QVERIFY(Diagnosed({"a = randn(6)", "b = randn(7)"}).fixes().empty());
    }

    void saysWhenItGivesUp() {
        // Every digit of a checkerboard of parities looks like every other, and two cells are exchanged.
        std::vector<std::string> lines{"i = arange(2**14)", "a = i"};
        for (int bit = 1; bit < 14; ++bit) lines.push_back(fmt::format("a = a + i // {}", 1 << bit));
        lines.insert(lines.end(), {"a = a % 2", "b = a.clone()", "b[0] = 1", "b[3] = 1", "b[1] = 0", "b[2] = 0"});
        const Diagnosed found(lines);
        QVERIFY(found.fixes().empty() && found.report.diagnosis.gaveUp);
    }

    void takesTensorsWithNoCellsOrOne() {
        QCOMPARE(Diagnosed({"a = zeros(0, 3)", "b = zeros(3, 0)"}).fixes().at(0).code(), "b.reshape(0, 3)");
        const Diagnosed single({"a = tensor(2.0)", "b = tensor([[2.0]])"});
        QVERIFY(single.fixes().at(0).code() == "b.reshape(())" && single.fixesHold);
    }

    void writesNumPyAndPyTorch() {
        const Fix fix{{{Move::Kind::Permute, {2, 0, 1}}, {Move::Kind::Flip, {1}}}, Scaling{255, true}, DType::UInt8};
        QCOMPARE(fix.code(Notation::NumPy), "b.transpose(2, 0, 1)[:, ::-1].astype(np.float32) / 255");
        QCOMPARE(fix.code(Notation::PyTorch, "x"), "x.permute(2, 0, 1).flip(1).to(torch.float32) / 255");
    }
};

STRIDESCOPE_SUITE(DiagnosisTest);

}  // namespace stridescope::testing

#include "diagnosis_test.moc"
