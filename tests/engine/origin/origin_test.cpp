#include "engine/origin/origin.h"

#include <fmt/format.h>

#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class OriginTest : public QObject {
    Q_OBJECT

    /// Of a cell of the last line.
    static Origin originIn(const Sheet& sheet, const Coordinate& coordinate) {
        const LineResult& line = sheet.last();
        const OperationSite site{sheet.evaluation().lines().size() - 1, static_cast<int>(line.operations.size()) - 1};
        const Tensor& tensor = line.tensor() ? *line.tensor() : *line.operations.back().result;
        RunControl control;
        return *originOf(sheet.evaluation(), {site, line.names.front(), tensor, coordinate}, control);
    }

    /// "line:value" for each, in order.
    static QString sourcesIn(const Sheet& sheet, const Coordinate& coordinate) {
        QStringList sources;
        for (const OriginCell& cell : originIn(sheet, coordinate).cells) {
            if (cell.isSource())
                sources << QString::fromStdString(fmt::format("{}:{}", cell.site.line + 1, cell.content.value->text()));
        }
        sources.sort();
        return sources.join(u' ');
    }

    static QString birthIn(const Sheet& sheet, const Coordinate& coordinate) {
        return QString::fromStdString(birthText(originIn(sheet, coordinate)));
    }

private Q_SLOTS:
    void theTreeGoesThroughEachView() {
        const Origin origin =
            originIn({"a = tensor([[1.0, 4, -1], [9, 16, 25]])", "t = a.T", "u = t[::-1]", "r = sqrt(u) * 2"}, {0, 0});
        QStringList rows;
        for (const OriginRow& row : outlineOf(origin, 100)) {
            const OriginCell& cell = origin.cells[row.cell];
            rows << QString::fromStdString(
                        fmt::format("{} {} {}", row.depth, cell.label, fmt::join(cell.coordinate, ",")))
                        .trimmed();
        }
        QCOMPARE(rows, (QStringList{"0 r 0,0", "1 sqrt(u) 0,0", "2 u 0,0", "2 t 2,0", "2 a 0,2", "1 2"}));
        QCOMPARE(origin.cells[*origin.born].site, (OperationSite{3, 0}));
    }

    void aMovedCellHasItsValueAsItsOneSource() {
        const std::vector<std::string> moves{"x.T",
                                             "flip(x)",
                                             "x.clone()",
                                             "x.reshape(4, 6)",
                                             "x.reshape(3, 2, 4, order='F')",
                                             "asfortranarray(x)",
                                             "bands(x, depth=1)",
                                             "x[...]",
                                             "x.flatten()",
                                             "x"};
        Dice dice(3);
        for (int round = 0; round < 60; ++round) {
            std::vector<std::string> lines{"x = arange(24) * 1"};
            for (int move = 0; move < 6; ++move) lines.push_back("x = " + dice.among(moves));
            const Sheet sheet(lines);
            const Tensor tensor = sheet.tensor("x");
            const Coordinate coordinate = coordinateOf(dice.between(0, 23), tensor.shape());
            QCOMPARE(sourcesIn(sheet, coordinate),
                     QString::fromStdString("1:" + valueAt(tensor, coordinate).value->text()));
        }
    }

    void broadcastsAndSelectsFollowWhatWasRead() {
        QCOMPARE(sourcesIn({"a = tensor([[1], [2]])", "b = tensor([10, 20, 30])", "r = a + b"}, {1, 2}), "1:2 2:30");
        const Sheet sheet{"m = tensor([nan, -0.0])", "y = tensor([1.0, 2])", "n = tensor([nan, 4])",
                          "r = select(m, y, n)"};
        QCOMPARE(sourcesIn(sheet, {0}), "1:nan 2:1.0");
        QCOMPARE(sourcesIn(sheet, {1}), "1:-0.0 3:4.0");
        QCOMPARE(birthIn(sheet, {0}), "");
        QCOMPARE(birthIn({"m = tensor([nan])", "y = log(tensor([-1.0]))", "r = select(m, y, 0)"}, {0}),
                 "The NaN was first made by log in line 2.");
    }

    void theLatestWriteToACellCounts() {
        const Sheet sheet{
            "x = arange(6).reshape(2, 3)", "y = tensor([70, 80])", "t = x.T", "t[1] = y", "x[0, 1] = 5", "r = x + 0"};
        QCOMPARE(sourcesIn(sheet, {1, 1}), "2:80");
        QCOMPARE(sourcesIn(sheet, {0, 1}), "");
        QCOMPARE(sourcesIn(sheet, {1, 2}), "1:5");
        QCOMPARE(birthIn({"x = zeros(3)", "x[1] = nan", "r = x * 2"}, {1}),
                 "The NaN was first made by write in line 2.");
        QCOMPARE(sourcesIn({"x = zeros(3)", "x.unfold(0, 2, 1)[...] = tensor([[1, 2], [3, 4]])", "r = x + 1"}, {1}),
                 "2:3");
    }

    void anotherDtypeHasTheMakersOfItsBytes() {
        QCOMPARE(sourcesIn({"x = tensor([1, 2, 3, 4], dtype=int16)", "x[2] = tensor(9)", "r = x.view(int32)"}, {1}),
                 "1:4 2:9");
        QCOMPARE(sourcesIn({"x = tensor([1, 2])", "r = x.view(uint8)"}, {11}), "1:2");
    }

    void summariesLeadToTheCellsThatDecide() {
        QCOMPARE(sourcesIn({"x = tensor([3, 9, 4])", "r = x.max()"}, {}), "1:9");
        QCOMPARE(sourcesIn({"x = tensor([3, 9, 4])", "r = x.sum()"}, {}), "1:3 1:4 1:9");
        const Sheet sheet{"x = ones(5000)", "x[4321] = -1", "s = sqrt(x)", "r = x - s.mean()"};
        QCOMPARE(birthIn(sheet, {0}), "The NaN was first made by sqrt in line 3.");
        QVERIFY(!originIn(sheet, {0}).isComplete);
    }

    void aNanIsBornAfterTheInfinityThatLedToIt() {
        QCOMPARE(birthIn({"x = tensor([200.0])", "e = exp(x)", "r = e + 1"}, {0}),
                 "The infinity was first made by exp in line 2.");
        QCOMPARE(birthIn({"x = tensor([200.0])", "e = exp(x)", "d = e / e", "r = -d"}, {0}),
                 "The NaN was first made by divide in line 3. It came from the inf that exp made in line 2.");
    }

    void foldsLookupsAndPiecesLeadToTheirCells() {
        const std::string x = "x = tensor([[3, 1], [4, 9]])";
        QCOMPARE(sourcesIn({x, "r = x.sum(axis=0)"}, {1}), "1:1 1:9");
        QCOMPARE(sourcesIn({x, "r = x.argmin(axis=1)"}, {1}), "1:4");
        QCOMPARE(sourcesIn({x, "r = x.cumsum(1)"}, {1, 0}), "1:4");
        QCOMPARE(sourcesIn({x, "y = tensor([[5, 6], [7, 8]])", "r = x @ y"}, {0, 1}), "1:1 1:3 2:6 2:8");
        QCOMPARE(sourcesIn({x, "i = tensor([1, 0])", "r = x[:, i]"}, {1, 0}), "1:9 2:1");
        QCOMPARE(sourcesIn({x, "r = roll(x, 1, 0)"}, {0, 0}), "1:4");
        QCOMPARE(sourcesIn({x, "r = argsort(x)"}, {0, 0}), "1:1");
        QCOMPARE(sourcesIn(Sheet({x, "r = -x.T"}, {.dialect = Dialect::NumPy}), {0, 1}), "1:4");
    }

    void theNanOfAMaskedSoftmaxLeadsBackToItsMask() {
        const Sheet sheet({"s = torch.ones(2, 2)", "m = torch.tensor([[False, True], [True, True]])",
                           "t = s.masked_fill(m, float('-inf'))", "r = t.softmax(-1) @ s"},
                          {.dialect = Dialect::Torch});
        QCOMPARE(birthIn(sheet, {0, 0}), "");
        QCOMPARE(birthIn(sheet, {1, 1}),
                 "The NaN was first made by subtract in softmax in line 4. It came from the -inf that masked_fill made "
                 "in line 3, where the mask m is True at (1, 0).");
    }

    void aLongChainOfNamesUsedTwiceStaysSmall() {
        constexpr int kLinks = 5000;
        std::vector<std::string> lines(kLinks + 1, "x = x + x");
        lines.front() = "x = tensor([1.0])";
        const Origin origin = originIn(Sheet(lines), {0});
        QCOMPARE(std::ssize(origin.cells), kLinks + 1);
        QCOMPARE(origin.cells[*origin.born].site.line, 128U);
        QCOMPARE(std::ssize(outlineOf(origin, 1'000'000)), 2 * kLinks + 1);
    }

    void resultsThatAreNotStoredHaveAnOriginToo() {
        QCOMPARE(sourcesIn({"a = arange(10**6)", "r = a[:, None] * a"}, {999'999, 7}), "1:7 1:999999");
        const Origin outside = originIn({"a = arange(3)", "v = as_strided(a, (3,), (2,))", "r = v + 1"}, {2});
        QCOMPARE(outside.cells[outside.cells.front().inputs.front().cell].content.code, AccessCode::Outside);
    }
};

STRIDESCOPE_SUITE(OriginTest);

}  // namespace stridescope::testing

#include "origin_test.moc"
