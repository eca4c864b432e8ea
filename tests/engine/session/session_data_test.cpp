#include "engine/session/data_survey.h"
#include "engine/session/relocation.h"
#include "engine/session/session_pack.h"
#include "tests/support/command_line.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

Session sessionOfLines(const std::filesystem::path& folder, const std::vector<std::string>& lines) {
    Session session{{.folder = folder}};
    for (const std::string& text : lines) session.worksheet.lines.push_back({session.worksheet.lines.size() + 1, text});
    return session;
}

EvaluationPtr evaluationOfSession(const Session& session) {
    RunControl control;
    return Evaluator().evaluate(session.worksheet, control).value();
}

/// The cells of each line that has a tensor, and the message of each that failed.
std::string cellsOfSession(const Session& session) {
    std::string text;
    const EvaluationPtr evaluation = evaluationOfSession(session);
    for (const LineResultPtr& line : evaluation->lines()) {
        if (line->failure) text += line->failure->message;
        if (line->tensor()) text += "[" + cellsText(*line->tensor()) + "]";
    }
    return text;
}

Status packSession(const Session& session, const std::filesystem::path& path) {
    RunControl control;
    return writePack(TRY(planPack(session, control)), path, control);
}

std::string npyOfByte(char value) {
    return npyFile("|u1", "(1,)", std::string(1, value));
}

std::string sessionJsonWith(const std::string& rest, int version = 1) {
    return fmt::format("{{\"format\": \"stridescope-session\", \"version\": {}, {}}}", version, rest);
}

}  // namespace

class SessionDataTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aPathMovesUnderEitherKeyword() {
        const Folder folder;
        const Session session =
            sessionOfLines(folder / "old", {"np.load(file='a.npy') + load_raw(dtype=int8, path='b')"});
        QCOMPARE(movedTo(session.worksheet, folder.path()).lines[0].text,
                 "np.load(file=\"old/a.npy\") + load_raw(dtype=int8, path=\"old/b\")");
    }

    void aMissingFileFollowsTheOneThatWasFound() {
        const Folder folder;
        std::filesystem::create_directory(folder / "new");
        for (const char* name : {"new/found", "new/b", "new/stays", "stays"}) folder.write(name, "");
        const auto relocated = [&](const char* name) {
            return relocatedPath(folder / name, folder / "a", folder / "new/found");
        };
        QVERIFY(relocated("a") == realPathOf(folder / "new/found"));
        QVERIFY(relocated("b") == realPathOf(folder / "new/b"));
        QVERIFY(!relocated("stays"));
        QVERIFY(!relocated("gone"));
    }

    void aPackHoldsEveryKindOfInputAndOpensAnywhere() {
        const Folder there;
        {
            const Folder here;
            for (const char* name : {"a", "b", "dumps", "model"}) std::filesystem::create_directory(here / name);
            here.write("a/x.npy", npyOfByte(1));
            here.write("b/x.npy", npyOfByte(2));
            here.write("dumps/y.npy", npyOfByte(3));
            here.write("dumps/private.txt", "not loaded");
            here.write("z.npz", zipFile({{"z.npy", npyOfByte(4), true}}));
            here.write("m.csv", "5,6\n");
            here.write("raw.bin", "\7\10");
            here.write("model/m.safetensors.index.json", "{\"weight_map\": {\"w\": \"one.safetensors\"}}");
            here.write("model/one.safetensors",
                       safetensorsFile("{\"w\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}", "\11"));
            here.write("compared.npy", npyOfByte(10));
            Session session = sessionOfLines(
                here.path(),
                {"load('a/x.npy')", "top = 'b'", "load(top + '/x.npy') + np.load('./a/x.npy')", "load('dumps/', 'y')",
                 "load(member='z', path='z.npz')", "'m.csv'.load().astype(int8)", "load_raw('raw.bin', uint8)",
                 "load('model', 'w')", "load('model/m.safetensors.index.json', 'w')"});
            session.view = "{\"file\":\"" + (here / "compared.npy").string() + "\"}";
            QCOMPARE(cellsOfSession(session), "[1][3][3][4][5 6][7 8][9][9]");
            QVERIFY(packSession(session, there / "sent.stridepack"));
        }
        std::filesystem::rename(there / "sent.stridepack", there / "got.stridepack");
        const Session opened = readSession(there / "got.stridepack").value();
        QCOMPARE(cellsOfSession(opened), "[1][3][3][4][5 6][7 8][9][9]");
        QCOMPARE(opened.worksheet.lines[0].text, "load(\"got.stridepack/data/x.npy\")");
        QCOMPARE(loadedText(opened.view.substr(9, opened.view.size() - 11)), "uint8 (1,) 10");
        QCOMPARE(there.names(), std::vector<std::string>{"got.stridepack"});
        QCOMPARE(there.read("got.stridepack").find("not loaded"), std::string::npos);

        // The lines that are open stay right when their pack is written again.
        Session shorter = opened;
        shorter.worksheet.lines.erase(shorter.worksheet.lines.begin());
        QVERIFY(packSession(shorter, there / "got.stridepack"));
        QCOMPARE(cellsOfSession(shorter), "[3][3][4][5 6][7 8][9][9]");
    }

    void theCommandLinePacksAndOpens() {
        const CommandLine sender;
        const CommandLine receiver;
        sender.write("m.csv", "1,2\n3,4\n");
        QCOMPARE(sender.run({"eval", "-e", "m = load('m.csv')", "--save-session", "p.stridepack"}).status, 0);
        QVERIFY(QFile::rename(sender.pathOf("p.stridepack"), receiver.pathOf("p.stridepack")));
        QCOMPARE(receiver.run({"eval", "p.stridepack", "-e", "m[0, 1] * 21"}).status, 0);
        QCOMPARE(QDir(receiver.pathOf(".")).entryList(QDir::Files | QDir::Hidden), QStringList{"p.stridepack"});
    }

    void aPackIsNeverShortOfData() {
        const Folder folder;
        const auto refusal = [&](const std::string& line) {
            return packSession(sessionOfLines(folder.path(), {"a = 1", line}), folder / "p.stridepack").error().message;
        };
        VERIFY_HAS(refusal("load('gone.npy')"), "The data of line 2 cannot be packed");
        VERIFY_HAS(refusal("load(nobody)"), "Line 2 does not show");
        QVERIFY(folder.names().empty());
        QVERIFY(packSession({}, folder / "p.stridepack"));
        VERIFY_HAS(writeSession({}, folder / "p.stridepack").error().message, "It is unchanged");
    }

    void aStrangePackIsRefusedOrFailsByTheLine() {
        const Folder folder;
        const auto opened = [&](const std::string& content) {
            const Result<Session> session = readSession(folder.write("p.stridepack", content));
            return session ? cellsOfSession(*session) : session.error().message;
        };
        const ZipEntry session{"session.stridescope", sessionJsonWith("\"lines\": [\"load('a.npy')\"]"), true};
        const std::string whole = zipFile({session, {"a.npy", npyOfByte(1)}, {"../escape", "x"}});
        QCOMPARE(opened(whole), "[1]");
        VERIFY_HAS(opened(whole.substr(0, whole.size() - 30)), "cut short");
        VERIFY_HAS(opened(zipFile({session})), "there is no such file");
        VERIFY_HAS(opened(zipFile({session, {"a.npy", npyOfByte(1), true}})), "Unzip");
        VERIFY_HAS(opened(zipFile({{"a.npy", npyOfByte(1)}})), "no session.stridescope");
        QCOMPARE(folder.names().size(), 1U);
    }

    void whatANewerVersionSavedIsNeitherOpenedNorOverwritten() {
        const Folder folder;
        const std::string newer = sessionJsonWith("\"lines\": " + std::string(99, '[') + std::string(99, ']'), 3);
        for (const std::string& content : {newer, zipFile({{"session.stridescope", newer}})}) {
            const std::filesystem::path path = folder.write("newer", content);
            VERIFY_HAS(readSession(path).error().message, "A newer Stridescope saved it, in format version 3");
            VERIFY_HAS(writeSession({}, path).error().message, "does not overwrite");
            VERIFY_HAS(packSession({}, path).error().message, "does not overwrite");
            QCOMPARE(folder.read("newer"), content);
        }
    }

    void theSizeOfAViewIsLimited() {
        std::string pages = "{}";
        for (int page = 0; page < 100'000; ++page) pages += ",{}";
        for (const std::string& rest :
             {"\"pages\": [" + pages + "]", "\"view\": {\"tab\": \"" + std::string(1 << 20, 'x') + "\"}"}) {
            QCOMPARE(parseSession(sessionJsonWith("\"lines\": [], " + rest), "s").error().kind,
                     FailureKind::LimitExceeded);
        }
    }

    void fingerprintsTellContentFromCopies() {
        const Folder folder;
        const RunControl control;
        const auto printOf = [&](const std::string& name, const std::string& content) {
            return io::fingerprintOf(folder.write(name, content), control).value();
        };
        // The published FNV-1a value of this word.
        QCOMPARE(printOf("a", "foobar"), (io::Fingerprint{6, 0x85944171f73967e8}));
        QVERIFY(printOf("b", "foobaz").contradicts(printOf("a", "foobar")));

        folder.write("large", "start");
        std::filesystem::resize_file(folder / "large", Index{1} << 32);
        const io::Fingerprint before = io::fingerprintOf(folder / "large", control).value();
        std::filesystem::last_write_time(folder / "large",
                                         std::filesystem::last_write_time(folder / "large") + std::chrono::hours(1));
        const io::Fingerprint after = io::fingerprintOf(folder / "large", control).value();
        QVERIFY(before != after && !before.contradicts(after));
    }

    void recordsAreSavedMovedAndKeptForWhatIsMissing() {
        const Folder folder;
        const RunControl control;
        std::filesystem::create_directory(folder / "talks");
        folder.write("a.npy", npyOfByte(1));
        Session session = sessionOfLines(folder.path(), {"load('a.npy')", "load('gone.npy')"});
        const SurveyedData seen = DataSurvey().of(*evaluationOfSession(session), folder.path(), control);
        QVERIFY(seen.files.at("gone.npy").isMissing);
        session.files = seen.recordsAfter({{"gone.npy", {1, 2, 3, true}}, {"unused.npy", {}}});
        QVERIFY(writeSession(session, folder / "talks/s.stridescope"));
        const DataRecords expected{{"../a.npy", *seen.files.at("a.npy").print}, {"../gone.npy", {1, 2, 3, true}}};
        QCOMPARE(readSession(folder / "talks/s.stridescope")->files, expected);
    }

    void aSurveyIsIncompleteOnlyIfALoadWasNotReached() {
        const Folder folder;
        const RunControl control;
        const auto isComplete = [&](const char* line) {
            return DataSurvey()
                .of(*evaluationOfSession(sessionOfLines(folder.path(), {line})), folder.path(), control)
                .isComplete;
        };
        QVERIFY(isComplete("payload + 1  # load('a.npy')"));
        QVERIFY(isComplete("load('gone.npy') + 1"));
        QVERIFY(!isComplete("load('gone.npy') + load('b.npy')"));
        QVERIFY(!isComplete("load_raw(unbound, float32)"));
        QVERIFY(!isComplete("load('a.npy'"));
    }

    void findingOneFileFixesThoseThatMovedWithIt() {
        const Folder folder;
        for (const char* name : {"new/ref", "new/test"}) std::filesystem::create_directories(folder / name);
        for (const char* name : {"new/ref/a.npy", "new/test/a.npy", "new/here.npy", "here.npy"})
            folder.write(name, npyOfByte(1));
        const Session session =
            sessionOfLines(folder.path(), {"load('ref/a.npy') - load('test/a.npy')", "load('here.npy')",
                                           "load('other/a.npy')", "load('test' + '/a.npy')"});
        const PathFix pathFix =
            pathFixOf(session.worksheet, *evaluationOfSession(session), folder / "ref/a.npy", folder / "new/ref/a.npy");
        const std::vector<Line> expected{{1, "load(\"new/ref/a.npy\") - load(\"new/test/a.npy\")"},
                                         {4, "load(\"new/test/a.npy\")"}};
        QCOMPARE(pathFix.lines, expected);
    }
};

STRIDESCOPE_SUITE(SessionDataTest);

}  // namespace stridescope::testing

#include "session_data_test.moc"
