#include "engine/syntax/load_line.h"

#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class LoadLineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void findsThePathAndTheMember() {
        QVERIFY(LoadCall::in("x = abs(np.load('a,b.npz', 'w)')).T") == (LoadCall{"a,b.npz", "w)"}));
        QVERIFY(LoadCall::in("load(member='w', dtype='int8', path='a')") == (LoadCall{"a", "w"}));
        QVERIFY(LoadCall::in("np.load(file='a')") == (LoadCall{"a"}));
        QVERIFY(!LoadCall::in("load(name)"));
        QVERIFY(!LoadCall::in("load('a'"));
        QVERIFY(!LoadCall::in("x = 1  # load('a')"));
    }

    void aReadingReplacesArgumentsOfItsNames() {
        QCOMPARE(withReading("x = load('a', dtype=int16, skiprows=(1)).T  # raw", {.dtype = DType::Float16}),
                 "x = load('a', skiprows=(1), dtype=float16).T  # raw");
        QCOMPARE(withReading("load('a',)", {.decimal = ','}), R"(load('a', decimal=",",))");
    }

    void aLiteralReadsBackAsItsTensor() {
        Dice dice(1);
        RunControl control;
        for (const DType dtype : {DType::Bool, DType::Int64, DType::UInt64, DType::Float64}) {
            for (int round = 0; round < 10; ++round) {
                const Tensor tensor = dice.scrambledTensor(dice.shape(3, 3), dtype);
                const Tensor back = Sheet{"x = " + *literalOf(*hold(tensor, control))}.tensor("x");
                QCOMPARE(back.dtype, dtype);
                QCOMPARE(back.shape(), tensor.shape());
                QCOMPARE(cellsText(back), cellsText(tensor));
            }
        }
        const HeldTensor vast = *hold(Sheet{"x = ones(1).broadcast_to(10**12)"}.tensor("x"), control);
        QCOMPARE(literalOf(vast).error().kind, FailureKind::LimitExceeded);
    }
};

STRIDESCOPE_SUITE(LoadLineTest);

}  // namespace stridescope::testing

#include "load_line_test.moc"
