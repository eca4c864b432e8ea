#include "engine/session/session.h"
#include <QTemporaryDir>
#include <fstream>

#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class SessionFileTest : public QObject {
    Q_OBJECT

    std::filesystem::path pathOf(const char* name) const {
        return std::filesystem::path(folder_.path().toStdString()) / name;
    }

    Result<Session> read(const char* name, const std::string& content) const {
        std::ofstream(pathOf(name), std::ios::binary) << content;
        return readSession(pathOf(name));
    }

    QTemporaryDir folder_;

private Q_SLOTS:
    void keepsLinesSettingsAndView();
    void opensFormatVersion1();
    void onlyALibrarysDialectNeedsVersion2();
    void linesShowWhichLibraryTheyUse();
    void dataFilesAreNamedRelativeToTheSession();
    void brokenFilesNameThemselvesAndTheCause();
    void otherFilesAreWorksheetText();
};

void SessionFileTest::keepsLinesSettingsAndView() {
    const Session saved{{{{1, "x = 'größe'  # \"é\""}, {2, ""}, {3, "y = ("}}, {3, 1 << 20, {{0.5, 0.25, 1, 2}, true}}},
                        R"({"step":9007199254740993})",
                        R"([{"text":"a"}])"};
    QVERIFY(writeSession(saved, pathOf("a.stridescope")));
    const Session opened = *readSession(pathOf("a.stridescope"));
    QCOMPARE(opened.worksheet.lines, saved.worksheet.lines);
    QCOMPARE(opened.worksheet.settings, saved.worksheet.settings);
    QCOMPARE(opened.view, saved.view);
    QCOMPARE(opened.pages, saved.pages);
}

// This text is a promise: it is never edited, and must open in every later release.
void SessionFileTest::opensFormatVersion1() {
    const Session session = *read("v1.stridescope", R"json({
            "format": "stridescope-session", "version": 1, "lines": ["x = arange(6).reshape(2, 3)", "y = x.T"],
            "settings": {"workers": 2, "memory_limit": null, "across_images": true,
                         "prices": {"ns_per_byte": 0.5, "ns_per_operation": 0.122, "grain_ns": 250000.0, "wake_up_ns": 20000.0}},
            "view": {"line": 2}})json");
    QCOMPARE(session.worksheet.lines.back(), (Line{2, "y = x.T"}));
    QCOMPARE(session.worksheet.settings, (Settings{2, std::nullopt, {{.nsPerByte = 0.5}, true}}));
    QCOMPARE(session.view, R"({"line":2})");
}

void SessionFileTest::onlyALibrarysDialectNeedsVersion2() {
    for (const Dialect dialect : kDialects) {
        const std::string text = *sessionText({{.settings = {.dialect = dialect}}});
        VERIFY_HAS(text, dialect == Dialect::Stridescope ? "\"version\": 1," : "\"version\": 2,");
        QCOMPARE(parseSession(text, "s")->worksheet.settings.dialect, dialect);
    }
    // Release 0.1 ignores the key, so a file of its version means the same here.
    const Session old =
        *read("old.stridescope",
              R"({"format": "stridescope-session", "version": 1, "lines": [], "settings": {"dialect": "torch"}})");
    QCOMPARE(old.worksheet.settings.dialect, Dialect::Stridescope);
}

void SessionFileTest::linesShowWhichLibraryTheyUse() {
    const auto usedBy = [this](const char* text) { return libraryUsedBy(read("w.py", text)->worksheet.lines); };
    for (const char* text : {"x = np.ones(2)", "import math, numpy", "from numpy.linalg import norm", "numpy.pi"})
        QCOMPARE(usedBy(text), Dialect::NumPy);
    for (const char* text : {"import torch.nn.functional as F", "torch.ones(1)\nnp.pi", "np.pi\nnp.e * torch.pi"})
        QCOMPARE(usedBy(text), Dialect::Torch);
    for (const char* text : {"", "x = 1  # np.ones", "load('torch.npy')", "x.numpy().T", "snp.T", "np = 3", "x.np.T"})
        QCOMPARE(usedBy(text), Dialect::Stridescope);
}

void SessionFileTest::dataFilesAreNamedRelativeToTheSession() {
    std::filesystem::create_directories(pathOf("talks"));
    Session session;
    session.worksheet.folder = pathOf("");
    session.worksheet.lines = {
        {1, fmt::format("a = np.load('{}') + load('b.npz', 'w')  # load('c')", pathOf("data/a.npy").string())}};
    QVERIFY(writeSession(session, pathOf("talks/s.stridescope")));
    QCOMPARE(readSession(pathOf("talks/s.stridescope"))->worksheet.lines.front().text,
             R"(a = np.load("../data/a.npy") + load("../b.npz", 'w')  # load('c'))");
}

void SessionFileTest::brokenFilesNameThemselvesAndTheCause() {
    const std::string start = R"({"format": "stridescope-session", "version": )";
    const std::vector<std::pair<std::string, const char*>> cases{
        {"", "JSON is empty"},
        {start + R"(1, "lines": ["x)", "JSON"},
        {"[]", "not a session"},
        {start + R"(3, "lines": []})", "newer"},
        {start + R"(2, "lines": [], "settings": {"dialect": "jax"}})", "not 'jax'"},
        {start + R"(2, "lines": [], "settings": {"dialect": 1}})", "dialect"},
        {start + R"(1, "lines": [1]})", "lines"},
        {start + R"(1, "lines": [], "settings": {"workers": 999}})", "256"},
        {start + R"(1, "lines": [], "settings": {"workers": "two"}})", "workers"},

        {std::string(100'000, '[') + std::string(100'000, ']'), "limit"}};
    for (const auto& [content, cause] : cases) {
        const QString message = QString::fromStdString(read("bad.stridescope", content).error().message);
        QVERIFY2(message.contains("bad.stridescope") && message.contains(cause), qPrintable(message));
    }
}

void SessionFileTest::otherFilesAreWorksheetText() {
    QCOMPARE(read("w.py", "a = 1\r\nb = 2")->worksheet.lines, (std::vector<Line>{{1, "a = 1"}, {2, "b = 2"}}));
    QVERIFY(read("w.py",
                 "a = 1\n# gr\xf6\xdf"
                 "e")
                .error()
                .message.find("Line 2 is not UTF-8") != std::string::npos);
}

STRIDESCOPE_SUITE(SessionFileTest);

}  // namespace stridescope::testing

#include "session_test.moc"
