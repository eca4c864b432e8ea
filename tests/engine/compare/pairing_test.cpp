#include "engine/compare/comparison.h"
#include "engine/compare/pairing/pair_up.h"
#include "tests/support/suite.h"
#include "tests/support/tensor_sets.h"

namespace stridescope::testing {
namespace {

/// Pairs by values, and lists what each pair compares. A guess ends in ?, and a tensor without a partner has a sign.
std::string pairedByValues(const std::vector<std::string>& reference, const std::vector<std::string>& suspect) {
    const TensorSet a = setOfLines(reference);
    const TensorSet b = setOfLines(suspect);
    RunControl control;
    const Pairing pairing = pairUp(a, b, {.order = PairOrder::File, .byValues = true}, control).value();
    std::vector<std::string> items;
    items.reserve(pairing.pairs.size());
    for (const Pairing::Pair& pair : pairing.pairs) {
        items.push_back(pair.referenceView.code(a.names[pair.reference]) + "=" +
                        pair.suspectView.code(b.names[pair.suspect]) + (pair.by == PairedBy::Guess ? "?" : ""));
    }
    for (const std::size_t position : pairing.onlyInReference) items.push_back("-" + a.names[position]);
    for (const std::size_t position : pairing.onlyInSuspect) items.push_back("+" + b.names[position]);
    return fmt::format("{}", fmt::join(items, "; "));
}

}  // namespace

class PairingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void seesThroughLayoutsAndCasts() {
        const std::vector<std::string> reference{"a = randn(16, 24, seed=1)", "b = randn(16, 24, seed=2)"};
        const auto pairedWith = [&](const std::string& change) {
            return pairedByValues(reference, {"y = randn(16, 24, seed=2)", "x = randn(16, 24, seed=1)" + change});
        };
        QCOMPARE(pairedWith(".T.astype(bfloat16)"), "a=x.permute(1, 0); b=y");
        QCOMPARE(pairedWith(".flatten()"), "a=x.reshape(16, 24); b=y");
        QCOMPARE(pairedWith(".reshape(16, 3, 8).transpose(0, 1)"), "a=x.permute(1, 0, 2).reshape(16, 24); b=y");
        QCOMPARE(pairedWith(".flip(0)"), "a=x.flip(0); b=y");
        QCOMPARE(pairedWith(" + randn(16, 24, seed=3) / 10"), "a=x; b=y");
        QCOMPARE(pairedWith(".reshape(2, 2, 4, 24).transpose(1, 2).reshape(16, 24) + randn(16, 24, seed=3) / 10"),
                 "a=x.reshape(2, 4, 2, 24).permute(0, 2, 1, 3).reshape(16, 24); b=y");
        QCOMPARE(pairedWith(" * 40 + 128"), "a=x?; b=y");
    }

    void findsThePartsOfAFusedTensorOnEitherSide() {
        const std::vector<std::string> apart{"q = randn(32, 12, seed=1)", "k = randn(8, 12, seed=2)",
                                             "v = randn(8, 12, seed=3)"};
        const std::string fused = "cat([randn(32, 12, seed=1), randn(8, 12, seed=2), randn(8, 12, seed=3)])";
        QCOMPARE(pairedByValues(apart, {"f = " + fused}), "q=f[0:32]; k=f[32:40]; v=f[40:48]");
        QCOMPARE(pairedByValues({"f = " + fused + ".T"}, apart),
                 "f[:, 0:32].permute(1, 0)=q; f[:, 32:40].permute(1, 0)=k; f[:, 40:48].permute(1, 0)=v");
        QCOMPARE(pairedByValues(apart, {"f = cat([randn(32, 12, seed=1).reshape(2, 16, 12), "
                                        "randn(8, 12, seed=2).reshape(2, 4, 12), "
                                        "randn(8, 12, seed=3).reshape(2, 4, 12)], 1).reshape(48, 12)"}),
                 "q=f.reshape(2, 24, 12)[:, 0:16].reshape(32, 12); k=f.reshape(2, 24, 12)[:, 16:20].reshape(8, 12); "
                 "v=f.reshape(2, 24, 12)[:, 20:24].reshape(8, 12)");
        QCOMPARE(pairedByValues(apart, {"f = stack([randn(8, 12, seed=2), randn(8, 12, seed=3)]).reshape(2, 2, 4, 12)",
                                        "g = randn(32, 12, seed=1)"}),
                 "q=g; k=f[0:1].reshape(8, 12); v=f[1:2].reshape(8, 12)");
    }

    void aViewAndItsCodeAgree() {
        const PairedView view{{5, 24}, FusedPart{1, 2, 4, 4}, {{Move::Kind::Permute, {1, 0}}}};
        const Sheet sheet({"b = arange(120).reshape(5, 24)", "r = " + view.code()});
        RunControl control;
        const HeldTensor viewed = hold(view.of(sheet.tensor("b")).value(), control).value();
        QCOMPARE(view.code(), "b.reshape(5, 4, 6)[:, :, 2:4].reshape(5, 8).permute(1, 0)");
        QVERIFY(compare(hold(sheet.tensor("r"), control).value(), viewed, {}, control)->isIdentical());
    }

    void tellsNearlyIdenticalTensorsApart() {
        constexpr int kCount = 40;
        std::vector<std::string> reference;
        std::vector<std::string> suspect;
        std::vector<std::string> expected;
        for (int k = 0; k < kCount; ++k) {
            reference.push_back(fmt::format("a{} = 1 + (arange(500) == {}) / 2", k, k));
            suspect.push_back(fmt::format("b{} = 1 + (arange(500) == {}) / 2", k, kCount - 1 - k));
            expected.push_back(fmt::format("a{}=b{}", k, kCount - 1 - k));
        }
        QCOMPARE(pairedByValues(reference, suspect), fmt::format("{}", fmt::join(expected, "; ")));
    }

    void loadsEachTensorOnlyAFewTimes() {
        constexpr int kCount = 60;
        std::array<std::vector<std::string>, 2> lines;
        for (int k = 0; k < kCount; ++k) {
            lines[0].push_back(fmt::format("a{} = randn(12, 12, seed={})", k, k));
            lines[1].push_back(fmt::format("b{} = randn(12, 12, seed={}).T", k, kCount - 1 - k));
        }
        std::array sets{setOfLines(lines[0]), setOfLines(lines[1])};
        int loads = 0;
        for (TensorSet& set : sets) {
            set.load = [&loads, load = set.load](std::size_t position, RunControl& control) {
                ++loads;
                return load(position, control);
            };
        }
        RunControl control;
        const Pairing pairing = pairUp(sets[0], sets[1], {.byValues = true}, control).value();
        QCOMPARE(std::ranges::count(pairing.pairs, PairedBy::Values, &Pairing::Pair::by), kCount);
        QVERIFY(loads <= 3 * kCount);
    }

    void guessesByShapeAndOrder() {
        QCOMPARE(pairedByValues({"a = randn(9, 9, seed=1)", "b = randn(9, 9, seed=2)", "c = randn(9, 9, seed=3)",
                                 "d = randn(70, seed=4)"},
                                {"w = randn(9, 9, seed=5)", "x = randn(9, 9, seed=1)", "y = randn(9, 9, seed=6)",
                                 "z = randn(9, 9, seed=7)"}),
                 "a=x; b=y?; c=z?; -d; +w");
    }

    void reportsTiedWeightsAndPairsBoth() {
        const std::vector<std::string> tied{"embed = randn(9, 4, seed=1)", "w = randn(9, 4, seed=2)",
                                            "head = embed.T.contiguous().T"};
        QCOMPARE(pairedByValues(tied, {"x = randn(9, 4, seed=2)", "y = randn(9, 4, seed=1)"}), "embed=y; w=x; head=y");
        const TensorSet set = setOfLines(tied);
        RunControl control;
        const Pairing pairing = pairUp(set, set, {.byValues = true}, control).value();
        QCOMPARE(pairing.equalTensors[0], (Pairing::Groups{{0, 2}}));
        QCOMPARE(equalTensorsText(set, pairing.equalTensors[0][0]), "embed and head are equal.");
        QCOMPARE(pairingText(pairing), "All tensors were paired by name.");
    }

    void suggestsNoRenamingAcrossShapes() {
        const auto suggestionFor = [](const Shape& shape) {
            RunControl control;
            return pairUp({{"lm_head.weight", "x"}, {{100, 8}, {1}}}, {{"blk.0.attn_k.weight", "y"}, {shape, {2}}}, {},
                          control)
                ->suggestion;
        };
        QVERIFY(!suggestionFor({8, 8}));
        QCOMPARE(suggestionFor({8, 100})->text(), "blk.0.attn_k=lm_head");
    }

    void canBeCancelled() {
        const TensorSet set = setOfLines({"a = ones(3)", "b = ones(4)"});
        RunControl control;
        const auto cancel = [&](std::size_t, std::size_t) { control.cancel(); };
        QCOMPARE(pairUp(set, set, {.byValues = true}, control, cancel).error().kind, FailureKind::Cancelled);
    }
};

STRIDESCOPE_SUITE(PairingTest);

}  // namespace stridescope::testing

#include "pairing_test.moc"
