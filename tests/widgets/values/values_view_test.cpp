#include "widgets/values/values_view.h"

#include <QSignalSpy>
#include <QSvgGenerator>
#include <QSvgRenderer>
#include <QTemporaryDir>
#include <QTest>

#include "tests/support/suite.h"
#include "tests/widgets/values/values_bench.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/storage_strip.h"
#include "widgets/export/figure.h"
#include "widgets/values/axis_bar.h"
#include "widgets/values/colour_legend.h"
#include "widgets/values/find_bar.h"
#include "widgets/values/histogram_plot.h"
#include "widgets/values/origin_tree.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {

class ValuesViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void gridAndStripAreLinkedBothWays() {
        ValuesBench bench{"x = arange(24).reshape(2, 3, 4) * 10", "y = x.permute(2, 0, 1)"};
        bench.click({1, 1, 2});
        QCOMPARE(bench.textOf("Readout"), "y[1, 1, 2] = 210");
        QCOMPARE(bench.textOf("Address"), "address = 0 + 1·1 + 1·12 + 2·4 = 21");
        QVERIFY(bench.textOf("Tensor").contains("strides  (1, 12, 4)"));
        auto* strip = bench.part<StorageStrip>("Storage");
        QTest::mouseClick(strip, Qt::LeftButton, {}, strip->cellRect(6).center().toPoint());
        QCOMPARE(bench.canvas->current(), (Coordinate{2, 0, 1}));
        bench.clickRow("Tensor", "shares");
        QCOMPARE(bench.textOf("Readout"), "x[0, 1, 2] = 60");
    }

    void everyCellAtTheHoveredAddressLightsUp() {
        const ValuesBench bench{"w = arange(6).unfold(0, 3, 1)"};
        const QImage before = bench.canvas->grab().toImage();
        ValuesBench::moveMouse(bench.canvas, bench.pointOf({1, 1}));
        const QImage after = bench.canvas->grab().toImage();
        for (Index flat = 0; flat < 12; ++flat) {
            const QRect cell = bench.canvas->cellRect({flat / 3, flat % 3}).toRect();
            const auto differs = [&](const QRect& edge) { return before.copy(edge) != after.copy(edge); };
            const bool isLit = differs({cell.left() + 4, cell.top(), cell.width() - 8, 1}) &&
                               differs({cell.left() + 4, cell.bottom(), cell.width() - 8, 1});
            QCOMPARE(isLit, flat / 3 + flat % 3 == 2);
        }
    }

    void editingAddsAWriteLine() {
        ValuesBench bench{"x = zeros(2, 3)"};
        bench.click({1, 2});
        bench.press(Qt::Key_7);
        QTest::keyClicks(bench.part("New value"), ".5");
        QTest::keyClick(bench.part("New value"), Qt::Key_Return);
        QCOMPARE(bench.worksheet.lines.back().text, "x[1, 2] = 7.5");
        QCOMPARE(bench.textOf("Readout"), "x[1, 2] = 7.5");
        bench.press(Qt::Key_Return);
        QTest::keyClick(bench.part("New value"), Qt::Key_Escape);
        QCOMPARE(bench.worksheet.lines.size(), 2U);
    }

    void editingNamesABareExpressionAndKeepsItsComment() {
        ValuesBench bench{"zeros(2, 3)  # a scratch pad"};
        QString rewritten;
        connect(bench.view, &View::rewriteRequested, this, [&](LineId, const QString& text) { rewritten = text; });
        Q_EMIT bench.canvas->edited({1, 2}, "7");
        QCOMPARE(rewritten, "t = zeros(2, 3)  # a scratch pad");
    }

    void aMarkedRangeCopiesAsASpreadsheet() {
        const ValuesBench bench{"x = arange(12).reshape(3, 4)"};
        ValuesBench::drag(bench.canvas, bench.pointOf({2, 2}), bench.pointOf({1, 1}));
        bench.press(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(), "5\t6\n9\t10\n");
        bench.click({0, 0});
        bench.press(Qt::Key_Right, Qt::ShiftModifier);
        bench.press(Qt::Key_C, Qt::ControlModifier);
        QCOMPARE(QApplication::clipboard()->text(), "0\t1\n");
    }

    void aNameIsWholeOrEndsInAnEllipsis() {
        ValuesBench bench{"attention_probabilities_head0 = ones(3)"};
        const auto title = [&] {
            for (const QLabel* label : bench.view->findChildren<QLabel*>()) {
                if (label->text().startsWith("Storage")) return label->text();
            }
            return QString();
        };
        QCOMPARE(title(), "Storage of attention_probabilities_head0");
        bench.add({"v = attention_probabilities_head0[1:]"});
        QCOMPARE(title(), "Storage of v (shared with attention_probabilities_head0)");
        bench.add({std::string(50, 'a') + " = ones(3)"});
        QCOMPARE(title(), "Storage of " + QString(31, u'a') + "…");
    }

    void theFarEndOfAHugeTensorIsExact() {
        const ValuesBench bench{"x = arange(2 * 10**17)"};
        QCOMPARE(bench.canvas->quality(), TileStore::Quality::Sampled);
        bench.press(Qt::Key_End);
        bench.press(Qt::Key_Z);
        QVERIFY(bench.canvas->grid().showsNumbers());
        bench.click({199'999'999'999'999'997});
        QCOMPARE(bench.textOf("Readout"), "x[199999999999999997] = 199999999999999997");
    }

    void theWheelZoomsAroundThePointerAndADragPans() {
        const ValuesBench bench{"x = randn(500, 900)"};
        const QPoint at = bench.pointOf({200, 300});
        QWheelEvent wheel(at, at, {}, {0, 960}, {}, {}, Qt::NoScrollPhase, false);
        const PicturePlace under = *bench.canvas->grid().placeAt(at);
        QApplication::sendEvent(bench.canvas, &wheel);
        QCOMPARE(bench.canvas->grid().placeAt(at), under);
        ValuesBench::drag(bench.canvas, at, at + QPoint(60, 40));
        QCOMPARE(bench.canvas->grid().placeAt(at + QPoint(60, 40)), under);
        bench.press(Qt::Key_F);
        QVERIFY(bench.canvas->grid().columns().showsAll());
    }

    void aSampleComesFirstAndThenTheOneNanShows() {
        const ValuesBench bench{"x = rand(2000, 3000)", "x[1234, 777] = nan"};
        bench.canvas->reload();
        QVERIFY(bench.canvas->caption().startsWith("Provisional"));
        waitForJobs();
        QCOMPARE(bench.canvas->quality(), TileStore::Quality::Exact);
        const QImage around =
            bench.canvas->grab(QRect(bench.pointOf({1234, 777}) - QPoint(8, 8), QSize(16, 16))).toImage();
        int marked = 0;
        for (int pixel = 0; pixel < 256; ++pixel)
            marked += around.pixelColor(pixel % 16, pixel / 16) == colourOf(ValueMark::Nan) ? 1 : 0;
        QVERIFY(marked > 20);
    }

    void oddValuesHaveMarksOfTheirOwn() {
        const ValuesBench bench{"x = tensor([[nan, inf, -inf], [-1, 0, 8]])"};
        QCOMPARE(bench.fillOf({0, 0}), colourOf(ValueMark::Nan));
        QCOMPARE(bench.fillOf({0, 1}), colourOf(ValueMark::PositiveInfinity));
        QCOMPARE(bench.fillOf({0, 2}), colourOf(ValueMark::NegativeInfinity));
        QCOMPARE(bench.fillOf({1, 1}), QColor(Colouring(ColourScale{{-1, 1}}).ofValue(0)));
        ValuesBench::type(bench.part("Highest value of the colour range"), "4");
        QCOMPARE(bench.fillOf({1, 2}), colourOf(ValueMark::Above));
        QCOMPARE(bench.part<ColourLegend>("Legend")->marks().size(), 5U);
    }

    void aPhotoShowsInItsColours() {
        const ValuesBench bench{"x = zeros(40, 50, 3, dtype=uint8)", "x[..., 0] = 200", "x[..., 2] = 50"};
        QCOMPARE(bench.colourAt(bench.pointOf({20, 20, 0})), QColor(200, 0, 50));
        for (int up = 0; up < 2; ++up) QTest::keyClick(bench.part("Show axis 2 as"), Qt::Key_Up);
        QCOMPARE(bench.canvas->grid().facets(), 3);
    }

    void draggingInTheHistogramSetsTheRange() {
        const ValuesBench bench{"x = linspace(0, 100, 400).reshape(20, 20)"};
        auto* plot = bench.part<HistogramPlot>("Histogram");
        plot->replot();
        ValuesBench::drag(plot, QPoint(qRound(plot->pixelOf(100)), 30), QPoint(qRound(plot->pixelOf(60)), 30));
        QCOMPARE(bench.canvas->colourScale().range.lowest, 0);
        QVERIFY(std::abs(bench.canvas->colourScale().range.highest - 60) < 1);
        QTest::mouseDClick(plot, Qt::LeftButton);
        QCOMPARE(bench.canvas->colourScale().range, (ValueRange{0, 100}));
    }

    void aLogarithmicHistogramSpreadsTheDecades() {
        const ValuesBench bench{"x = 10 ** linspace(-6, 2, 900)"};
        auto* plot = bench.part<HistogramPlot>("Histogram");
        QCOMPARE_GT(plot->histogram().counts.front(), 600);
        for (const char* key : {"logValues", "logCounts"}) bench.view->findChild<QAction*>(key)->trigger();
        waitForJobs();
        plot->replot();
        QCOMPARE_LT(std::ranges::max(plot->histogram().counts), 100);
        QCOMPARE(plot->yAxis->scaleType(), QCPAxis::stLogarithmic);
        ValuesBench::drag(plot, {qRound(plot->pixelOf(1e-3)), 30}, {qRound(plot->pixelOf(1)), 30});
        const ValueRange range = bench.canvas->colourScale().range;
        QCOMPARE_LT(std::abs(std::log10(range.lowest) + 3), 0.1);
        QCOMPARE_LT(std::abs(std::log10(range.highest)), 0.1);
    }

    void theValueFurthestOutOfRangeMarksADot() {
        const Colouring colouring(ColourScale{{-1, 1}});
        QCOMPARE(colouring.markOf(std::array{PixelStats{-9, 2}}), ValueMark::Below);
        QCOMPARE(colouring.markOf(std::array{PixelStats{-2, 9}}), ValueMark::Above);
        QCOMPARE(colouring.markOf(std::array{PixelStats{-1, 1}}), ValueMark::None);
    }

    void aSmallNumberFitsWithAnExponent() { QCOMPARE(fittedText(Scalar(-0.00044), 6), "-4e-4"); }

    void axesGoByTheirNames() {
        const ValuesBench bench{"x = name_axes(zeros(2, 3, 4), 'head', '<b>', 'key').permute(2, 0, 1)"};
        QStringList texts;
        for (const QWidget* widget : bench.view->findChild<AxisBar*>()->findChildren<QWidget*>())
            texts << widget->accessibleName();
        for (const char* name : {"head", "<b>", "key"})
            QVERIFY2(texts.join(u' ').contains(name), qPrintable(texts.join(u' ')));
    }

    void theCurveFollowsTheCurrentCell() {
        const ValuesBench bench{"x = arange(12).reshape(3, 4)"};
        bench.click({2, 1});
        auto* curve = bench.part<Plot>("Curve");
        QCOMPARE(curve->graph(0)->dataMainValue(3), 11);
        QTest::mouseClick(bench.part("Curve of the column, not the row"), Qt::LeftButton);
        waitForJobs();
        QCOMPARE(bench.textOf("What the curve shows"), "[:, 1]");
        QTest::mouseClick(curve, Qt::LeftButton, {}, QPoint(qRound(curve->xAxis->coordToPixel(1)), 30));
        QCOMPARE(bench.canvas->current(), (Coordinate{1, 1}));
    }

    void findingMovesTheSlidersAndWrapsAround() {
        const ValuesBench bench{"x = zeros(50, 6, 6)", "x[7, 1, 2] = nan", "x[40, 0, 0] = nan", "x[20, 3, 3] = 2"};
        bench.clickRow("Statistics", "NaN");
        QCOMPARE(bench.canvas->slicing().at[0], 7);
        bench.press(Qt::Key_N);
        QCOMPARE(bench.canvas->current(), (Coordinate{40, 0, 0}));
        bench.press(Qt::Key_N);
        QCOMPARE(bench.part<QLabel>("Outcome of the search")->text(), "Wrapped around to (7, 1, 2).");
        ValuesBench::type(bench.part<QComboBox>("Cells to find")->lineEdit(), "> 1");
        QCOMPARE(bench.canvas->current(), (Coordinate{20, 3, 3}));
        QVERIFY(bench.textOf("Cell").contains("exponent 10000000"));
    }

    void aSearchEndsWithItsTensorAlsoWhileHidden() {
        ValuesBench bench{"a = zeros(3)", "x = arange(6)"};
        bench.window.findChild<FindBar*>()->findNext("max");
        bench.view->hide();
        bench.selection.choose(1);
        QVERIFY(waitForJobs());
        QVERIFY(!bench.selection.picked());
    }

    void theOriginOpensTheStepThatMadeTheNan() {
        const ValuesBench bench{"a = tensor([[1.0, 4, -1], [9, 16, 25]])", "s = sqrt(a.T)", "r = s.T * 2"};
        const QSignalSpy requests(bench.view, &View::viewRequested);
        bench.click({0, 2});
        QVERIFY(bench.textOf("Origin").contains("a[0, 2] = -1.0"));
        bench.clickRow("Origin", "first made by sqrt in line 2");
        QCOMPARE(bench.selection.lineId(), 2U);
        QCOMPARE(bench.selection.step(), 4);
        QCOMPARE(requests.first().first(), "steps");
    }

    void aVectorExportShowsThePartInSight() {
        const ValuesBench bench{"x = zeros(100, 100)", "x[:, 55:] = 1"};
        for (int times = 0; times < 3; ++times) bench.press(Qt::Key_Plus);
        QBuffer svg;
        QSvgGenerator generator;
        generator.setOutputDevice(&svg);
        generator.setViewBox(bench.canvas->rect());
        bench.canvas->render(&generator);
        QImage exported(bench.canvas->size(), QImage::Format_RGB32);
        QPainter painter(&exported);
        QSvgRenderer(svg.data()).render(&painter);
        for (const Index column : {54, 55}) {
            const QPoint cell = bench.pointOf({50, column});
            QCOMPARE(exported.pixelColor(cell), bench.colourAt(cell));
        }
    }

    void anExportHasTheSliceAndTheRangeButNoFields() {
        const ValuesBench bench{"x = arange(30000).reshape(300, 10, 10) + 100000"};
        const QTemporaryDir folder;
        QFile svg(folder.filePath("values.svg"));
        QVERIFY(exportFigure(*bench.view->figure(), "Values", svg.fileName()).has_value());
        QVERIFY(svg.open(QIODevice::ReadOnly));
        const QByteArray written = svg.readAll();
        QVERIFY(!written.contains(">slider<"));
        const QString highest = bench.part<QLineEdit>("Highest value of the colour range")->text();
        QVERIFY(written.contains('>' + highest.toUtf8() + '<') && written.contains(">:<"));
        QVERIFY(bench.view->findChild<AxisBar*>()->isVisible());
    }

    void canvasesCanBeLinked() {
        ValuesBench bench{"x = randn(30, 200, 200)"};
        TensorCanvas other(bench.selection);
        other.resize(bench.canvas->size());
        other.setTensor(bench.selection.tensor());
        for (const auto& [from, to] : {std::pair(bench.canvas, &other), std::pair(&other, bench.canvas)}) {
            connect(from, &TensorCanvas::viewportChanged, to, &TensorCanvas::setViewport);
            connect(from, &TensorCanvas::slicingChanged, to, &TensorCanvas::setSlicing);
            connect(from, &TensorCanvas::colourScaleChanged, to, &TensorCanvas::setColourScale);
        }
        ValuesBench::type(bench.part("Index of axis 0"), "12");
        ValuesBench::type(bench.part("Lowest value of the colour range"), "-1");
        bench.press(Qt::Key_Z);
        bench.click({12, 100, 100});
        const QImage shown = bench.canvas->grab().toImage();
        QCOMPARE(other.grab().toImage().convertToFormat(shown.format()), shown);
    }

    void theStateComesBack() {
        const ValuesBench bench{"x = randn(40, 300, 200)"};
        ValuesBench::type(bench.part("Index of axis 0"), "-3");
        QTest::keyClick(bench.part("Show axis 2 as"), Qt::Key_Up);
        bench.press(Qt::Key_Z);
        QCOMPARE(bench.canvas->slicing().roles, (std::vector{AxisRole::Slider, AxisRole::Columns, AxisRole::Rows}));

        ValuesBench later{};
        later.view->restoreState(bench.view->state());
        later.add({"x = randn(40, 300, 200)"});
        QCOMPARE(later.canvas->slicing().at[0], 37);
        QCOMPARE(later.canvas->slicing(), bench.canvas->slicing());
        QCOMPARE(later.canvas->viewport(), bench.canvas->viewport());
        later.view->restoreState(
            {{"axes", QJsonArray{1, "rows"}}, {"zoom", 1e300}, {"top", QJsonArray{"9000000000000000000", -4}}});
        QVERIFY(later.canvas->slicing().isValid());
        QCOMPARE(later.canvas->grid().rows().inSight().end(), 300);
    }

    void everyKindOfLineShows_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("noted");
        QTest::newRow("rank 0") << "tensor(2.5)" << "shape    ()";
        QTest::newRow("rank 64") << "broadcast_to(tensor(1), (2,) * 60 + (1,) * 4)" << "1,152,921,504,606,846,976";
        QTest::newRow("empty") << "zeros(0, 3)" << "(0, 3)";
        QTest::newRow("all NaN") << "full((90, 90), nan)" << "8,100";
        QTest::newRow("widest range") << "tensor([-1.7e308, 1.7e308], dtype=float64)" << "float64";
        QTest::newRow("complex") << "ones(3, 3, dtype=complex64)" << "complex64";
        QTest::newRow("bands") << "bands(rand(3, 90, 90), depth=2)" << "4, each with a buffer";
        QTest::newRow("outside") << "as_strided(arange(9), (80, 80), (-1, 1), 4)" << "(-1, 1)";
        QTest::newRow("failed run") << "as_strided(arange(9), (4, 4), (4, 1)) + 1" << "out of bounds";
        QTest::newRow("failure") << "zeros(2) + zeros(3)" << "ShapeMismatch";
        QTest::newRow("plain value") << "2**20" << "";
        QTest::newRow("comment") << "# nothing" << "";
    }

    void everyKindOfLineShows() {
        QFETCH(QString, line);
        QFETCH(QString, noted);
        ValuesBench bench{"before = rand(4, 4)"};
        bench.click({3, 3});
        bench.add({line.toStdString()});
        for (const Qt::Key key : {Qt::Key_End, Qt::Key_Plus, Qt::Key_Down, Qt::Key_N, Qt::Key_Z}) {
            bench.press(key);
            bench.window.grab();
        }
        QVERIFY2(bench.textOf("Tensor").contains(noted), qPrintable(bench.textOf("Tensor")));
        QCOMPARE(bench.canvas->current().has_value(), bench.canvas->hasCells());
    }
};

STRIDESCOPE_SUITE(ValuesViewTest);

}  // namespace stridescope::testing

#include "values_view_test.moc"
