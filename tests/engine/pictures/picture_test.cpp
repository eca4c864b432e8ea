#include "engine/pictures/picture.h"

#include "engine/ops/views.h"
#include "engine/pictures/cell_facts.h"
#include "engine/pictures/slicing.h"
#include "engine/pictures/value_sample.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class PictureTest : public QObject {
    Q_OBJECT

    RunControl control_;

    static std::vector<PixelStats> cellByCell(const Tensor& plane, const PictureArea& area) {
        std::vector<PixelStats> pixels(area.rows.pixels() * area.columns.pixels());
        for (const Coordinate& at : coordinatesOf({area.rows.count, area.columns.count})) {
            const PixelStats cell =
                PixelStats::of(valueAt(plane, {area.rows.first + at[0], area.columns.first + at[1]}));
            PixelStats& pixel = pixels[at[0] / area.rows.step * area.columns.pixels() + at[1] / area.columns.step];
            pixel = {std::min(pixel.lowest, cell.lowest), std::max(pixel.highest, cell.highest),
                     pixel.hasNan || cell.hasNan, pixel.hasOutside || cell.hasOutside};
        }
        return pixels;
    }

    static std::vector<AxisRole> suggestedRoles(const std::string& expression) {
        return Slicing::suggestedFor(Sheet{"x = " + expression}.tensor("x")).roles;
    }

private Q_SLOTS:
    void pixelsEqualTheReductionOfTheirCells() {
        Dice dice(1);
        for (int round = 0; round < 400; ++round) {
            const DType dtype = kDTypes[round % kDTypes.size()].dtype;
            const Shape shape{dice.between(1, 12), dice.between(1, dice.oneIn(3) ? 90 : 12)};
            Tensor plane = dice.scrambledTensor(shape, dtype);
            if (dice.oneIn(2)) plane = *ops::asStrided(plane, dice.layout(shape));
            const auto runIn = [&](Index extent) {
                const Index first = dice.between(0, extent / 3);
                return PixelRun{first, dice.between((extent - first + 1) / 2, extent - first),
                                dice.among<Index>({1, 2, 5, 64})};
            };
            const PictureArea area{runIn(shape[0]), runIn(shape[1])};
            const PictureTile tile = *reduceTile(plane, area, control_);
            QVERIFY(tile.isExact);
            QVERIFY2(tile.pixels == cellByCell(plane, area), qPrintable(QString::number(round)));
        }
    }

    void oneNanShowsInExactlyItsPixel() {
        for (const int workers : {1, 2, 7}) {
            const Sheet sheet({"x = rand(1500, 2000)", "x[1234, 777] = nan", "x[3, 1999] = -inf", "t = x.T"},
                              {.workers = workers});
            const PictureTile tile = *reduceTile(sheet.tensor("t"), {{0, 2000, 64}, {0, 1500, 64}}, control_);
            QCOMPARE(std::ranges::count(tile.pixels, true, &PixelStats::hasNan), 1);
            QVERIFY(tile.at(777 / 64, 1234 / 64).hasNan);
            QVERIFY(tile.at(1999 / 64, 0).hasNegativeInfinity());
        }
    }

    void broadcastAxesAreReadOnce() {
        const Sheet sheet{"r = zeros(10**6)", "r[654321] = nan", "x = broadcast_to(r, (10**6, 10**6))"};
        const PixelRun all{0, 1'000'000, 4096};
        const PictureTile tile = *reduceTile(sheet.tensor("x"), {all, all}, control_);
        QVERIFY(tile.isExact);
        QCOMPARE(std::ranges::count(tile.pixels, true, &PixelStats::hasNan), all.pixels());
        QVERIFY(tile.at(200, 654321 / 4096).hasNan);
    }

    void whatIsNotStoredIsSampledAndSaysSo() {
        const Sheet sheet{"x = arange(10**12).reshape(10**6, 10**6)"};
        const Tensor plane = *sheet.last().operations.back().result;
        QVERIFY(!reduceTile(plane, {{0, 1'000'000, 65536}, {0, 1'000'000, 65536}}, control_)->isExact);
        const PictureTile corner = *reduceTile(plane, {{999'998, 2}, {999'998, 2}}, control_);
        QVERIFY(corner.isExact);
        QCOMPARE(corner.at(1, 1).highest, 999'999'999'999.0);
        QCOMPARE(ValueSample::scattered(plane).range(), (ValueRange{0, 999'999'999'999.0}));
    }

    void aCancelledTileFails() {
        RunControl cancelled;
        cancelled.cancel();
        QCOMPARE(reduceTile(Sheet{"x = rand(9, 9)"}.tensor("x"), {{0, 9}, {0, 9}}, cancelled).error().kind,
                 FailureKind::Cancelled);
    }

    void everyPlaceOfASlicingIsItsOwnCell() {
        Dice dice(2);
        for (int round = 0; round < 200; ++round) {
            const Tensor tensor = dice.scrambledTensor(dice.shape(5, 4), DType::Int8);
            Slicing slicing = Slicing::suggestedFor(tensor);
            for (int change = 0; change < tensor.rank(); ++change) {
                const auto role = static_cast<AxisRole>(dice.between(0, 4));
                slicing = slicing.with(dice.between(0, tensor.rank() - 1), role).value_or(slicing);
            }
            QVERIFY(slicing.isValid());
            for (const Coordinate& coordinate : coordinatesOf(tensor.shape())) {
                const Slicing moved = slicing.showing(coordinate);
                const PicturePlace place = moved.placeOf(coordinate);
                QCOMPARE(moved.coordinateAt(place), coordinate);
                QCOMPARE(moved.planeOf(tensor, place.facet, place.channel).layout.addressOf({place.row, place.column}),
                         tensor.layout.addressOf(coordinate));
            }
        }
    }

    void suggestionsSuitTheTensor() {
        using enum AxisRole;
        QCOMPARE(suggestedRoles("zeros(5)"), std::vector{Columns});
        QCOMPARE(suggestedRoles("zeros(2, 3, 4)"), (std::vector{Facets, Rows, Columns}));
        QCOMPARE(suggestedRoles("zeros(100, 8, 8)"), (std::vector{Slider, Rows, Columns}));
        QCOMPARE(suggestedRoles("randn(64, 32, 3, 3)"), (std::vector{Rows, Columns, Facets, Facets}));
        QCOMPARE(suggestedRoles("zeros(40, 50, 3, dtype=uint8)"), (std::vector{Rows, Columns, Colour}));
        QCOMPARE(suggestedRoles("rand(3, 40, 50)"), (std::vector{Colour, Rows, Columns}));
        QCOMPARE(suggestedRoles("randn(3, 40, 50)"), (std::vector{Facets, Rows, Columns}));
        QCOMPARE(suggestedRoles("softmax(randn(3, 40, 40) * 3, -1)"), (std::vector{Facets, Rows, Columns}));
        const std::string scene = "2 * sin(arange(40).reshape(40, 1) / 7 + arange(50) / 9) + randn(3, 40, 50) / 20";
        QCOMPARE(suggestedRoles(scene), (std::vector{Colour, Rows, Columns}));
        QCOMPARE(suggestedRoles("(" + scene + ").permute(1, 2, 0)"), (std::vector{Rows, Columns, Colour}));
        QCOMPARE(suggestedRoles("arange(6000).reshape(40, 50, 3)"), (std::vector{Rows, Columns, Facets}));
    }

    void floatsFallIntoTheirFields() {
        const auto fields = [](double value, DType dtype) {
            const FloatFields parts = fieldsOf(Scalar(value).as(dtype));
            return QString::fromStdString(parts.sign + " " + parts.exponent + " " + parts.mantissa + " " +
                                          parts.meaning);
        };
        QCOMPARE(fields(-12, DType::Float16), "1 10010 1000000000 -1.5 × 2^3");
        QCOMPARE(fields(0x1p-8, DType::Float8E4M3), "0 0000 010 subnormal: +0.25 × 2^-6");
        QCOMPARE(fields(448, DType::Float8E4M3), "0 1111 110 +1.75 × 2^8");
        QCOMPARE(fields(-0.0, DType::BFloat16), "1 00000000 0000000 zero");
        QCOMPARE(fields(qInf(), DType::Float32), "0 11111111 " + QString(23, u'0') + " infinity");
    }

    void copiedCellsAreExact() {
        const Sheet sheet{"x = tensor([[0, 2**63 - 1], [2, -3]]).T", "huge = broadcast_to(x[0, 0], (2000, 2000))"};
        QCOMPARE(*spreadsheetText(sheet.tensor("x"), {{0, 2}, {0, 2}}, control_), "0\t2\n9223372036854775807\t-3\n");
        QCOMPARE(spreadsheetText(sheet.tensor("huge"), {{0, 2000}, {0, 2000}}, control_).error().kind,
                 FailureKind::LimitExceeded);
    }
};

STRIDESCOPE_SUITE(PictureTest);

}  // namespace stridescope::testing

#include "picture_test.moc"
