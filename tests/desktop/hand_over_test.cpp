#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <QJsonArray>
#include <QJsonDocument>
#include <QLabel>
#include <QLocalSocket>
#include <QSignalSpy>

#include "tests/desktop/window_driver.h"
#include "tests/support/suite.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {
namespace {

/// A window that listens, and a sender that does what the Python package does.
class HandOverDriver : public WindowDriver {
public:
    explicit HandOverDriver(const QStringList& lines = {}) : WindowDriver(lines) {
        if (!window().handOver().listen()) qFatal("The window does not listen.");
    }

    QString inboxPath(const QString& name = {}) { return qPath(window().handOver().inbox().folder()) + u'/' + name; }

    /// Writes the cells to a new file of the inbox, and returns a line that views them as a matrix of three columns.
    QString lineFor(const QString& name, const std::vector<float>& cells) {
        QFile file(inboxPath(QString("%1.bin").arg(++files_)));
        if (!file.open(QIODevice::WriteOnly)) qFatal("The inbox takes no file.");
        file.write(reinterpret_cast<const char*>(cells.data()), std::ssize(cells) * qint64{sizeof(float)});
        return QString("%1 = load_raw(\"%2\", float32, (%3, 3), strides=(3, 1))")
            .arg(name, file.fileName(), QString::number(cells.size() / 3));
    }

    QString dumpOf(const QString& stem, const std::vector<std::string>& lines) {
        QString path = inboxPath(stem + ".safetensors");
        if (!QFile::rename(writeTensors("dump.safetensors", lines), path)) qFatal("The inbox takes no file.");
        return path;
    }

    void sendBytes(const QByteArray& bytes) {
        QLocalSocket socket;
        socket.connectToServer(inboxPath("socket"));
        socket.write(bytes);
        socket.flush();
        socket.disconnectFromServer();
    }

    void send(const QJsonObject& message) {
        QSignalSpy arrival(&window().handOver().inbox(), &Inbox::received);
        sendBytes(QJsonDocument(message).toJson());
        if (!arrival.wait()) qFatal("The message did not arrive.");
        settle();
    }

    void sendLines(const QStringList& lines) {
        send({{"lines", QJsonArray::fromStringList(lines)}, {"dialect", "torch"}});
    }

    TensorCanvas& canvas() { return *find<TensorCanvas>("Cells"); }
    double valueAtCell(const Coordinate& cell) {
        return valueAt(*selection().tensor(), cell).value.value_or(Scalar(-1)).toDouble();
    }

private:
    int files_ = 0;
};

/// Returns the descriptor of a socket that listens at this path.
int listeningSocket(const std::filesystem::path& path) {
    create_directories(path.parent_path());
    sockaddr_un address{.sun_family = AF_UNIX};
    path.native().copy(address.sun_path, sizeof address.sun_path - 1);
    const int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (bind(descriptor, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 || listen(descriptor, 1) != 0)
        qFatal("No socket can be made.");
    return descriptor;
}

const std::vector<float> kSix{1, 2, 3, 4, 5, NAN};

}  // namespace

class HandOverTest : public QObject {
    Q_OBJECT

    QTemporaryDir temporary_;
    QByteArray temporaryBefore_ = qgetenv("TMPDIR");

private Q_SLOTS:
    void initTestCase() { qputenv("TMPDIR", temporary_.path().toLocal8Bit()); }
    void cleanupTestCase() { qputenv("TMPDIR", temporaryBefore_); }

    void linesAreOneUndoStepAndBringTheirDialect() {
        HandOverDriver driver;
        const QString line = driver.lineFor("x", kSix);
        driver.sendLines(
            {line, QString(line).replace("x = ", "t = ").replace("(2, 3), strides=(3, 1)", "(3, 2), strides=(1, 3)")});
        QCOMPARE(driver.document().worksheet().settings.dialect, Dialect::Torch);
        QCOMPARE(driver.tabs().current()->key(), "values");
        QCOMPARE(driver.valueAtCell({0, 1}), 4);
        const auto& lines = driver.selection().evaluation()->lines();
        QCOMPARE(lines[0]->tensor()->storageId(), lines[1]->tensor()->storageId());
        driver.press("Ctrl+Z");
        QVERIFY(driver.lines().isEmpty());
        QCOMPARE(driver.document().worksheet().settings.dialect, Dialect::Stridescope);
    }

    void aWorksheetWithLinesKeepsThemAndItsDialect() {
        HandOverDriver driver({"x = arange(3)"});
        driver.sendLines({driver.lineFor("x", kSix)});
        QCOMPARE(driver.lines().size(), 2);
        QCOMPARE(driver.document().worksheet().settings.dialect, Dialect::Stridescope);
    }

    void theUntouchedExampleGivesWay() {
        HandOverDriver driver;
        driver.window().sessions().show(workedExample());
        driver.sendLines({driver.lineFor("x", kSix)});
        QCOMPARE(driver.lines().size(), 1);
        QCOMPARE(driver.tabs().current()->key(), "values");
    }

    void aNameThatComesAgainKeepsTheViewAndMarksWhatChanged() {
        HandOverDriver driver;
        driver.sendLines({driver.lineFor("y", kSix), driver.lineFor("x", kSix)});
        driver.canvas().pick({0, 1});
        driver.canvas().zoomBy(0.5);
        driver.settle();
        const Viewport zoom = driver.canvas().viewport();
        const auto isMarked = [&](const Coordinate& cell) {
            const QRectF area = driver.canvas().cellRect(cell);
            const QPointF onBorder(area.center().x(), area.bottom());
            return driver.canvas().grab().toImage().pixelColor(onBorder.toPoint()) == QColor(Qt::black);
        };
        QVERIFY(!isMarked({1, 0}));

        driver.sendLines({driver.lineFor("x", {1, 20, 3, 40, 5, NAN}), driver.lineFor("y", kSix)});
        QCOMPARE(driver.lines().size(), 2);
        QCOMPARE(driver.chosenLine(), 2);
        QCOMPARE(driver.canvas().viewport().zoom, zoom.zoom);
        QCOMPARE(driver.canvas().caption(), "▪ 2 cells changed since it was last sent.");
        QVERIFY(isMarked({1, 0}) && !isMarked({1, 2}));
        QVERIFY(driver.find<SpanLine>("Readout")->text().endsWith("was 2.0"));
        driver.clickLine(1);
        QCOMPARE(driver.canvas().caption(), "No cell changed since it was last sent.");

        driver.clickLine(2);
        driver.press("Ctrl+Z");
        QCOMPARE(driver.valueAtCell({0, 1}), 2);
        QCOMPARE(driver.canvas().caption(), "");
    }

    void anotherShapeHasNoMarks() {
        HandOverDriver driver;
        driver.sendLines({driver.lineFor("x", kSix)});
        driver.sendLines({driver.lineFor("x", {1, 2, 3})});
        QCOMPARE(driver.selection().tensor()->shape(), Shape({1, 3}));
        QCOMPARE(driver.canvas().caption(), "");
    }

    void aSavedSessionKeepsItsDataWhenTheInboxIsGone() {
        const QTemporaryDir folder;
        QString inbox;
        {
            HandOverDriver driver;
            inbox = driver.inboxPath();
            driver.sendLines({driver.lineFor("x", kSix)});
            driver.expectFileDialog(folder.filePath("hunt.stridescope"));
            driver.press("Ctrl+S");
            QVERIFY2(driver.lines()[0].startsWith("x = load_raw(\"hunt.data/"), qPrintable(driver.lines()[0]));
            driver.sendLines({driver.lineFor("x", {7, 2, 3, 4, 5, 6})});
            QCOMPARE(driver.lines().size(), 1);
            driver.press("Ctrl+S");
        }
        QVERIFY(!QFileInfo::exists(inbox));
        HandOverDriver driver;
        driver.drop(folder.filePath("hunt.stridescope"));
        QCOMPARE(driver.valueAtCell({0, 0}), 7);
    }

    void aDictThatComesAgainTakesThePlaceOfItsFileEvenAfterASave() {
        HandOverDriver driver;
        driver.send({{"files", QJsonArray{driver.dumpOf("weights-1", {"a = ones(3)", "b = zeros(3)"})}}});
        QVERIFY(driver.window().frame().filesDock().isVisible());
        driver.expectFileDialog(driver.pathOf("hunt.stridescope"));
        driver.press("Ctrl+S");
        driver.send({{"files", QJsonArray{driver.dumpOf("weights-2", {"a = ones(3) * 5", "b = zeros(3)"})}}});
        QCOMPARE(driver.canvas().caption(), "▪ 3 cells changed since it was last sent.");
        driver.press("Ctrl+S");
        QCOMPARE(driver.lines().size(), 1);
        QCOMPARE(driver.valueAtCell({0}), 5);
        driver.document().undoStack().undo();
        driver.settle();
        QCOMPARE(driver.valueAtCell({0}), 1);
        driver.send({{"files", QJsonArray{driver.dumpOf("other-1", {"a = ones(3)"})}}});
        QCOMPARE(driver.lines().size(), 2);
    }

    void twoFilesOpenInCompare() {
        HandOverDriver driver;
        const QString weights = driver.dumpOf("a-1", {"a = ones(3)", "b = zeros(3)"});
        const QJsonObject side{{"file", weights}};
        driver.send({{"compare", QJsonObject{{"reference", side}, {"suspect", side}}}});
        QCOMPARE(driver.tabs().current()->key(), "compare");
        QVERIFY(driver.find<QLabel>("Verdict")->text().contains("No difference in 2 pairs"));
    }

    void messagesKeepTheirOrderAndWaitForADialog() {
        HandOverDriver driver;
        for (const char* name : {"a", "b", "c"})
            driver.sendBytes(QJsonDocument(QJsonObject{{"lines", QJsonArray{QString(name) + " = 1"}}}).toJson());
        qsizetype linesMeanwhile = -1;
        QEventLoop program;
        QEventLoop dialog;
        QTimer::singleShot(0, &program, [&] {
            QTimer::singleShot(300, &dialog, &QEventLoop::quit);
            linesMeanwhile = -driver.lines().size();
            dialog.exec();
            linesMeanwhile += driver.lines().size();
            program.quit();
        });
        program.exec();
        QCOMPARE(linesMeanwhile, 0);
        QTRY_COMPARE(driver.lines(), QStringList({"a = 1", "b = 1", "c = 1"}));
    }

    void whatIsNoMessageIsRefusedAndChangesNothing() {
        HandOverDriver driver({"x = 1"});
        QSignalSpy refusal(&driver.window().handOver().inbox(), &Inbox::refused);
        driver.sendBytes("{\"lines\": [\"y = ");
        QVERIFY(refusal.wait());
        driver.send({{"dialect", "jax"}, {"lines", QJsonArray{"y = 2"}}});
        driver.send({{"save", driver.pathOf("x.npy")}});
        QCOMPARE(driver.lines(), QStringList{"x = 1"});
    }

    void onlyItsUserReachesTheInbox() {
        Inbox inbox;
        QVERIFY(inbox.open());
        using std::filesystem::perms;
        QCOMPARE(status(inbox.folder()).permissions(), perms::owner_all);
        permissions(Inbox::root(), perms::owner_all | perms::others_exec);
        const Status refused = Inbox().open();
        permissions(Inbox::root(), perms::owner_all);
        QVERIFY(!refused && refused.error().message.ends_with("is not a folder that only you can enter."));
    }

    void adoptsOnlyASocketOfAnInbox() {
        QVERIFY(Inbox().open());
        const QTemporaryDir elsewhere;
        QVERIFY(!Inbox().adopt(listeningSocket(pathOf(elsewhere.filePath("socket")))));
        QVERIFY(QFileInfo::exists(elsewhere.path()));
        QVERIFY(Inbox().adopt(listeningSocket(Inbox::root() / "new/socket")));
        QVERIFY(!exists(Inbox::root() / "new"));
    }

    void theInboxOfACrashedWindowIsRemoved() {
        Inbox living;
        QVERIFY(living.open());
        ::close(listeningSocket(Inbox::root() / "crashed/socket"));
        const auto anHourAgo = std::filesystem::file_time_type::clock::now() - std::chrono::hours(1);
        for (const auto& folder : {living.folder(), Inbox::root() / "crashed"}) last_write_time(folder, anHourAgo);
        Inbox::removeAbandoned();
        QVERIFY(exists(living.folder()) && !exists(Inbox::root() / "crashed"));
    }
};

STRIDESCOPE_SUITE(HandOverTest);

}  // namespace stridescope::testing

#include "hand_over_test.moc"
