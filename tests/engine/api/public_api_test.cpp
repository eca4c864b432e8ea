// What programs are written against. A test here may be added to, but never changed.
#include <stridescope/compute.h>
#include <stridescope/difference.h>
#include <tbb/global_control.h>

#include <QTemporaryDir>
#include <QTest>
#include <cstring>

#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

Array arrayOfShorts(const Array::Extents& shape, const std::vector<std::int16_t>& cells) {
    return {"int16", shape, std::as_bytes(std::span(cells))};
}

/// The kind of the error that it throws and, after a colon, its line.
std::string thrownBy(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return std::string(error.kind()) + ":" + std::to_string(error.line());
    }
    return "nothing";
}

}  // namespace

class PublicApiTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void linesFollowTheDialectOfTheOptions() {
        QCOMPARE(compute("x = zeros(2)", {}, {.dialect = "numpy"}).at("x").dtype(), "float64");
        QVERIFY_THROWS_EXCEPTION(Error, compute("x = zeros(2)", {}, {.dialect = "jax"}));
    }

    void theHostKeepsItsThreadSettings() {
        using Control = tbb::global_control;
        const auto settings = [] {
            return std::pair(Control::active_value(Control::max_allowed_parallelism),
                             Control::active_value(Control::thread_stack_size));
        };
        const auto meanOn = [](int workers) {
            const Arrays arrays =
                compute("r = (bands(ones(3, 600, 800), depth=3) * 2).mean()", {}, {.workers = workers});
            return arrays.at("r").at({});
        };
        const auto before = settings();
        for (const int workers : {1, 2, 256}) QCOMPARE(meanOn(workers), 2.0);
        QCOMPARE(settings(), before);
        const Control serial(Control::max_allowed_parallelism, 1);
        QCOMPARE(meanOn(7), 2.0);
    }

    void linesReadTheInputsAndGiveTheirTensors() {
        const Array x = arrayOfShorts({2, 3}, {10, 20, 30, 40, 50, 60});
        const Arrays arrays = compute("y = x.T[1:]\nz = y + 1\nn = 3", {{"x", x}}, {.workers = 3});
        QCOMPARE(arrays.size(), 3U);
        const Array& y = arrays.at("y");
        QCOMPARE(y.dtype(), "int16");
        QCOMPARE(y.shape(), (Array::Extents{2, 2}));
        QCOMPARE(y.strides(), (Array::Extents{1, 3}));
        QCOMPARE(y.offset(), 1);

        QCOMPARE(y.bytes(), arrayOfShorts({4}, {20, 50, 30, 60}).bytes());
        QCOMPARE(arrays.at("z").at({1, 0}), 31.0);
    }

    void aWriteLeavesTheInputAlone() {
        const Array x = arrayOfShorts({2}, {1, 2});
        QCOMPARE(compute("x[0] = 9", {{"x", x}}).at("x").at({0}), 9.0);
        QCOMPARE(x.at({0}), 1.0);
    }

    void twoInputsNeverWriteToEachOther() {
        const Array before = arrayOfShorts({2}, {1, 2});
        const Array after = compute("x[0] = 9", {{"x", before}}).at("x");
        const Arrays arrays = compute("a[1] = 5\nsum = a + b", {{"a", before}, {"b", after}});
        QCOMPARE(arrays.at("sum").bytes(), arrayOfShorts({2}, {10, 7}).bytes());
    }

    void healthCountsWhatIsNotFinite() {
        const ArrayHealth health = compute("x = tensor([nan, inf, -inf, 0.0, 4.0])").at("x").health();
        QVERIFY(health.nans == 1 && health.infinities == 2 && health.zeros == 1);
        QVERIFY(health.minimum == 0.0 && health.maximum == 4.0 && health.mean == 2.0 && health.deviation == 2.0);
    }

    void savedArraysLoadAgain() {
        const QTemporaryDir folder;
        const std::filesystem::path path = folder.filePath("w.safetensors").toStdString();
        const Arrays saved = compute("a = arange(6).reshape(2, 3).T\nempty = zeros(0, 2)");
        saveArrays(path, saved);
        QCOMPARE(loadArrays(path).at("a").bytes(), saved.at("a").bytes());
        QCOMPARE(loadArrays(path).at("empty").shape(), (Array::Extents{0, 2}));
        const Arrays loaded = compute("a = load('w.safetensors', 'a')", {}, {.folder = path.parent_path()});
        QCOMPARE(loaded.at("a").at({2, 1}), 5.0);
    }

    void aDifferenceComesWithItsFix() {
        const Arrays arrays = compute("a = randn(5, 5)\nb = a.flip(1).clone()\nnear = a + 0.01\nrow = a[0]");
        const ArrayDifference found = differenceOf(arrays.at("a"), arrays.at("b"));
        QVERIFY(found.mismatches == 20 && !found.finding.empty());
        QVERIFY(differenceOf(arrays.at("a"), compute("c = " + found.fixes.at(0), arrays).at("c")).isEqual());
        QVERIFY(differenceOf(arrays.at("a"), arrays.at("near"), {.absolute = 0.02}).isEqual());
        QVERIFY(!differenceOf(arrays.at("a"), arrays.at("row")).mismatches);
    }

    void badInputThrowsItsKind() {
        const Array x = arrayOfShorts({2}, {1, 2});
        QCOMPARE(thrownBy([&] { compute("y = x\nz = y + ones(3)\nz + 1", {{"x", x}}); }), "ShapeMismatch:2");
        QCOMPARE(thrownBy([] { compute("1", {}, {.workers = 1000}); }), "LimitExceeded:0");
        QCOMPARE(thrownBy([] { arrayOfShorts({3}, {1, 2}); }), "InvalidShape:0");
        QCOMPARE(thrownBy([] { Array("float", {0}, {}).dtype(); }), "UnsupportedDtype:0");
        QCOMPARE(thrownBy([&] { x.at({2}); }), "CoordinateOutOfBounds:0");
        QCOMPARE(thrownBy([] { compute("x = ones(1).expand(2**50)").at("x").bytes(); }), "CapacityExceeded:0");
        QCOMPARE(thrownBy([] { loadArrays("no such file.npy"); }), "FileError:0");
    }

    void aStopCancels() {
        std::stop_source source;
        source.request_stop();
        QCOMPARE(thrownBy([&] { compute("x = ones(3)", {}, {.stop = source.get_token()}); }), "Cancelled:1");
    }
};

STRIDESCOPE_SUITE(PublicApiTest);

}  // namespace stridescope::testing

#include "public_api_test.moc"
