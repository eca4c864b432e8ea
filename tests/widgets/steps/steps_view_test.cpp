#include "tests/support/suite.h"
#include "tests/widgets/steps/steps_rig.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/theme.h"

namespace stridescope {

/// What one step of each kind of operation shows.
class StepsViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsEveryPartOfAStep() {
        StepsRig rig;
        rig.goTo("11");
        QCOMPARE(rig.equation(), "z[1,1,2] = y[1,1,2] + b[2] = 210 + 300 = 510");
        QCOMPARE(rig.storage().formula(), "address = 0 + 1·1 + 1·12 + 2·4 = 21");
        QCOMPARE(rig.storage().title(), "Storage of y (shared with x) · gather");
        QCOMPARE(
            rig.sentence(),
            "Axes 2 and 1 are on their last cell, so both rewind and the carry moves axis 0: 21 − 8 − 12 + 1 = 2.");
        QVERIFY(rig.child<QWidget>("cursor").accessibleDescription().contains(
            "axis 2, inner: at 2, extent 3, remaining 1, stride 4, rewind 8"));
        QCOMPARE(rig.grids().shown()[1].caption(), "read, broadcast");
        QCOMPARE(rig.shown(2, {1, 1, 2}), "510");
        QCOMPARE(rig.shown(2, {2, 0, 0}), "_");
        const QString notes = rig.notes().plainText().simplified();
        for (const char* row : {"b (·, ·, 3) (0, 0, 1)", "flat index in y 11", "coordinate in x (1, 2, 1)",
                                "flat index in x 21", "11 y Read 21 → 210", "11 z Write 11 ← 510"}) {
            QVERIFY2(notes.contains(QString::fromUtf8(row)), qPrintable(notes));
        }
    }

    void aReshapedResultHasItsOwnShape_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<Coordinate>("cell");
        QTest::addColumn<QString>("equation");
        QTest::newRow("flat") << "c = t.reshape(12)" << Shape{12} << Coordinate{4} << "c[4] = t[1,1] = 5";
        QTest::newRow("matrix") << "c = t.reshape(2, 6)" << Shape{2, 6} << Coordinate{0, 4} << "c[0,4] = t[1,1] = 5";
        QTest::newRow("order F") << "c = x.reshape((2, 6), order='F')" << Shape{2, 6} << Coordinate{0, 2}
                                 << "c[0,2] = x.T[1,1] = 5";
        QTest::newRow("column-major") << "c = asfortranarray(x[:, 1:] * 1)" << Shape{3, 3} << Coordinate{1, 1} << "= 6";
    }

    void aReshapedResultHasItsOwnShape() {
        QFETCH(QString, line);
        QFETCH(Shape, shape);
        QFETCH(Coordinate, cell);
        QFETCH(QString, equation);
        StepsRig rig{"x = arange(12).reshape(3, 4)", "t = x.T", line.toStdString()};
        rig.goTo("4");
        QVERIFY2(rig.equation().endsWith(equation), qPrintable(rig.equation()));
        QCOMPARE(rig.grids().shown()[1].tensor().shape(), shape);
        QCOMPARE(rig.grids().shown()[1].current(), cell);
        QCOMPARE(rig.shown(1, {testing::coordinatesOf(shape).back()}), "_");
        rig.press(Qt::Key_Home);
        QTest::mouseDClick(&rig.grids(), Qt::LeftButton, {}, rig.grids().cellRect(1, cell).center());
        QCOMPARE(rig.position(), 4);
    }

    void theCardsAndTheSentenceCountAlike() {
        StepsRig rig{"x = arange(24).reshape(2, 3, 4)"};
        QCOMPARE(rig.child<QWidget>("cursor").accessibleDescription(),
                 "axis 2, inner: at 0, extent 4, remaining 4, stride 1, rewind 3\n"
                 "axis 1: at 0, extent 3, remaining 3, stride 4, rewind 8\n"
                 "axis 0, outer: at 0, extent 2, remaining 2, stride 12, rewind 12");
        QVERIFY2(rig.sentence().startsWith("Axis 2 has 4 cells remaining, this one included,"),
                 qPrintable(rig.sentence()));
    }

    void namesAreWholeWhereThereIsRoom() {
        for (const char* line : {"c = img.permute(2, 0, 1).contiguous()", "c = img.permute(2, 0, 1).sum(0)"}) {
            StepsRig rig{"img = arange(12).reshape(2, 2, 3)", line};
            QVERIFY2(!rig.notes().plainText().contains(u'…'), qPrintable(rig.notes().plainText()));
            QVERIFY(rig.grids().labelRect(0).width() > widthOf({{"img.permute(2, 0, 1)", {}, true}}, theme().mono));
        }
    }

    void aSmallStorageIsShownWhole() {
        for (const char* line : {"r = x + 1", "r = (x * 0.5).T.clone()", "r = select(x > 5, x, x)", "r = x.sum(0)"}) {
            StepsRig rig{"x = arange(24).reshape(2, 3, 4)", line};
            for (const QSize size : {QSize(1022, 570), QSize(1022, 614), QSize(1110, 780)}) {
                rig.window.resize(size);
                QCoreApplication::processEvents();
                QVERIFY2(rig.storage().strip().countInSight() == 24, line);
            }
        }
    }

    void aReductionShowsItsRunningResult() {
        StepsRig rig{"x = arange(6).reshape(2, 3) * 10", "s = x.T.sum()"};
        QCOMPARE(rig.equation(), "acc = x.T[0,0] = 0");
        rig.goTo("3");
        QCOMPARE(rig.equation(), "acc = acc + x.T[1,1] = 40 + 40 = 80");
        QCOMPARE(rig.grids().shown()[1].caption(), "running result");
        QCOMPARE(rig.shown(1, {}), "80");
        rig.press(Qt::Key_E);
        QCOMPARE(rig.equation(), "acc = acc + x.T[1,1] = 60 + 40 = 100");
        rig.press(Qt::Key_End);
        QCOMPARE(rig.sentence(), "After the last step, s is 150.");
    }

    void aFarRunningResultArrivesFromAJob() {
        StepsRig rig{"x = ones(1000, 1000, dtype=int8)", "m = x.T.mean()"};
        rig.goTo("500000");
        waitForJobs();
        QVERIFY2(rig.equation().endsWith("= 500000.0 + 1 = 500001.0"), qPrintable(rig.equation()));
        QVERIFY(rig.notes().plainText().contains("The mean so far is 500001.0 / 500,001 = 1.0."));
    }

    void aRunningSumThatIsNotTheStoredResultSaysSo() {
        StepsRig rig{"x = tensor([[1e16, -1e16], [1, 0]], dtype=float64)", "s = x.T.sum()"};
        rig.press(Qt::Key_End);
        QVERIFY2(rig.sentence().startsWith("After the last step, s is 0.0. The stored result is 1.0,"),
                 qPrintable(rig.sentence()));
    }

    void aProductFramesARowAndAColumn() {
        StepsRig rig{"a = tensor([[1, 2, 3], [4, 5, 6]])", "b = tensor([[7, 8], [9, -10], [11, 12]])", "c = a @ b"};
        rig.goTo("[0, 1, 1]");
        QCOMPARE(rig.equation(), "c[0,1] = c[0,1] + a[0,1] * b[1,1] = 8 + 2 * -10 = -12");
        QCOMPARE(rig.terms(), "1·8 + 2·(-10) = -12   then 3·12");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 0}, {0, 1}, {0, 2}}));
        QCOMPARE(rig.group(1), (std::vector<Coordinate>{{0, 1}, {1, 1}, {2, 1}}));
        QCOMPARE(rig.shown(2, {0, 0}) + " " + rig.shown(2, {0, 1}) + " " + rig.shown(2, {1, 0}), "58 -12 _");
        QVERIFY(rig.sentence().startsWith(
            "Term 2 of 3 in c[0,1]. The next term moves the address in a by +1 and in b by +2"));
        QTest::mouseDClick(&rig.grids(), Qt::LeftButton, {}, rig.grids().cellRect(0, {1, 2}).center());
        QCOMPARE(rig.view->moment().step.coordinate, (Coordinate{1, 1, 2}));
        QCOMPARE(rig.sentence(), "After its last step, c[1,1] is 54.");
    }

    void aPackedProductSaysHowItRan() {
        StepsRig rig{"a = tensor([1e8, 1, -1e8]).expand(4, 3)", "c = a @ ones(3, 4)"};
        rig.press(Qt::Key_End);
        QVERIFY2(rig.sentence().startsWith("After its last step, c[3,3] is 1.0. The stored result is 0.0,"),
                 qPrintable(rig.sentence()));
        rig.press(Qt::Key_E);
        const QString notes = rig.notes().plainText();
        for (const char* row : {"depth: axis 2, 3 long", "packed", "The kernels sum in float32"})
            QVERIFY2(notes.contains(row), qPrintable(notes));
    }

    void aConvolutionFramesItsWindow() {
        StepsRig rig{"x = arange(25.0).reshape(1, 1, 5, 5)", "y = F.conv2d(x, ones(1, 1, 2, 2), stride=2, dilation=2)"};
        rig.goTo("5");
        QCOMPARE(rig.terms(), "2.0·1.0 + 4.0·1.0 = 6.0   then 12.0·1.0 + 14.0·1.0");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 0, 0, 2}, {0, 0, 0, 4}, {0, 0, 2, 2}, {0, 0, 2, 4}}));
    }

    void aReductionFramesTheCellsThatFold() {
        StepsRig rig{"x = tensor([[3, 1, 4], [1, 5, 9], [2, 6, 5]])", "i = x.argmax(axis=1)", "c = x.cumsum(0)",
                     "s = x.sum(axis=0)"};
        rig.goTo("[1, 2]");
        QCOMPARE(rig.equation(), "s[2] = s[2] + x[1,2] = 4 + 9 = 13");
        QCOMPARE(rig.group(0), (std::vector<Coordinate>{{0, 2}, {1, 2}, {2, 2}}));
        QVERIFY(rig.sentence().startsWith("Cell 2 of the 3 that fold into s[2]."));
        rig.selection.choose(rig.sheet.line(3).id);
        rig.goTo("[2, 1]");
        QCOMPARE(rig.equation(), "c[2,1] = c[1,1] + x[2,1] = 6 + 6 = 12");
        rig.selection.choose(rig.sheet.line(2).id);
        rig.goTo("[0, 2]");
        QCOMPARE(rig.equation(), "i[0] = argmax(x[0,0], x[0,2]) = argmax(3, 4) = 2");
    }

    void allRunningResultsInSightArriveFromAJob() {
        StepsRig rig{"x = ones(2000, 300, dtype=int8)", "s = x.sum(axis=0)"};
        rig.goTo("[1500, 2]");
        waitForJobs();
        QVERIFY2(rig.equation().endsWith("= 1500 + 1 = 1501"), qPrintable(rig.equation()));
        QCOMPARE(rig.shown(1, {0}) + " " + rig.shown(1, {5}), "1501 1500");
    }

    void aLookupLeadsFromTheIndexToTheCell() {
        StepsRig rig{"x = arange(12).reshape(4, 3) * 10", "i = tensor([2, -1, 4])", "r = x[i]"};
        rig.goTo("4");
        QCOMPARE(rig.equation(), "r[1,1] = x[i[1],1] = x[3,1] = 100");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(0, {1}, 1, {3, 1})});
        QCOMPARE(rig.group(1), (std::vector<Coordinate>{{3, 0}, {3, 1}, {3, 2}}));
        QCOMPARE(rig.storage().formula(), "address = 0 + 1·0 + 1·1 + 3·3 = 10");
        rig.press(Qt::Key_End);
        QCOMPARE(rig.position(), 6);
        QVERIFY2(rig.sentence().startsWith("Index 4 is outside axis 0"), qPrintable(rig.sentence()));
        QVERIFY(rig.grids().arrows().front().y2() > rig.grids().cellRect(1, {3, 0}).bottom());
        QCOMPARE(rig.shown(2, {1, 2}) + " " + rig.shown(2, {2, 0}), "110 _");
    }

    void aWriteThroughIndicesKeepsTheLaterValue() {
        StepsRig rig{"x = zeros(3, dtype=int64)", "i = tensor([2, 2])", "x[i] = tensor([7, 8])"};
        QCOMPARE(rig.shown(2, {2}), "7");
        rig.press(Qt::Key_Right);
        QCOMPARE(rig.shown(2, {2}), "8");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(0, {1}, 2, {2})});
    }

    void piecesAreCopiedOneAfterTheOther() {
        StepsRig rig{"a = tensor([[1], [2]])", "b = tensor([[3, 4], [5, 6]])", "r = concatenate([a, b], axis=1)"};
        rig.press(Qt::Key_B);
        QCOMPARE(rig.equation(), "r[0,1] = b[0,0] = 3");
        QCOMPARE(rig.grids().arrows(), std::vector{rig.lineBetween(1, {0, 0}, 2, {0, 1})});
        QCOMPARE(rig.storage().title(), "Storage of b · gather");
        QCOMPARE(rig.shown(2, {1, 0}) + " " + rig.shown(2, {1, 1}), "2 _");
        rig.click(rig.notes(), rig.notes().rowRect("[0:2, 0:1] ← a").center());
        QCOMPARE(rig.position(), 0);
    }

    void aSortSaysThatItHasNoSteps() {
        StepsRig rig{"i = argsort(tensor([3, 1, 2]))"};
        QVERIFY(static_cast<AbsencePage&>(*rig.view->figure()).text().startsWith("i has no steps"));
    }
};

STRIDESCOPE_SUITE(StepsViewTest);

}  // namespace stridescope

#include "steps_view_test.moc"
