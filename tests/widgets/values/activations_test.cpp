#include <QTemporaryDir>

#include "tests/support/suite.h"
#include "tests/widgets/values/values_bench.h"
#include "widgets/common/plot.h"
#include "widgets/common/storage_strip.h"
#include "widgets/export/figure.h"
#include "widgets/values/canvas_colours.h"

namespace stridescope::testing {

/// The Values tab on the kinds of tensors that models make: sparse, masked, of many decades and of many channels.
class ActivationsTest : public QObject {
    Q_OBJECT

    static void trigger(const ValuesBench& bench, const QString& title) {
        const QList<QAction*> entries = bench.view->findChild<CanvasColours*>()->menu().actions();
        const auto entry = std::ranges::find(entries, title, &QAction::text);
        QVERIFY(entry != entries.end());
        (*entry)->trigger();
        waitForJobs();
    }

    /// The colour that a linear map of positive values has at this share of its length.
    static QColor sequentialAt(double share) { return Colouring(ColourScale{{0, 1}}).ofValue(share); }

    static QByteArray svgOf(QWidget& figure) {
        const QTemporaryDir folder;
        QFile svg(folder.filePath("figure.svg"));
        return exportFigure(figure, "", svg.fileName()) && svg.open(QIODevice::ReadOnly) ? svg.readAll() : QByteArray();
    }

private Q_SLOTS:
    void sparseCellsShowOnAnyBackground_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<double>("value");
        QTest::newRow("zeros") << "a = eye(1100) * 0.5 + (arange(1100 * 1100).reshape(1100, 1100) == 1)" << 0.5;
        QTest::newRow("ones") << "a = 1 - eye(1100) * 0.5 - (arange(1100 * 1100).reshape(1100, 1100) == 1) * 1" << 0.5;
    }

    void sparseCellsShowOnAnyBackground() {
        QFETCH(const QString, line);
        QFETCH(const double, value);
        const ValuesBench bench{line.toStdString()};
        QVERIFY(bench.canvas->grid().rows().inSight().step > 1);
        const QImage around =
            bench.canvas->grab(QRect(bench.pointOf({500, 500}) - QPoint(2, 0), QSize(5, 1))).toImage();
        int found = 0;
        for (int x = 0; x < around.width(); ++x) found += around.pixelColor(x, 0) == sequentialAt(value) ? 1 : 0;
        QVERIFY(found > 0);
    }

    void percentilesLeaveAnOutlierOut() {
        const ValuesBench bench{"x = arange(1.0, 202).reshape(3, 67)", "x[2, 66] = 1e30"};
        trigger(bench, "1st to 99th percentile");
        QCOMPARE(bench.canvas->colourScale().range, (ValueRange{3, 199}));
        QCOMPARE(bench.colourAt(bench.pointOf({1, 33})), sequentialAt(0.5));
        QCOMPARE(bench.textOf("Legend"), "clipped to percentiles 1 to 99");
        trigger(bench, "Symmetric about zero");
        QCOMPARE(bench.canvas->colourScale().range, (ValueRange{-199, 199}));
        trigger(bench, "Range of all values");
        QCOMPARE(bench.canvas->colourScale().range, (ValueRange{1, 1e30F}));
        QCOMPARE(bench.textOf("Legend"), "");
    }

    void theLegendSaysWhenOutliersSetTheRange() {
        ValuesBench bench{"x = rand(40, 40)"};
        QCOMPARE(bench.textOf("Legend"), "");
        bench.add({"x[7, 9] = 3000"});
        QCOMPARE(bench.textOf("Legend"), "a few large cells set this range");
    }

    void aMaskIsNeutralAndTakesNoRange() {
        for (const auto& [mask, key] : {std::pair("-inf", ">mask, −inf<"), std::pair("-1e9", ">mask, below -5e8<")}) {
            const ValuesBench bench{"x = arange(3600.0).reshape(60, 60) / 100", std::string("x[:, 30:] = ") + mask};
            QCOMPARE(bench.canvas->colourScale().range, (ValueRange{0, 35.69F}));
            QCOMPARE(bench.colourAt(bench.pointOf({20, 45})), colourOf(ValueMark::Masked));
            QVERIFY(svgOf(*bench.view->figure()).contains(key));
            QCOMPARE_GT(bench.part<Plot>("Curve")->yAxis->range().lower, -1);
        }
    }

    void aPhotoKeepsItsProportions() {
        using enum AxisRole;
        const Slicing slicing{{3, 600, 400}, {Colour, Rows, Columns}, Coordinate(3)};
        for (const QSizeF room : {QSizeF(900, 180), QSizeF(200, 900)}) {
            const QRectF panel = PanelGrid(room, slicing, {}).panel(0);
            QCOMPARE(panel.height() / panel.width(), 1.5);
        }
    }

    void aLogarithmicMapGivesEachDecadeTheSameShare() {
        const ValuesBench bench{"x = tensor([1e-8, 1e-6, 1e-4, 1e-2, 1], dtype=float64)"};
        trigger(bench, "Logarithmic");
        QCOMPARE(bench.fillOf({2}), sequentialAt(0.5));
        QCOMPARE(bench.fillOf({4}), sequentialAt(1));
        const QByteArray svg = svgOf(*bench.view->figure());
        QVERIFY(svg.contains(">logarithmic<") && svg.contains(">0.0001<"));
    }

    void eachFacetCanHaveItsOwnRange() {
        const ValuesBench bench{"x = stack([arange(9.0).reshape(3, 3), arange(9.0).reshape(3, 3) * 1000])"};
        QVERIFY(bench.fillOf({0, 1, 1}) != bench.fillOf({1, 1, 1}));
        trigger(bench, "One range for each facet");
        for (const Index facet : {0, 1}) QCOMPARE(bench.fillOf({facet, 1, 1}), sequentialAt(0.5));
        bench.click({1, 0, 0});
        QCOMPARE(bench.textOf("Legend"), "of [1, :, :]; each facet has its own");
        QCOMPARE(bench.part<QLineEdit>("Highest value of the colour range")->text(), "8000");
        const QByteArray svg = svgOf(*bench.view->figure());
        QVERIFY(svg.contains(">0 to 8<") && svg.contains(">0 to 8000<"));

        ValuesBench later{"x = arange(18.0).reshape(2, 3, 3)"};
        later.view->restoreState(bench.view->state());
        waitForJobs();
        QCOMPARE(later.canvas->scaleOf(1).range, (ValueRange{9, 17}));
    }

    void threeChannelsOfAnyScaleBecomeAPicture() {
        const ValuesBench bench{"x = full((3, 40, 50), -2.0)", "x[0] = 2", "x[2] = 0"};
        QVERIFY(!bench.canvas->slicing().axisOf(AxisRole::Colour));
        trigger(bench, "Three channels as a picture");
        QCOMPARE(bench.colourAt(bench.pointOf({0, 20, 20})), QColor(255, 0, 128));
    }

    void theCurveKeepsInfinitiesOffItsScale() {
        const ValuesBench bench{"x = tensor([1, 2, -inf, 3, nan, inf])"};
        auto* curve = bench.part<Plot>("Curve");
        curve->replot();
        const QVector<double> ticks = curve->yAxis->tickVector();
        for (const auto& [graph, name] : {std::pair(1, "NaN"), std::pair(2, "+inf"), std::pair(3, "−inf")}) {
            const double height = curve->graph(graph)->dataMainValue(0);
            QVERIFY(height < 1 || height > 3);
            QCOMPARE(curve->yAxis->tickVectorLabels().value(ticks.indexOf(height)), QString::fromUtf8(name));
        }
        QCOMPARE(std::ranges::count_if(ticks, [](double tick) { return tick < 1 || tick > 3; }), 3);
    }

    void manyFacetsKeepTheirLabels() {
        const ValuesBench bench{"x = rand(128, 28, 28)"};
        bench.canvas->setSlicing(*bench.canvas->slicing().with(0, AxisRole::Facets));
        const QByteArray svg = svgOf(*bench.canvas);
        for (const char* label : {">64<", ">101<", ">127<"}) QVERIFY2(svg.contains(label), label);
    }

    void aRowOfFacetsStaysWithinABatch() {
        using enum AxisRole;
        const Slicing slicing{{2, 3, 2, 4, 5}, {Facets, Facets, Facets, Rows, Columns}, Coordinate(5)};
        for (int width = 300; width <= 1200; width += 100) {
            for (int height = 200; height <= 800; height += 100) {
                const PanelGrid grid(QSizeF(width, height), slicing, {});
                QVERIFY(grid.panel(6).top() > grid.panel(5).bottom());
                QVERIFY(QRectF(0, 0, width, height).contains(grid.bounds()));
            }
        }
    }

    void theStripShowsTheSlice() {
        const ValuesBench bench{"t = rand(2, 300, 40)", "last = t[0, -1]"};
        const auto* strip = bench.part<StorageStrip>("Storage");
        QVERIFY(QRectF(strip->rect()).contains(strip->cellRect(Index{299} * 40)));
    }
};

STRIDESCOPE_SUITE(ActivationsTest);

}  // namespace stridescope::testing

#include "activations_test.moc"
