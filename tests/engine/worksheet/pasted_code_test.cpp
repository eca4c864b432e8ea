#include <fmt/format.h>

#include "engine/syntax/effects.h"
#include "engine/syntax/line_splitting.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// What surrounds the arithmetic in real code. The outcomes are those of Python with NumPy 2 or PyTorch 2.
class PastedCodeTest : public QObject {
    Q_OBJECT

    using Cases = std::vector<std::pair<const char*, const char*>>;

    static Sheet pasted(Dialect dialect, std::string_view text) {
        return Sheet(splitIntoLines(text), {.dialect = dialect});
    }

    /// Each case is pasted after `x = np.arange(6).reshape(2, 3)`, or the same in PyTorch.
    static void expect(Dialect dialect, const Cases& cases) {
        for (const auto& [text, outcome] : cases) {
            const Sheet sheet = pasted(dialect, fmt::format("x = arange(6).reshape(2, 3)\n{}", text));
            QCOMPARE(QString::fromStdString(fmt::format("{} gives {}", text, sheet.outcome())),
                     QString::fromStdString(fmt::format("{} gives {}", text, outcome)));
        }
    }

    static QString linesOf(std::string_view text) {
        return QString::fromStdString(fmt::format("{}", fmt::join(splitIntoLines(text), " | ")));
    }

    static QString differencesOf(const std::string& text) {
        const Sheet sheet = pasted(Dialect::Stridescope, "x = arange(6).reshape(2, 3)\n" + text);
        QString all;
        for (const Operation& operation : sheet.last().operations)
            all += QString::fromStdString(fmt::format("{}", fmt::join(operation.differences, " ")));
        return all;
    }

private Q_SLOTS:
    void textBecomesStatements() {
        QCOMPARE(linesOf(">>> a = 1; b = ';'\n>>> f(a,\n...   b)\narray([1])\n\nc = 2"),
                 "a = 1 | b = ';' | f(a, b) | # array([1]) |  | c = 2");
        QCOMPARE(linesOf("if a:\n    b = 1\n\nelse:\n    b = 2\nc = 3"),
                 "if a:\n    b = 1\n\nelse:\n    b = 2 | c = 3");
        QCOMPARE(linesOf("with torch.no_grad():\n    b = 1"), "with torch.no_grad(): |     b = 1");
        QCOMPARE(linesOf("'"
                         "''One\nx = 1\n'"
                         "''\ny = 2"),
                 "'"
                 "''One\nx = 1\n'"
                 "'' | y = 2");
        QCOMPARE(linesOf("for i in r: a = 1; b = 2"), "for i in r: a = 1; b = 2");
    }

    void effectsAreReadFromAnyText() {
        const auto effects = [](std::string_view text) {
            const Effects found = effectsOf(text);
            return QString::fromStdString(
                fmt::format("{} / {}", fmt::join(found.bound, " "), fmt::join(found.written, " ")));
        };
        QCOMPARE(effects("for i, j in pairs:\n    c[i] += a[j]\n    t = f(b, out=d)"), "i j t / c d");
        QCOMPARE(effects("np.fill_diagonal(np.fliplr(a), b)"), " / a");
        QCOMPARE(effects("y: Tensor = x[k].normal_() if z == 1 else np.sort(w)"), "y / x");
        QCOMPARE(effects("def softmax(x):\n    x[0] = 1"), "softmax / ");
    }

    void pythonAroundTheArithmetic() {
        for (const Dialect dialect : kDialects) {
            expect(dialect,
                   {{"*front, last = x[None].shape\nfront, last", "([1, 2], 3)"},
                    {"x.shape[1:].numel(), x.sum(), x", "(3, int64(15), int64 (2, 3))"},
                    {"top, bottom = x\nbottom", "int64 (3,) 3 4 5"},
                    {"n: int = 7 if x.ndim > 2 else 1 < 2 <= 2\nn", "True"},
                    {"None is None and not () and 3 in x.shape, 0 or 5, x.shape == (2, 3)", "(True, 5, True)"},
                    {"int(3e9), float('-inf'), min(2, 1.5), max([1, 4]), round(2.5)", "(3000000000, -inf, 1.5, 4, 2)"},
                    {"import math as m\nx[:, :m.floor(2.5)].shape", "(2, 2)"},
                    {"from numpy import arange as count\nimport numpy as xp\nxp.size(count(4))", "4"},
                    {"assert x.shape[0] == 2, 'rows'", "True"},
                    {"assert x > 0", "InvalidArgument"},
                    {"x.max(dim=1).indices", dialect == Dialect::NumPy ? "InvalidArgument" : "int64 (2,) 2 2"},
                    {"x[:, :x[0, 2]].shape", "(2, 2)"},
                    {"x.add_(1).mul_(2)\nx", "int64 (2, 3) 2 4 6 8 10 12"},
                    {"y = x * 2 + x.add_(1)\ny[0]", "int64 (3,) 1 4 7"},
                    {"np.negative(x[0], x[1])\nx", "int64 (2, 3) 0 1 2 0 -1 -2"},
                    {"x[x > 3] = -1\nx", "int64 (2, 3) 0 1 2 3 -1 -1"},
                    {"x[x > 3] = x[0, :2]\nx", "int64 (2, 3) 0 1 2 3 0 1"},
                    {"x[[0, 0], [1, 1]] += 5\nx", "int64 (2, 3) 0 6 2 3 4 5"},
                    {"y = 1\nif x.ndim:\n    y = 2\ny", "InvalidArgument"},
                    {"def relu(t):\n    return t\nrelu(x)", "InvalidArgument"}});
        }
    }

    void eachLibraryHasItsOwnMeaning() {
        expect(Dialect::NumPy, {{"(x.T + 1).strides", "(8, 24)"},
                                {"s = x.sum()\nt = s\ns += 0.5\nt.item(), s.item()", "(15, 15.5)"},
                                {"(np.ones(2, np.float32) * np.sqrt(4)).dtype", "float64"},
                                {"x.flatten()[0] = 9", "InvalidArgument"},
                                {"np.broadcast_to(x, (1, 2, 3))[0][0] = 9", "InvalidArgument"},
                                {"x[None][0, :, [1]].shape", "(1, 2)"},
                                {"np.zeros(2, 3)", "TypeMismatch"},
                                {"1 / 0", "InvalidArgument"},
                                {"int(x)", "InvalidArgument"},
                                {"np.max(x, where=x > 1)", "InvalidArgument"},
                                {"np.divide(6, x, where=x > 1)", "InvalidArgument"},
                                {"sum(x)", "int64 (3,) 3 5 7"},
                                {"from numpy import *\nsum(x)", "int64 () 15"},
                                {"math.log(2, x)", "TypeMismatch"},
                                {"import jax.numpy as np\nnp.sum(x)", "InvalidArgument"}});
        expect(Dialect::Torch, {{"(x / 2).dtype, x.T.clone().stride()", "(float32, (1, 3))"},
                                {"cell = x[0, 0]\ncell += 7\nx[0]", "int64 (3,) 7 1 2"},
                                {"x[None][0, :, [1]].shape", "(2, 1)"},
                                {"(x.numpy() / 2).dtype", "float64"},
                                {"(x.float() / np.sqrt(4)).dtype", "float32"},
                                {"x[::-1]", "InvalidArgument"},
                                {"torch.maximum(x, 2)", "TypeMismatch"},
                                {"torch.sqrt(4.0)", "TypeMismatch"},
                                {"sqrt(4.0)", "2.0"},
                                {"torch.set_default_dtype(torch.float64)\ntorch.ones(1)", "UnknownName"},
                                {"x // (x - 1)", "InvalidArgument"},
                                {"x.mean()", "InvalidArgument"}});
    }

    void callsOfRelease01KeepTheirMeaning() {
        expect(Dialect::Stridescope, {{"np.zeros(1, 2)", "float32 (1, 2) 0.0 0.0"},
                                      {"np.select(x[0] > 1, x[0], -1)", "int64 (3,) -1 -1 2"},
                                      {"(x[0] > 1).where(7, 8)", "int64 (3,) 8 8 7"},
                                      {"torch.transpose(x).shape", "(3, 2)"},
                                      {"from mine import relu\nrelu(-x[0])", "int64 (3,) 0 0 0"},
                                      {"len(ones(1).expand(2**13).chunk(2**13))", "8192"}});
    }

    void aFailedWriteFailsOnlyTheLinesThatReadItsTarget() {
        for (const char* write : {"v[9] = 1", "v += 0.5", "v.uniform_()", "np.put(v, 0, 1)", "np.add(x, x, v)",
                                  "np.cbrt(v, out=v)", "for i in range(2):\n    v[i + 2] = 0"}) {
            const std::string text =
                fmt::format("x = arange(6).reshape(2, 3)\nv = x[0]\ny = x + 1\n{}\nx.sum()\ny.sum()", write);
            const Sheet exact = pasted(Dialect::NumPy, text);
            QVERIFY2(exact.line(5).failure && exact.line(5).failureOrigin == exact.line(4).id, write);
            QVERIFY2(!exact.evaluation().finalBinding("x")->value, write);
            QCOMPARE(exact.outcome(), "int64 () 21");
            QVERIFY2(!pasted(Dialect::Stridescope, text).line(5).failure, write);
        }
    }

    void randomValuesDifferAndStay() {
        Sheet sheet = pasted(Dialect::Torch, "a = torch.randn(4)\nb = torch.randn(4)\nc = a\na = torch.randn(4)");
        const std::string b = cellsText(sheet.tensor("b"));
        QVERIFY(cellsText(sheet.tensor("a")) != cellsText(sheet.tensor("c")));
        QVERIFY(b != cellsText(sheet.tensor("c")));
        sheet.worksheet().lines.front().text = "a = torch.rand(9)";
        sheet.evaluate();
        QCOMPARE(cellsText(sheet.tensor("b")), b);
    }

    void theDefaultDialectSaysWhereALibraryDiffers() {
        for (const auto& [line, words] :
             Cases{{"x.T + 1", "strides (1, 3)"},
                   {"x / 2", "PyTorch would give float32"},
                   {"x.flip(0)", "A view here. PyTorch would copy."},
                   {"x[0, 1]", "A copy here. PyTorch would give a view."},
                   {"np.zeros(3)", "NumPy would give float64"},
                   {"np.roll(x.T, 1, 0)", "strides (1, 3)"},
                   {"np.sort(x.T)", "strides (1, 3)"},
                   {"torch.nonzero(x)", "strides (1, 5)"},
                   {"sum(x)", "would give int64 (3,)"},
                   {"x.flatten()", "NumPy would copy"},
                   {"x.var()", "n - 1"},
                   {"x.repeat(2)", "repeats each cell"},
                   {"x.max(1)", "with their indices"},
                   {"x.astype(uint8) >= -2", "PyTorch would wrap it round"},
                   {"x == 16777216.0", "PyTorch would take them as float32"},
                   {"x[[[0, 1], [1, 0]]]", "PyTorch would take each list for one axis"},
                   {"x[tensor([1, 0], uint8)]", "PyTorch would take it for a mask"},
                   {"x[tensor(1)]", "A view here. NumPy would copy."},
                   {"x.sum().reshape(1)", "A view here. NumPy would copy."},
                   {"s = x.sum()\ns += 1", "In NumPy s would be a scalar"},
                   {"np.broadcast_to(x, (2, 2, 3))", "can only be read"},
                   {"np.var(x.astype(float16))", "NumPy would stay in float16"},
                   {"y = zeros(2)\nfor i in range(2):\n    y[i] = x[i, 0] / 3", "PyTorch would give float32"},
                   {"rand(2)\nrand(3)", "seed 0"}}) {
            QVERIFY2(differencesOf(line).contains(words), line);
        }
        for (const char* line :
             {"x + 1", "zeros(2, 3)", "x.float().var(dim=0)", "np.repeat(x, 2)", "x @ x.T", "zeros(3)", "x.T.copy()",
              "np.flip(x)", "np.divide(x, 2)", "t = x.T\nt += 1", "x > 0.5", "x.sum() + 1",
              "y = ones(2)\nfor i in range(2):\n    y[i] += y[i] * i + 0.5"})
            QCOMPARE(differencesOf(line), "");
    }

    void failuresNameTheirCause() {
        for (const auto& [line, words] :
             Cases{{"x @ x", "axis 1 of the first has the extent 3, and axis 0 of the second has 2"},
                   {"cat([x, x.T])", "(2, 3) and (3, 2)"},
                   {"x[:, [0, 7]]", "Index 7 is outside axis 1, whose extent is 3. Step 1"},
                   {"x.cumsun(0)", "Did you mean 'cumsum'?"},
                   {"np.cat([x])", "Did you mean 'torch.cat'?"},
                   {"torch.nn.Linear(2, 3)", "no modules"},
                   {"x.sum(where=x)", "There is no where="},
                   {"einsum('ij,jk->il', x, x.T)", "'l'"},
                   {"rearrange(x, 'a (b c) -> a b c', b=2)", "3 is no multiple of 2"}}) {
            const Sheet sheet = pasted(Dialect::Torch, fmt::format("x = arange(6).reshape(2, 3)\n{}", line));
            QVERIFY2(sheet.last().failure, line);
            QVERIFY2(sheet.last().failure->message.find(words) != std::string::npos,
                     sheet.last().failure->message.c_str());
        }
    }

    void aCompositeFunctionIsItsOperations() {
        const Sheet sheet{"x = ones(2, 12)", "r = rearrange(x, 'b (h d) -> h b d', h=3).softmax(-1)"};
        std::string parts;
        for (const Operation& operation : sheet.last().operations)
            parts += fmt::format("{}:{} ", operation.partOf, operation.name);
        QCOMPARE(
            QString::fromStdString(parts),
            "rearrange:reshape rearrange:permute softmax:max softmax:subtract softmax:exp softmax:sum softmax:divide ");
    }
};

STRIDESCOPE_SUITE(PastedCodeTest);

}  // namespace stridescope::testing

#include "pasted_code_test.moc"
