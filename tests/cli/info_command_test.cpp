#include <QTest>

#include "tests/support/command_line.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class InfoCommandTest : public QObject {
    Q_OBJECT

    CommandLine program_;
    const std::string values_ = npyFile("<f4", "(5,)", bytesOf<float>({1, NAN, -INFINITY, 0, 5}));

    CommandLine::Outcome info(const std::string& content, const QStringList& flags) {
        program_.write("dump.npz", QByteArray::fromStdString(content));
        return program_.run(QStringList{"info", "dump.npz"} + flags);
    }

private Q_SLOTS:
    void listsHeadersAndOnRequestStatistics() {
        const std::string archive = zipFile({{"w.npy", values_, true}, {"labels.npy", npyFile("<U1", "(0,)", "")}});
        const CommandLine::Outcome plain = info(archive, {"--json"});
        QCOMPARE(plain.status, 0);
        const QJsonArray listed = plain.json()["tensors"].toArray();
        QCOMPARE(listed[0].toObject(),
                 (QJsonObject{{"name", "w"}, {"dtype", "float32"}, {"shape", QJsonArray{5}}, {"bytes", 20}}));
        QCOMPARE(listed[1]["error"]["kind"].toString(), "UnsupportedDtype");

        const QJsonValue found = info(archive, {"--stats", "--json"}).json()["tensors"].toArray().at(0);
        QCOMPARE((QJsonArray{found["min"], found["max"], found["mean"], found["nan"], found["inf"], found["zeros"]}),
                 (QJsonArray{0, 5, 2, 1, 1, 1}));
        VERIFY_HAS(info(archive, {"--stats"}).output.simplified().toStdString(),
                   "w float32 (5,) 20 B 0.0 5.0 2 2.16025 1 0 1 1");
    }

    void failsOnTheKindsOfValuesThatItIsGiven() {
        const std::string masked = zipFile({{"scores.npy", npyFile("<f4", "(2,)", bytesOf<float>({1, -INFINITY}))}});
        for (const auto& [kinds, status] :
             {std::pair("nan", 0), {"nan,+inf", 0}, {"nan,inf", 1}, {"-inf", 1}, {"zero", 2}})
            QCOMPARE(info(masked, {"--fail-on", kinds}).status, status);
        const CommandLine::Outcome outcome = info(masked, {"--fail-on", "inf", "--json"});
        const QJsonValue found = outcome.json()["tensors"].toArray().at(0);
        QCOMPARE((QJsonArray{found["inf"], found["+inf"], found["-inf"]}), (QJsonArray{1, 0, 1}));
        VERIFY_HAS(outcome.messages.toStdString(), "scores holds inf in 1 cell.");
    }

    void theStatusTellsHowMuchIsReadable() {
        const ZipEntry cut{"cut.npy", values_.substr(0, values_.size() - 1)};
        QCOMPARE(info(zipFile({{"w.npy", values_}, cut}), {}).status, 1);
        QCOMPARE(info(zipFile({cut}), {}).status, 2);
        const CommandLine::Outcome empty = info("", {});
        QCOMPARE(empty.status, 2);
        VERIFY_HAS(empty.messages.toStdString(), "dump.npz: It is empty");
    }
};

STRIDESCOPE_SUITE(InfoCommandTest);

}  // namespace stridescope::testing

#include "info_command_test.moc"
