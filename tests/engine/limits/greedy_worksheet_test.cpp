#include <sys/stat.h>

#include <QThread>
#include <thread>

#include "engine/functions/functions.h"
#include "engine/storage/memory.h"
#include "engine/storage/reservation.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// Worksheets that ask for terabytes, for hours, or for what a worksheet must not do.
class GreedyWorksheetTest : public QObject {
    Q_OBJECT

    static constexpr Index kMiB = 1 << 20;

    static std::string repeated(const char* text, int times) { return QByteArray(text).repeated(times).toStdString(); }

    static std::vector<std::string> chain(std::string first, const std::string& next, int times) {
        std::vector<std::string> lines{std::move(first)};
        lines.insert(lines.end(), times, next);
        return lines;
    }

private Q_SLOTS:
    void cleanup() { memory::setLimit(memory::defaultLimit()); }

    void whatDescribesResultsCountsToo_data() {
        QTest::addColumn<QByteArray>("line");
        QTest::addColumn<int>("times");
        QTest::newRow("a tuple of strings") << QByteArray("(s,) * 2**20") << 1;
        QTest::newRow("a tuple of tensors") << QByteArray("(x,) * 2**16") << 1;
        QTest::newRow("a list written out") << "[" + QByteArray("s,").repeated(9999) + "]" << 1;
        QTest::newRow("arguments") << "zeros(" + QByteArray("*t,").repeated(9999) + ")" << 1;
        QTest::newRow("operations") << QByteArray("x + x,").repeated(99'999) << 1;
        QTest::newRow("shapes") << QByteArray("x.shape,").repeated(99'999) << 1;
        QTest::newRow("names for a string") << QByteArray("r = s") << 100;
        QTest::newRow("slices") << QByteArray("t[::-1]") << 100;
        QTest::newRow("chunks") << QByteArray("x.flatten().expand(2**13).chunk(2**13)") << 4;
        QTest::newRow("plans") << QByteArray("zeros(2**13, dtype=bool).bands(depth=13)") << 30;
    }

    void whatDescribesResultsCountsToo() {
        QFETCH(QByteArray, line);
        QFETCH(int, times);
        std::vector<std::string> lines{"s = '" + std::string(kMiB / 2, 'a') + "'", "t = (s, s, s, s)",
                                       "x = ones((1,) * 64)"};
        lines.insert(lines.end(), times, line.toStdString());
        lines.emplace_back("1 + 1");
        {
            const Sheet sheet(lines, {.memoryLimit = kMiB});
            const LineResult& greedy = sheet.line(3 + times);
            QVERIFY(greedy.failure);
            QCOMPARE(greedy.failure->kind, FailureKind::CapacityExceeded);
            VERIFY_HAS(greedy.failure->message, "the limit is 1 MiB");
            QCOMPARE(sheet.outcome(), "2");
        }
        QVERIFY(Reservation().grow(Reservation::kAllowance));
    }

    void whatDoublesOnEachLineStops() {
        const auto lastOf = [](const char* first, const char* next) {
            return Sheet(chain(first, next, 300), {.memoryLimit = kMiB}).outcome();
        };
        QCOMPARE(lastOf("s = 'ab'", "s = s + s"), "LimitExceeded");
        QCOMPARE(lastOf("t = (1,)", "t = t + t"), "CapacityExceeded");
        QCOMPARE(lastOf("t = (1,)", "t = (t, t)"), "LimitExceeded");
        QCOMPARE(lastOf("n = 3", "n = n ** n"), "inf");
        QCOMPARE(lastOf("x = ones(1)", "x = x.expand(2, *x.shape)"), "InvalidShape");
        QCOMPARE(Sheet({"(1,) * (2**63 - 1)"}).outcome(), "LimitExceeded");
        std::vector<std::string> shared = chain("t = 1", "t = (t, t)", 60);
        shared.emplace_back("tensor(t)");
        QCOMPARE(Sheet(shared).outcome(), "LimitExceeded");
    }

    void noAddressOverflows() {
        QCOMPARE(Sheet({"zeros(2**63 - 1)[::2**62].unsqueeze(0)"}).outcome(), "CapacityExceeded");
        QCOMPARE(Sheet({"zeros(0, 2**62).view(uint8)"}).outcome(), "NotViewable");
        QCOMPARE(Sheet({"zeros(0, 2**60).stride()"}).outcome(), "(0, 0)");
        QCOMPARE(Sheet({"zeros(0, 1, 2**62).diagonal().unsqueeze(0).shape"}).outcome(), "(1, 4611686018427387904, 0)");
        QCOMPARE(Sheet({"(zeros(0, 2**60) + 1).sum()"}).outcome(), "float32 () 0.0");
        QCOMPARE(Sheet({"ones(2, dtype=complex128).as_strided((2, 1), (2**57, 1)).view(uint8)"}).outcome(),
                 "InvalidArgument");
        QCOMPARE(Sheet(chain("x = ones(1)", "x = x.unsqueeze(0).diagonal()", 70)).outcome(), "InvalidArgument");
        QCOMPARE(Sheet({"ones(1).expand(2**63 - 1).chunk(3)[-1].shape"}).outcome(), "(3074457345618258601,)");
        QCOMPARE(Sheet({"zeros(2**57).T.shape"}).outcome(), "(144115188075855872,)");
    }

    void oldResultsMakeRoomForTuples() {
        const Sheet sheet({"x = ones(2**22)", "len((0,) * 380_000)"}, {.memoryLimit = 16 * kMiB});
        QCOMPARE(sheet.outcome(), "380000");
        QCOMPARE(memory::bytesInUse(), 0);
    }

    void aSettingCannotPassWhatTheProcessMayUse() {
        const Sheet sheet({"1"}, {.memoryLimit = Index{1} << 60});
        QVERIFY(memory::limit() > memory::defaultLimit());
        QVERIFY(memory::limit() < memory::defaultLimit() / 3 * 4);
    }

    void aFailureStaysShortAndKeepsItsCause() {
        const Failure axes = *Sheet({"y = ones(2).flip((0,) * 9999)", "y"}).last().failure;
        QVERIFY(axes.message.size() < 2000);
        VERIFY_HAS(axes.message, "names axis 0 twice");
        QVERIFY(Sheet({std::string(9999, 'f') + "()"}).last().failure->operation.size() < 100);
    }

    void hoursOfWorkCanBeCancelled() {
        const std::string endless = "ones(1).expand(2**60)";
        const auto spread = [](const char* shape) { return fmt::format("ones(1).expand({})", shape); };
        for (const std::string& line :
             {endless + ".sum()", fmt::format("{0} @ {0}", endless), spread("64, 2**40") + " @ " + spread("2**40, 64"),
              spread("64, 2**50") + " @ " + spread("2**50"),
              std::string("ones(1, int32).expand(64, 2**40) @ ones(1, int32).expand(2**40, 64)"),
              "conv1d(" + spread("1, 2**40, 64") + ", " + spread("8, 2**40, 3") + ")", spread("2**50, 8") + ".sum(0)",
              spread("8, 2**50") + ".argmax(1)", spread("2**20, 2**30") + ".amax(1)",
              std::string("zeros(1).expand(2**37).nonzero()"), spread("2**20, 2**16") + ".topk(1)",
              "zeros(" + endless + ".max().item())", std::string("x.as_strided((16,) * 14, (1,) * 14)[...] = 1"),
              repeated("len((0,) * 2**17),", 50'000)}) {
            RunControl control;
            std::jthread canceller;
            const auto cancelSoon = [&](std::size_t position, const std::vector<LineResultPtr>&) {
                if (position != 1) return;
                canceller = std::jthread([&] {
                    QThread::msleep(50);
                    control.cancel();
                });
            };
            const Worksheet worksheet{{{1, "x = zeros(999)"}, {2, line}, {3, "y = 1"}}};
            const EvaluationPtr evaluation = *Evaluator().evaluate(worksheet, control, {.onLineStarted = cancelSoon});
            QVERIFY2(evaluation->lines()[1]->failure->kind == FailureKind::Cancelled, line.substr(0, 80).c_str());
            QCOMPARE(evaluation->lines()[2]->names, std::vector<std::string>{"y"});
        }
    }

    // These kernels store all that they compute, so they end too soon for a timer. Each pass is cancelled as it begins.
    void eachPassOfALineStopsOnACancel() {
        for (const char* line :
             {"x.cumsum(0)", "x.cumsum(1)", "np.sort(x)", "np.argsort(x.flatten())", "x.nonzero()", "x[i]", "x[:, i]",
              "x[x > 0.5]", "x[i] = x", "torch.gather(x, 0, i.expand(400, 400))", "cat([x, x], 1)", "np.pad(x, 3)"}) {
            int passes = 0;
            for (bool isCancelled = true; isCancelled; ++passes) {
                Evaluator evaluator;
                RunControl control;
                Worksheet worksheet{{{1, "x = rand(400, 400)"}, {2, "i = arange(400)"}}};
                QVERIFY(evaluator.evaluate(worksheet, control));
                worksheet.lines.push_back({3, line});
                control.onTimeLeft([&, left = passes](double) mutable {
                    if (left-- == 0) control.cancel();
                });
                const LineResultPtr result = (*evaluator.evaluate(worksheet, control))->lines().back();
                isCancelled = control.isCancelled();
                QVERIFY2(isCancelled == result->failure.has_value(), line);
                QVERIFY2(!isCancelled || (result->failure->kind == FailureKind::Cancelled && control.progress() == 0),
                         line);
            }
            QVERIFY2(passes > 1, line);
        }
    }

    void longChainsNeedNoDeepStack() {
        std::vector<std::string> outcomes;
        const std::unique_ptr<QThread> thread(QThread::create([&] {
            for (const char* next : {"x = x[::-1]", "x[0] += 1", "x = x.clone()", "x = x.bands(depth=1).gather()"})
                outcomes.push_back(Sheet(chain("x = arange(2)", next, 8000)).outcome());
        }));
        thread->setStackSize(kMiB);
        thread->start();
        thread->wait();
        const std::string same = "int64 (2,) 0 1";
        QCOMPARE(outcomes, (std::vector<std::string>{same, "int64 (2,) 8000 1", same, same}));
    }

    void aPipeOrAnEndlessPathIsRefusedAtOnce() {
        const Folder folder;
        QCOMPARE(mkfifo((folder / "pipe.npy").c_str(), 0600), 0);
        for (const char* line : {"load('{}/pipe.npy')", "load('{}')", "load_raw('{}/pipe.npy', uint8)"}) {
            const Sheet sheet({fmt::format(fmt::runtime(line), folder.path().string())});
            VERIFY_HAS(sheet.last().failure->message, "it is a pipe");
        }
        QCOMPARE(Sheet({"load('" + repeated("a/", 3000) + "')"}).outcome(), "LimitExceeded");
    }

    void noLineWritesAFile() {
        const Folder folder;
        const std::string content = npyFile("|u1", "(2,)", "ab");
        folder.write("old.npy", content);
        std::vector<std::string> names{"save", "savez", "tofile", "open", "exec", "eval", "system", "__import__"};
        for (const std::string& name : names) QCOMPARE(Sheet({name + "('new.npy')"}).outcome(), "UnknownName");
        for (const Function& function : functionTable()) names.emplace_back(function.name);

        Sheet sheet({"1"});
        sheet.worksheet().folder = folder.path();
        std::vector<Line>& lines = sheet.worksheet().lines;
        lines = {{1, "import os"}, {2, "x = load('old.npy')"}, {3, "x[0] = 7"}};
        for (const std::string& name : names) {
            for (const char* arguments : {"('new.npy', x)", "(x, 'new.npy')", "('old.npy', x)", "(x, 'old.npy')"})
                lines.push_back({lines.size() + 1, name + arguments});
        }
        sheet.evaluate();
        QCOMPARE(cellsText(sheet.tensor("x")), "7 98");
        QCOMPARE(folder.names(), std::vector<std::string>{"old.npy"});
        QCOMPARE(folder.read("old.npy"), content);
    }
};

STRIDESCOPE_SUITE(GreedyWorksheetTest);

}  // namespace stridescope::testing

#include "greedy_worksheet_test.moc"
