#include <QJsonDocument>

#include "app/desktop/lessons/lesson_player.h"
#include "tests/desktop/window_driver.h"
#include "tests/support/command_line.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

QString format1File(const QString& name) {
    return QCoreApplication::applicationDirPath() + "/format-1/" + name;
}

/// The keys under which `kept` lacks what `saved` has, or has something else. A later version may add keys.
QStringList keysLost(const QJsonValue& saved, const QJsonValue& kept, const QString& place) {
    if (!saved.isObject()) return saved == kept ? QStringList() : QStringList{place};
    QStringList lost;
    for (const QString& key : saved.toObject().keys()) lost << keysLost(saved[key], kept[key], place + u'/' + key);
    return lost;
}

}  // namespace

/// What these files hold is a promise to everyone who saved with the first release.
class Format1Test : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void opensWhole_data() {
        QTest::addColumn<QString>("name");
        QTest::newRow("plain") << "plain.stridescope";
        QTest::newRow("packed") << "packed.stridepack";
    }

    void opensWhole() {
        QFETCH(QString, name);
        QCOMPARE(CommandLine().run({"eval", format1File(name)}).status, 0);
        WindowDriver driver;
        driver.drop(format1File(name));
        QVERIFY(driver.messages().isEmpty() && driver.notice("Data files").isEmpty());
        const Document& document = driver.document();
        QCOMPARE(driver.lines().size(), 6);
        QCOMPARE(driver.lines()[0], "# Größe: every key of format version 1");
        QVERIFY(document.worksheet().settings == (Settings{2, Index{1} << 30, {{0.5, 0.25, 1000, 2000}, true}}));
        QCOMPARE(document.files().size(), name.startsWith("plain") ? 2U : 0U);
        QVERIFY(cellsText(*driver.selection().evaluation()->lines().back()->tensor()).starts_with("200 480 760 440 "));

        const Pages& pages = driver.window().lessons().pages();
        QCOMPARE(pages.size(), 2U);
        QVERIFY(pages[0].title == "A page" && pages[0].text == "With *emphasis*." && !pages[0].question);
        QVERIFY(driver.chosenLine() == 4 && driver.tabs().current()->key() == "layout");
        QVERIFY(pages[1].question && pages[1].prompt == "What is there?" &&
                pages[1].explanation == "Add, then double.");

        // Without its pages, a session opens on its own view.
        Session session = readSession(format1File(name).toStdString()).value();
        const QJsonObject saved = QJsonDocument::fromJson(QByteArray::fromStdString(session.view)).object();
        session.pages = "[]";
        driver.window().sessions().show(session);
        driver.settle();
        QCOMPARE(keysLost(saved, driver.tabs().state(), "view"), QStringList());
        QVERIFY(QFileInfo(saved["views"]["compare"]["suspect"]["file"].toString()).fileName() == "b.npy");
    }
};

STRIDESCOPE_SUITE(Format1Test);

}  // namespace stridescope::testing

#include "format_1_test.moc"
