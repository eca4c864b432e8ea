#include <QJsonDocument>
#include <QRegularExpression>
#include <QTest>

#include "engine/functions/functions.h"
#include "tests/support/command_line.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// What each release had is still there. More may have come.
class PromisesTest : public QObject {
    Q_OBJECT

    static QJsonDocument promised(const QString& release, const QString& name) {
        QFile file(QCoreApplication::applicationDirPath() + "/release-" + release + u'/' + name);
        if (!file.open(QIODevice::ReadOnly)) qFatal("Cannot read %s", qPrintable(name));
        return QJsonDocument::fromJson(file.readAll());
    }

    /// Each as "/outer/inner", through any lists between them.
    static QStringList keysOf(const QJsonValue& value, const QString& path = {}) {
        QStringList keys;
        for (const QJsonValue item : value.toArray()) keys += keysOf(item, path);
        const QJsonObject object = value.toObject();
        for (const QString& key : object.keys()) keys << path + u'/' + key << keysOf(object[key], path + u'/' + key);
        return keys;
    }

    static void addReleases() {
        QTest::addColumn<QString>("release");
        for (const char* release : {"0.1", "0.2"}) QTest::newRow(release) << release;
    }

    static bool isExtensionOf(const QString& now, const QString& before) {
        return now == before || (before.endsWith(u')') && now.startsWith(before.chopped(1) + ", "));
    }

private Q_SLOTS:
    void functionsKeepTheirNamesAndParameters() {
        const QJsonObject functions = promised("0.1", "functions.json").object();
        QVERIFY(!functions.isEmpty());
        for (const QString& name : functions.keys()) {
            const Function* function = findFunction(name.toStdString());
            QVERIFY2(function, qPrintable(name));
            const QString before = functions[name].toString();
            const QString now = QString::fromStdString(function->signature()).mid(std::ssize(function->name));
            QCOMPARE(function->isProperty, before.isEmpty());
            QVERIFY2(function->isProperty || isExtensionOf(now, before), qPrintable(name + now));
        }
    }

    void functionsKeepTheirSignaturesInEveryDialect() {
        QStringList now;
        for (const QJsonValue function : CommandLine().run({"functions", "--json"}).json()["functions"].toArray())
            now << function["signatures"].toVariant().toStringList();
        const QStringList signatures = promised("0.2", "signatures.json").toVariant().toStringList();
        QVERIFY(!signatures.isEmpty());
        for (const QString& before : signatures) {
            QVERIFY2(std::ranges::any_of(now, [&](const QString& each) { return isExtensionOf(each, before); }),
                     qPrintable(before));
        }
    }

    void programsKeepTheirFlags_data() { addReleases(); }
    void programsKeepTheirFlags() {
        QFETCH(QString, release);
        const QJsonObject flags = promised(release, "flags.json").object();
        QVERIFY(!flags.isEmpty());
        for (const QString& command : flags.keys()) {
            QStringList words = command.split(u' ');
            const QString program = words.takeFirst();
            // The sanitizers' build has no window.
            if (!QFile::exists(QCoreApplication::applicationDirPath() + "/../bin/" + program)) continue;
            const QStringList help =
                CommandLine(program).run(words << "--help").output.split(QRegularExpression("[\\s,]"));
            for (const QJsonValue flag : flags[command].toArray())
                QVERIFY2(help.contains(flag.toString()), qPrintable(command + u' ' + flag.toString()));
        }
    }

    void commandsKeepTheirStatusesAndKeys_data() { addReleases(); }
    /// In order, since the first commands write the files of the others.
    void commandsKeepTheirStatusesAndKeys() {
        QFETCH(QString, release);
        const QJsonArray commands = promised(release, "commands.json").array();
        QVERIFY(!commands.isEmpty());
        const CommandLine cli;
        for (const QJsonValue command : commands) {
            const QStringList arguments = command["arguments"].toVariant().toStringList();
            const CommandLine::Outcome outcome = cli.run(arguments);
            QVERIFY2(outcome.status == command["status"].toInt(), qPrintable(arguments.join(u' ')));
            const QStringList keys = keysOf(outcome.json());
            for (const QJsonValue key : command["keys"].toArray())
                QVERIFY2(keys.contains(key.toString()), qPrintable(arguments.join(u' ') + " lacks " + key.toString()));
        }
    }
};

STRIDESCOPE_SUITE(PromisesTest);

}  // namespace stridescope::testing

#include "promises_test.moc"
