#include <QJsonArray>
#include <QJsonDocument>
#include <QLabel>
#include <QTextDocument>

#include "engine/storage/memory.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/dice.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

constexpr const char* kRichText = "<h1>rich</h1><img src='stranger.png'>";

QString writeStrangeSession(const WindowDriver& driver, const QStringList& lines, QJsonObject rest = {}) {
    rest["format"] = "stridescope-session";
    rest["version"] = 1;
    rest["lines"] = QJsonArray::fromStringList(lines);
    return driver.writeFile("strange.stridescope", QJsonDocument(rest).toJson());
}

QJsonValue absurdValue(Dice& dice) {
    return dice.among<QJsonValue>({QJsonValue(),
                                   true,
                                   -1,
                                   0,
                                   0.5,
                                   1e-300,
                                   1e300,
                                   -1e300,
                                   2147483647,
                                   4294967296LL,
                                   std::numeric_limits<qint64>::max(),
                                   std::numeric_limits<qint64>::min(),
                                   "",
                                   "-1",
                                   "9223372036854775807",
                                   kRichText,
                                   QString(100'000, u'W'),
                                   "1099511627776,1,1",
                                   "4611686018427387904,4611686018427387904,1",
                                   "rows",
                                   "colour",
                                   "facets",
                                   QJsonArray(),
                                   QJsonObject(),
                                   QJsonArray{-1e308, 1e308},
                                   QJsonArray{5e-324, 1e-323},
                                   QJsonArray{"9223372036854775807", 0.999}});
}

/// The same with about one value in `rarity` replaced.
QJsonValue spoiled(const QJsonValue& json, Dice& dice, int rarity) {
    if (dice.oneIn(json.isObject() ? 8 * rarity : rarity)) return absurdValue(dice);
    if (json.isArray()) {
        QJsonArray list;
        for (const auto& item : json.toArray()) list.append(spoiled(item, dice, rarity));
        return list;
    }
    if (!json.isObject()) return json;
    QJsonObject object = json.toObject();
    for (const QString& key : object.keys()) object[key] = spoiled(object.value(key), dice, rarity);
    return object;
}

/// The first label that would take the stranger's text for HTML.
QString labelTakenForHtml(const QWidget& window) {
    for (const QLabel* label : window.findChildren<QLabel*>()) {
        const bool isHtml = label->textFormat() == Qt::AutoText ? Qt::mightBeRichText(label->text())
                                                                : label->textFormat() != Qt::PlainText;
        if (isHtml && label->text().contains("<h1>")) return label->text();
    }
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        if (widget->toolTip().contains("<h1>")) return widget->toolTip();
    }
    return {};
}

}  // namespace

class StrangersTest : public QObject {
    Q_OBJECT

    static bool hasFailedAs(WindowDriver& driver, int line, FailureKind kind) {
        const std::optional<Failure>& failure = driver.selection().evaluation()->lines().at(line - 1)->failure;
        return failure && failure->kind == kind;
    }

private Q_SLOTS:
    void openingRunsNothingAndWritesNothing() {
        WindowDriver driver;
        const QString trace = driver.pathOf("trace");
        const QStringList lines{"import os",
                                "os.system('touch " + trace + "')",
                                "open('" + trace + "', 'w')",
                                "np.save('" + trace + "', ones(1))",
                                "eval('1')",
                                "x = load('a.npy')",
                                "x[0] = 7",
                                "load('file://" + trace + "')"};
        const QByteArray data = contentOfFile(driver.writeTensors("a.npy", {"a = arange(3)"}));
        const QString path = writeStrangeSession(driver, lines);
        const QByteArray session = contentOfFile(path);
        driver.drop(path);
        for (const int line : {2, 3, 4, 5, 8}) QVERIFY(driver.summary(line).isFailure);
        QVERIFY(driver.window().close());
        QCOMPARE(QDir(driver.pathOf(".")).entryList(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot).size(), 2);
        QVERIFY(contentOfFile(path) == session && contentOfFile(driver.pathOf("a.npy")) == data);
    }

    void terabytesFailByTheLine() {
        WindowDriver driver;
        const QJsonObject settings{{"workers", 256}, {"memory_limit", std::numeric_limits<qint64>::max()}};
        driver.drop(writeStrangeSession(driver, {"a = ones(1000000, 1000000, 10)", "b = a + 1", "c = arange(2)"},
                                        {{"settings", settings}}));
        QVERIFY(hasFailedAs(driver, 1, FailureKind::CapacityExceeded) && driver.summary(2).isFailure);
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 1");
        QVERIFY(memory::limit() < memory::defaultLimit() / 3 * 4);

        driver.drop(writeStrangeSession(driver, {"d = 1"}, {{"settings", QJsonObject{{"workers", 1e9}}}}));
        QVERIFY(driver.messages().value(0).contains("workers") && driver.lines().size() == 3);
    }

    void aCardNeverHoldsMoreThanItCanShow() {
        WindowDriver driver;
        const QString huge = QString("W/").repeated(400'000);
        driver.drop(
            writeStrangeSession(driver, {"load('" + huge + "')", "ones(1, dtype='" + huge + "')", "'" + huge + "'"}));
        QVERIFY(hasFailedAs(driver, 1, FailureKind::LimitExceeded));
        for (const int line : {1, 2, 3}) QVERIFY(driver.summary(line).detail.size() < 2100);
        driver.press("Ctrl+S");
        QVERIFY(driver.messages().isEmpty());
    }

    void hoursOfWorkCanBeLookedAtEditedAndCancelled() {
        WindowDriver driver;
        QStringList lines{"first = arange(3)", "x = ones(1000, 1000)"};
        while (lines.size() < 100'000) lines << "x.exp().log().sin().cos().exp().log().sin().cos().tanh()";
        QVERIFY(driver.window().sessions().openLines(writeStrangeSession(driver, lines)));
        Runner& runner = driver.runner();
        QTRY_VERIFY_WITH_TIMEOUT(runner.computing() > 2U, 60'000);
        driver.cards().choosePosition(0);
        QCOMPARE(cellsText(*driver.selection().tensor()), "0 1 2");
        QVERIFY(driver.document().replace(0, 1, "first = arange(2)"));
        QTRY_COMPARE_WITH_TIMEOUT(driver.selection().tensor()->count(), 2, 60'000);
        QVERIFY(!runner.isUpToDate());
        driver.trigger("Cancel computing");
        QVERIFY(hasFailedAs(driver, 100'000, FailureKind::Cancelled));
    }

    void aViewOfTrillionsOfCellsOpensInEveryTabAndCloses() {
        WindowDriver driver;
        const QStringList lines{"a = arange(1000000).expand(1000000, 1000000)", "b = a.T", "c = a + b"};
        for (const View* view : driver.tabs().views()) {
            for (const int line : {2, 3}) {
                const QJsonObject state{{"line", line}, {"tab", view->key()}, {"step", 999'999'999'999LL}};
                QVERIFY(driver.window().sessions().openLines(writeStrangeSession(driver, lines, {{"view", state}})));
                QTRY_VERIFY(driver.runner().isUpToDate());
                QCOMPARE(driver.tabs().current(), view);
                driver.window().grab();
            }
        }
        // Whatever the tabs started has to stop.
        driver.trigger("New");
    }

    void absurdViewsAndPagesOpenUnharmed() {
        WindowDriver driver({}, {1280, 720});
        const QString folder = QCoreApplication::applicationDirPath() + "/format-1/";
        for (const char* name : {"a.npy", "b.npy"}) QVERIFY(QFile::copy(folder + name, driver.pathOf(name)));
        const QJsonObject sound = QJsonDocument::fromJson(contentOfFile(folder + "plain.stridescope")).object();
        QStringList lines = sound["lines"].toVariant().toStringList();
        lines << QString("load(\"%1\")").arg(kRichText) << QString("\"%1\"").arg(kRichText);
        const int rounds = std::max(qEnvironmentVariableIntValue("STRIDESCOPE_ABSURD_ROUNDS"), 12);
        for (int round = 0; round < rounds; ++round) {
            Dice dice(round);
            QJsonObject view = spoiled(sound["view"], dice, 3).toObject();
            if (round % 4 != 0) view["line"] = qint64{dice.between(1, lines.size())};
            const QJsonArray pages = round % 3 == 0 ? spoiled(sound["pages"], dice, 3).toArray() : QJsonArray();
            const QJsonArray files = spoiled(sound["files"], dice, 3).toArray();
            driver.drop(writeStrangeSession(driver, lines, {{"view", view}, {"pages", pages}, {"files", files}}));
            QCOMPARE(driver.lines(), lines);
            const int pageTurns = 2 * static_cast<int>(pages.size());
            for (int turn = 0; turn < (pageTurns > 0 ? pageTurns : std::ssize(driver.tabs().views())); ++turn) {
                driver.press(pageTurns > 0 ? "PgDown" : QString("Ctrl+%1").arg(turn + 1));
                driver.window().repaint();
                QCOMPARE(labelTakenForHtml(driver.window()), QString());
            }
            QVERIFY2(driver.messages().isEmpty() && !driver.window().isWindowModified(),
                     qPrintable(QString::number(round)));
            QCOMPARE(driver.window().size(), QSize(1280, 720));
        }
    }

    void aJobThatRunsOutOfMemoryIsTold() {
        WindowDriver driver({"x = 1"});
        Job job;
        int answer = 0;
        job.start([](RunControl&) -> int { throw std::bad_alloc(); }, [&](int given) { answer = given; });
        QVERIFY(driver.notice("Trouble").startsWith("The memory ran out."));
        QVERIFY(answer == 0 && !job.isRunning());
        job.start([](RunControl&) { return 1; }, [&](int given) { answer = given; });
        driver.settle();
        QCOMPARE(answer, 1);
    }
};

STRIDESCOPE_SUITE(StrangersTest);

}  // namespace stridescope::testing

#include "strangers_test.moc"
