#include "widgets/compare/pair_pictures.h"

#include <QTest>

#include "tests/support/sheet.h"
#include "tests/support/suite.h"
#include "widgets/common/theme.h"

namespace stridescope::testing {
namespace {

using Shown = PairPictures::Shown;

/// The pictures of the tensors `a` and `b` that these lines make.
struct PicturesBench {
    PairPictures pictures{{}};

    PicturesBench(std::initializer_list<std::string> lines) {
        const Sheet sheet(lines);
        const auto listing = std::make_shared<PairListing>(
            PairListing{{TensorSet::of("a", sheet.tensor("a")), TensorSet::of("b", sheet.tensor("b"))}});
        pictures.axisBar()->setMaximumHeight(0);
        pictures.resize(730, 400);
        pictures.show();
        RunControl control;
        studyPair({listing}, control, [this](const PairStudy& study) { pictures.display(study); });
        waitForJobs();
    }

    TensorCanvas& canvas(int picture) const { return (*pictures.findChild<LinkedCanvases*>())[picture]; }
    QColor colourOfCell(const Coordinate& cell) const {
        waitForJobs();
        return pictures.leader().grab().toImage().pixelColor(pictures.leader().cellRect(cell).center().toPoint());
    }
};

QColor heatAt(double share) {
    return Colouring(ColourScale{{0, 1}, ColourMap::Heat}).ofValue(share);
}

}  // namespace

class PairPicturesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anOutlierBlanksNoPicture() {
        PicturesBench bench{"a = zeros(100, 100)", "a[:50] = 1", "b = a.clone()", "b[30:] += 0.5", "b[0, 0] = 1e30"};
        QCOMPARE(bench.canvas(PairStudy::Suspect).colourScale().range, (ValueRange{0, 1.5}));
        bench.pictures.choose(Shown::Error);
        QCOMPARE(bench.colourOfCell({60, 60}), heatAt(1));
        QCOMPARE(bench.colourOfCell({15, 60}), heatAt(0));
        QCOMPARE(bench.pictures.leader().colourScale().marksClipped, true);
    }

    void maskedCellsAreNeutralAndMismatchesFollowTheTolerance() {
        PicturesBench bench{"a = ones(8, 24, 24)", "a[:, :, 18:] = -inf", "b = a + 1e-6", "b[3, 12:, :6] = 2"};
        QCOMPARE(bench.pictures.shown(), Shown::Error);
        for (const Shown shown : {Shown::Reference, Shown::Suspect, Shown::Error, Shown::Mismatches}) {
            bench.pictures.choose(shown);
            QCOMPARE(bench.colourOfCell({0, 5, 20}), colourOf(ValueMark::Masked));
        }
        QCOMPARE(bench.colourOfCell({3, 22, 4}), heatAt(1));
        QCOMPARE(bench.colourOfCell({2, 22, 4}), heatAt(0));
        QCOMPARE(bench.pictures.state().shown, "mismatches");
    }

    void anInfinityOnOneSideIsNoMask() {
        PicturesBench bench{"a = ones(40, 40)", "a[:, 20:] = -inf", "b = a.clone()", "b[20:, 20:] = 1"};
        bench.pictures.choose(Shown::Reference);
        QCOMPARE(bench.pictures.leader().colourScale().hasMask, false);
        bench.pictures.choose(Shown::Mismatches);
        QCOMPARE(bench.colourOfCell({30, 30}), heatAt(1));
    }

    void threePicturesOfOneShapeAreLaidOutAlikeAndStayLegible() {
        PicturesBench bench{"a = arange(8 * 48 * 48).reshape(8, 48, 48)", "b = a * 0.5"};
        bench.pictures.choose(Shown::AllThree);
        for (int width = 600; width < 900; width += 37) {
            bench.pictures.resize(width, 250 + width % 150);
            for (const int picture : {PairStudy::Suspect, PairStudy::Error})
                QCOMPARE(bench.canvas(picture).grid().panel(7), bench.canvas(0).grid().panel(7));
            QCOMPARE_GE(bench.canvas(0).grid().panel(7).height(), 40);
        }
    }

    void markedPositionsComeIntoSightInRed() {
        PicturesBench bench{"a = rand(32, 16, 16)", "b = a * 2"};
        bench.pictures.markPositions(0, {20});
        const PanelGrid& grid = bench.pictures.leader().grid();
        QCOMPARE(grid.facets(), 32);
        const auto hasRedTitle = [&](Index facet) {
            const QRect panel = grid.panel(facet).toRect();
            const QImage title =
                bench.pictures.leader().grab({panel.topLeft() - QPoint(0, 11), QSize(30, 10)}).toImage();
            for (int pixel = 0; pixel < 300; ++pixel) {
                if (title.pixelColor(pixel % 30, pixel / 30) == theme().failure) return true;
            }
            return false;
        };
        QVERIFY(hasRedTitle(20));
        QVERIFY(!hasRedTitle(21));
    }
};

STRIDESCOPE_SUITE(PairPicturesTest);

}  // namespace stridescope::testing

#include "pair_pictures_test.moc"
