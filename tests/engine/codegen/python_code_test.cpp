#include "engine/codegen/python_code.h"

#include <QRegularExpression>

#include "engine/core/text.h"
#include "engine/functions/functions.h"
#include "engine/syntax/line_splitting.h"
#include "tests/support/command_line.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

PythonCode codeFor(const QString& lines, Library library, bool isLastLineOnly = false) {
    const Sheet sheet(splitIntoLines(lines.toStdString()));
    CodeOptions options{library};
    if (isLastLineOnly) options.line = sheet.evaluation().lines().size() - 1;
    RunControl control;
    return pythonCodeOf(sheet.evaluation(), options, control).value();
}

QString statementsFor(const QString& lines, Library library, bool isLastLineOnly = false) {
    return QString::fromStdString(codeFor(lines, library, isLastLineOnly).statements).trimmed();
}

}  // namespace

class PythonCodeTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void emitsALine_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<QString>("numpy");
        QTest::addColumn<QString>("torch");
        const auto row = [](const char* line, const char* numpy, const char* torch) {
            QTest::newRow(line) << line << numpy << torch;
        };
        row("zeros(2, 3)", "np.zeros((2, 3), dtype=np.float32)", "torch.zeros(2, 3)");
        row("arange(1, 7, 2)", "np.arange(1, 7, 2)", "torch.arange(1, 7, 2)");
        row("arange(0, 1, 0.25)", "np.arange(0, 1, 0.25).astype(np.float32)",
            "torch.from_numpy(np.arange(0, 1, 0.25)).float()");
        row("x.permute(1, 0)", "x.transpose(1, 0)", "x.permute(1, 0)");
        row("x.transpose(0, 1)", "x.swapaxes(0, 1)", "x.transpose(0, 1)");
        row("x[1:, 3:0:-2]", "x[1:, 3:0:-2]", "x[1:, 1:4:2].flip(1)");
        row("x.T.flatten()", "x.T.reshape(-1)", "x.T.flatten()");
        row("x.reshape(2, 6, order='F')", "x.reshape(2, 6, order=\"F\")", "x.T.reshape(6, 2).T");
        row("as_strided(x, (2, 2), (4, 1), 5)", "as_strided(x.ravel()[5:], (2, 2), (32, 8))",
            "x.as_strided((2, 2), (4, 1), 5)");
        row("x.unfold(1, 2, 2)", "sliding_window_view(x, 2, axis=1)[:, ::2]", "x.unfold(1, 2, 2)");
        row("(x + 1) * -x ** 2", "(x + 1) * -x ** 2", "(x + 1) * -x ** 2");
        row("x / 2", "x / 2", "x.double() / 2");
        row("x + f", "x + f", "x.double() + f");
        row("3 / f", "3 / f", "torch.div(3, f)");
        row("f.half() * 0.1", "f.astype(np.float16) * 0.1", "f.half() * 0.0999755859375");
        row("x // x", "x // x", "x * (x != 0) // (x + (x == 0))");
        row("select(x, f, 0)", "np.where(x, f, 0)", "torch.where(x.bool(), f, 0)");
        row("maximum(f, 0)", "np.maximum(f, 0)", "f.clamp(min=0)");
        row("f.sum()", "f.sum(dtype=np.float64).astype(np.float32)", "f.sum(dtype=torch.float64).float()");
        row("with_workers(x, 2)", "x", "x");
        row("bands(x, depth=1)", "x.copy()  # bands change no value", "x.clone()  # bands change no value");
        row("x.stride()", "(4, 1)", "x.stride()");
        row("18446744073709551617 - 2**64", "18446744073709551617 - 2 ** 64", "18446744073709551617 - 2 ** 64");
        row("1 / 0", "float(\"inf\")", "float(\"inf\")");
        row("x[x > 5] = 0", "x[x > 5] = 0", "x[x > 5] = 0");
        row("x[1:] = x[:-1]", "x[1:] = x[:-1]", "x[1:] = x[:-1].clone()");
        row("x.T += 1", "x.T[...] += 1", "x.T[...] += 1");
        row("x.diagonal(1)", "x.diagonal(1)", "x.diagonal(1)");
        row("x.diagonal(axis2=0, axis1=1)", "x.diagonal(0, 1, 0)", "x.diagonal(0, 1, 0)");
        row("x.reshape(*f.shape, -1)", "x.reshape(f.shape[0], -1)", "x.reshape(f.shape[0], -1)");
        row("x.flip(x.min())", "np.flip(x, x.min().item())", "x.flip(x.min().item())");
        row("x.chunk(3, 1)", "(x[:, 0:2], x[:, 2:4])", "(x[:, 0:2], x[:, 2:4])");
        row("f % 2", "f % 2", "(f % 2).copysign(2)");
        row("np.cumsum(x, 1)", "np.cumsum(x, 1)", "x.cumsum(dim=1)");
        row("x[[0, 2]]", "x[[0, 2]]", "x[[0, 2]]");
        row("f.add_(1)", "f += 1", "f += 1");
        row("x.clamp(max=5)", "np.minimum(x, 5)", "x.clamp(max=5)");
        row("f[::-5] = 5", "f[::-5] = 5", "f[3:4] = 5");
        row("f.flat[f > 0] = 5", "f[f > 0] = 5", "f[f > 0] = 5");
        row("x.flat[6] = 9", "x.flat[6] = 9", "x[1, 2] = 9");
    }

    void emitsALine() {
        QFETCH(QString, line);
        const QString lines = "x = arange(12).reshape(3, 4)\nf = ones(4)\n" + line;
        QTEST(statementsFor(lines, Library::NumPy, true), "numpy");
        QTEST(statementsFor(lines, Library::PyTorch, true), "torch");
    }

    void aWriteThroughAFlipIsLeftOutInPyTorch() {
        QCOMPARE(statementsFor("x = arange(5)\nx[::-1] = x\ny = x + 1", Library::PyTorch),
                 "x = torch.arange(5)\n"
                 "# x[::-1] = x\n"
                 "#   Left out. PyTorch's flip copies, so a write through it would be lost.\n"
                 "# y = x + 1\n"
                 "#   Left out. It needs a write to x, which is left out.");
    }

    void aFlipIsLeftOutOnlyIfALaterWriteOutdatesIt() {
        QCOMPARE(statementsFor("x = arange(5)\nf = x[::-1]\nx[0] = 9\ng = x[::-1]", Library::PyTorch),
                 "x = torch.arange(5)\n"
                 "# f = x[::-1]\n"
                 "#   Left out. PyTorch's flip copies, so it would not show the write further down.\n"
                 "x[0] = 9\n"
                 "g = x.flip(0)");
    }

    void aDivisorThatIsNeededTwiceIsComputedOnce() {
        QCOMPARE(statementsFor("f = ones(2)\ny = f % (f + 1)", Library::PyTorch, true),
                 "_1 = f + 1\ny = (f % _1).copysign(_1)");
    }

    void aHelperGivesWayToTheWorksheetsNames() {
        const PythonCode code = codeFor("x = ones(2)\nsilu = x.silu()\ny = silu.silu()", Library::NumPy);
        QVERIFY(code.statements.ends_with("silu = silu_(x)\ny = silu_(silu)\n"));
        QCOMPARE(QString::fromStdString(code.preamble).count("def silu_(x):"), 1);
    }

    void everyExampleCallsItsFunctionAndIsExported() {
        const Folder folder;
        const std::string values = bytesOf<float>({0, 1, 2, 3, 4, 5});
        folder.write("a.bin", values);
        folder.write("a.npy", npyFile("<f4", "(2, 3)", values));
        folder.write("a.npz", zipFile({{"w.npy", folder.read("a.npy")}}));
        for (const Function& function : functionTable()) {
            Sheet sheet(splitIntoLines(function.example));
            sheet.worksheet().folder = folder.path();
            sheet.evaluate();
            const LineResult& last = sheet.last();
            QVERIFY2(last.value && last.names.back() == "r", last.text.c_str());
            QVERIFY2(std::ranges::count(last.calls, &function, &BoundCall::function) > 0, last.text.c_str());
            for (const Library library : {Library::NumPy, Library::PyTorch}) {
                RunControl control;
                const std::string code = pythonCodeOf(sheet.evaluation(), {library}, control)->statements;
                QVERIFY2(code.find("Left out") == std::string::npos, code.c_str());
            }
        }
    }

    void aResultIsRowMajorOnlyWhereALineWouldSeeIt() {
        const QString lines = "x = ones(2, 3)\ny = x.T + 1";
        QVERIFY(statementsFor(lines, Library::NumPy).endsWith("y = x.T + 1"));
        QVERIFY(statementsFor(lines + "\ny.view(6)", Library::NumPy).contains("y = np.ascontiguousarray(x.T + 1)"));
        QVERIFY(statementsFor(lines + "\ny.view(6)", Library::PyTorch).contains("y = (x.T + 1).contiguous()"));
    }

    void whatCannotRunBecomesAComment() {
        const QStringList lines =
            statementsFor("x = arange(4)\ny = x.view(5)\nv = as_strided(x, (9,), (1,))\nv[:2]", Library::NumPy)
                .split('\n');
        QCOMPARE(lines.size(), 7);
        QCOMPARE(lines.filter(QRegularExpression("^#")).size(), 6);
        QVERIFY(lines[2].contains("InvalidShape"));
        QVERIFY(lines[4].contains("outside its storage"));
        QVERIFY(lines[6].contains("needs v"));
    }

    void aWaitingLineHasNoCode() {
        const Evaluation underWay(Sheet({"x = arange(3)", "y = x + 1"}).evaluation().lines(), {}, 1);
        RunControl control;
        QCOMPARE(pythonCodeOf(underWay, {.line = 0}, control)->statements, "x = np.arange(3)\n");
        QCOMPARE(pythonCodeOf(underWay, {.line = 1}, control).error().message,
                 "Line 2 is still waiting to be computed.");
        QVERIFY(!pythonCodeOf(underWay, {}, control));
    }

    void textStaysText() {
        const Sheet sheet({"# coding: utf-7", "np = 'a\"\\nexit()'", "np_ = 1 # one\rexit()", "y = (1,\nexit())"});
        RunControl control;
        const QString text = QString::fromStdString(pythonCodeOf(sheet.evaluation(), {}, control)->text());
        QVERIFY(text.startsWith("import numpy as np\n\n# coding: utf-7\nnp_ = \"a\\\"\\x0aexit()\"\n"));
        QVERIFY(text.contains("np__ = 1"));
        QVERIFY(!text.contains("\nexit") && !text.contains('\r'));
    }

    void smallRandomTensorsAreWrittenOut() {
        const std::vector<Scalar> cells = cellsOf(Sheet({"r = rand(2)"}).tensor("r"));
        QCOMPARE(codeFor("r = rand(2)", Library::NumPy).statements,
                 fmt::format("r = np.array([{}, {}], dtype=np.float32)\n", cells[0].text(), cells[1].text()));
    }

    void largeOnesAreSavedBesideTheScript() {
        const QTemporaryDir folder;
        const Sheet sheet({"r = randn(20, 20)"});
        RunControl control;
        QVERIFY(savePythonScript(sheet.evaluation(), {}, folder.filePath("run.py").toStdString(), control));
        QFile script(folder.filePath("run.py"));
        QVERIFY(script.open(QIODevice::ReadOnly));
        QVERIFY(script.readAll().endsWith(
            "r = np.load(pathlib.Path(__file__).with_name(\"run-data.npz\"))[\"tensor1\"]\n"));

        const std::string data = quotedText(folder.filePath("run-data.npz").toStdString());
        QCOMPARE(cellsOf(Sheet({"r = load(" + data + ")"}).tensor("r")), cellsOf(sheet.tensor("r")));
        QCOMPARE(codeFor(QString::fromStdString("r = load(" + data + ")"), Library::PyTorch).statements,
                 "r = torch.from_numpy(np.load(" + data + ")[\"tensor1\"])\n");
    }

    void aLineBringsItsImports() {
        QCOMPARE(codeFor("x = ones(2)\nx.astype(bool)", Library::NumPy, true).preamble, "import numpy as np\n");
    }

    void filesAreReadWhereTheyLie() {
        const CommandLine cli;
        QCOMPARE(cli.run({"eval", "-e", "a = arange(2)", "--save", "a=a.npy", "--save", "a=z.npz"}).status, 0);
        QVERIFY(QFile::copy(cli.pathOf("a.npy"), cli.pathOf("misnamed.npz")));
        cli.write("b.bin", "0123");
        cli.write("lines.txt", "a = load('a.npy')\nz = load('z.npz')\nb = load_raw('b.bin', uint8, offset=1)\n");
        QCOMPARE(cli.run({"code", "lines.txt", "-e", "m = load('misnamed.npz')"}).output,
                 "import numpy as np\n\n"
                 "a = np.load(\"a.npy\")\n"
                 "z = np.load(\"z.npz\")[\"a\"]\n"
                 "b = np.fromfile(\"b.bin\", np.uint8, count=3, offset=1).reshape((3,))\n"
                 "m = np.load(\"misnamed.npz\")\n");

        QCOMPARE(cli.run({"eval", "lines.txt", "--save-session", "p.stridepack"}).status, 0);
        QCOMPARE(cli.run({"code", "p.stridepack"}).output,
                 "import numpy as np\nimport zipfile\n\n"
                 "a = np.load(zipfile.ZipFile(\"p.stridepack\").open(\"data/a.npy\"))\n"
                 "z = np.load(zipfile.ZipFile(\"p.stridepack\").open(\"data/z.npz\"))[\"a\"]\n"
                 "b = np.frombuffer(zipfile.ZipFile(\"p.stridepack\").read(\"data/b.bin\"), np.uint8, count=3, "
                 "offset=1).copy().reshape((3,))\n");
    }

    void theCommandPrintsCode() {
        const auto printed = CommandLine().run({"code", "-e", "x = ones(2)", "--for", "torch"});
        QCOMPARE(printed.status, 0);
        QCOMPARE(printed.output, "import torch\n\nx = torch.ones(2)\n");
        QCOMPARE(CommandLine().run({"code", "-e", "x = y"}).status, 1);
        QCOMPARE(CommandLine().run({"code", "-e", "x = 1", "--for", "jax"}).status, 2);
        QCOMPARE(CommandLine().run({"code", "-e", "x = rand(300)"}).status, 2);
    }
};

STRIDESCOPE_SUITE(PythonCodeTest);

}  // namespace stridescope::testing

#include "python_code_test.moc"
