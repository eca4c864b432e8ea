#include "engine/loops/as_loops.h"
#include "engine/loops/loop_block.h"
#include "engine/syntax/line_splitting.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope {
namespace {

testing::Sheet sheetAround(const std::string& text, Dialect dialect = Dialect::Stridescope) {
    return testing::Sheet(splitIntoLines("n = 12\na = arange(96).reshape(8, n) % 7\nb = arange(48).reshape(n, 4) - 9\n"
                                         "c = zeros((8, 4), dtype=int64)\n" +
                                         text),
                          {.workers = 2, .dialect = dialect});
}

constexpr const char* kProductLoops =
    "for i in range(8):  # rows\n  for j in reversed(range(4)):\n    # the sum\n    for k in range(0, n, 1):\n"
    "      c[i, j] += (a[i, k]\n                  * b[k, j])";

std::string alterationOf(const testing::Sheet& sheet, const Result<LoopBlock>& variant) {
    RunControl control;
    const std::size_t position = sheet.evaluation().lines().size() - 1;
    return alterationBy(**variantOfLine(sheet.evaluation(), position, variant->text(), control), sheet.last());
}

}  // namespace

class RewritingTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aRewriteKeepsTheIndentTheCommentsAndTheNames() {
        const LoopBlock block = *LoopBlock::of(sheetAround(kProductLoops).last());
        QCOMPARE(block.text(), kProductLoops);
        QCOMPARE(block.tiled(2, 4)->withParallel(1).text(),
                 "for k0 in range(0, n, 4):\n  for i in prange(8):  # rows\n    for j in reversed(range(4)):\n"
                 "      # the sum\n      for k in range(k0, k0 + 4, 1):\n        c[i, j] += (a[i, k]\n"
                 "                    * b[k, j])");
    }

    void everyOrderAndTileSizeGivesTheProduct() {
        const std::string product = sheetAround("a @ b").outcome();
        const LoopBlock block = *LoopBlock::of(sheetAround(kProductLoops).last());
        QCOMPARE(block.orders(100).size(), 6U);
        QCOMPARE(block.tileSizes(), std::vector<Index>{2});
        QCOMPARE(block.withTileSize(2)->order(), "i0 j0 k0 i j k");
        QCOMPARE(block.withTileSize(2)->orders(1000).size(), 90U);
        const LoopBlock tiled = *block.tiled(2, 6);
        QCOMPARE(tiled.tileSizes(), (std::vector<Index>{2, 3, 4, 6}));
        for (const LoopBlock& variant :
             {block, tiled, *tiled.withTileSize(4), *tiled.tiled(3, 2), *block.tiled(1, 2)}) {
            for (const Permutation& order : variant.orders(8))
                QCOMPARE(sheetAround(variant.reordered(order)->text()).outcome(), product);
        }
        QVERIFY(tiled.moved(0, 3).error().message.starts_with("The range of k uses k0"));
        QVERIFY(!block.tiled(2, 5));
    }

    void aChangeOfTheResultIsAnnounced() {
        const auto announces = [](const char* statement, const auto& rewrite) {
            const testing::Sheet sheet =
                sheetAround(fmt::format("for i in range(4):\n for k in range(4):\n  {}", statement));
            const Result<LoopBlock> variant = rewrite(*LoopBlock::of(sheet.last()));
            const bool differs = sheetAround(variant->text()).outcome() != sheet.outcome();
            return std::pair(!alterationOf(sheet, variant).empty(), differs);
        };
        const auto swapped = [](const LoopBlock& block) { return block.moved(0, 1); };
        for (const char* statement : {"c[0, 0] += a[i, k]", "c[i + k, 0] -= a[i, k]", "c[0, 0] = a[i, k]",
                                      "c[0, 0] = max(c[0, 0], a[i, k])", "c[i, 0] = 2 * c[i, 0] + a[i, k]"})
            QVERIFY2(announces(statement, swapped) == std::pair(false, false), statement);
        for (const char* statement :
             {"c[0, 0] = 2 * c[0, 0] + a[i, k]", "c[i + k, 0] = a[i, k]", "c[0, 0] += b[i, k] / 2"})
            QVERIFY2(announces(statement, swapped).first, statement);
        const char* const ordered = "c[0, 0] = 2 * c[0, 0] + a[i, k]";
        QCOMPARE(announces(ordered, [](const LoopBlock& block) { return block.tiled(0, 2); }), std::pair(false, false));
        QCOMPARE(announces(ordered, [](const LoopBlock& block) { return block.tiled(1, 2); }), std::pair(true, true));
        const auto parallel = [](const LoopBlock& block) { return Result<LoopBlock>(block.withParallel(1)); };
        QCOMPARE(announces("c[i, 0] += a[i, k]", parallel), std::pair(true, true));
        QCOMPARE(announces("c[i, k] += a[i, k]", parallel), std::pair(false, false));
    }

    void resizedTilesAndNansCanChangeTheResultToo() {
        const auto announces = [](const std::string& block, const auto& rewrite) {
            const testing::Sheet sheet = sheetAround("f = zeros(1)\n" + block);
            return !alterationOf(sheet, rewrite(*LoopBlock::of(sheet.last()))).empty();
        };
        const auto resized = [](const LoopBlock& block) { return block.withTileSize(2); };
        const std::string statement = "\n    f[0] = f[0] * 0.5 + a[i, j]";
        QVERIFY(announces("for i0 in range(0, 8, 4):\n for j in range(8):\n  for i in range(i0, i0 + 4):" + statement,
                          resized));
        QVERIFY(!announces("for j in range(8):\n for i0 in range(0, 8, 4):\n  for i in range(i0, i0 + 4):" + statement,
                           resized));
        const auto swapped = [](const LoopBlock& block) { return block.moved(0, 1); };
        const std::string loops = "x = a.float()\nfor i in range(8):\n for j in range(8):\n  f[0] = ";
        QVERIFY(announces(loops + "max(x[i, j], f[0])", swapped));
        QVERIFY(!announces(loops + "max(f[0], x[i, j])", swapped));
    }

    void aNewCounterTakesNoNameOfTheWorksheet() {
        const testing::Sheet sheet = sheetAround(std::string("i0 = 3\n") + kProductLoops);
        QCOMPARE(LoopBlock::of(sheet.last(), namesBoundIn(sheet.evaluation()))->tiled(0, 2)->order(), "i1 i j k");
    }

    void aLineShownAsLoopsGivesTheSameTensor_data() {
        QTest::addColumn<QString>("line");
        for (const char* line : {"r = a @ b",
                                 "r = b.T @ a.T",
                                 "r = a @ b[:, 0]",
                                 "r = a.reshape(2, 4, n) @ b",
                                 "r = (a + 1) @ b",
                                 "r = a.T.clone()",
                                 "r = a.T.reshape(96)",
                                 "r = a.astype(float32)",
                                 "r = a.T + 1",
                                 "r = (a[:, :4] - b[0]) * 2.5 / (1 + a[:, 5:6])",
                                 "r = where(a > 3, a, -1)",
                                 "r = exp(a * 0.5)",
                                 "r = clip(a, 2, None)",
                                 "r = a.sum()",
                                 "r = ones(4100, dtype=float16).sum()",
                                 "r = (a * a).sum(0)",
                                 "r = amax(b - 99, 1, True)",
                                 "r = amin(b.astype(int8), 0)",
                                 "r = amax(b * 0.5, 0)",
                                 R"(r = einsum("ij,jk->ki", a, b))",
                                 "a = a * 2",
                                 "i = a > 2",
                                 "a.sum(1)"})
            QTest::addRow("%s", line) << QString(line);
    }
    void aLineShownAsLoopsGivesTheSameTensor() {
        QFETCH(QString, line);
        for (const Dialect dialect : kDialects) {
            const testing::Sheet sheet = sheetAround(line.toStdString(), dialect);
            const Result<LinesAsLoops> made = asLoops(sheet.evaluation(), 4);
            QVERIFY2(made, made ? "" : made.error().message.c_str());
            const std::string text = fmt::format("{}", fmt::join(made->lines, "\n"));
            const testing::Sheet loops = sheetAround(text, dialect);
            QVERIFY2(loops.outcome() == sheet.outcome(),
                     (text + "\n" + loops.outcome() + "\n" + sheet.outcome()).c_str());
            QCOMPARE(loops.last().tensor()->layout.merged(), sheet.last().tensor()->layout.merged());
        }
    }

    void aProductBecomesTheTextbookLoops() {
        const testing::Sheet sheet = sheetAround("c = a @ b");
        const LinesAsLoops made = *asLoops(sheet.evaluation(), 4);
        QCOMPARE(made.lines,
                 (std::vector<std::string>{"c = zeros((8, 4), dtype=int64)",
                                           "for i in range(8):\n    for j in range(4):\n        for k in range(12):\n"
                                           "            c[i, j] += a[i, k] * b[k, j]"}));
        for (const char* other : {"a.T", "n + 1", "a.mean()", "sort(a)", "c[0] = 1", "rand(3) + 1", "a + b"})
            QVERIFY2(!asLoops(sheetAround(other).evaluation(), 4), other);
    }
};

STRIDESCOPE_SUITE(RewritingTest);

}  // namespace stridescope

#include "rewriting_test.moc"
