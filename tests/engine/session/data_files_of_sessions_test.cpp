#include <QTest>

#include "engine/session/session.h"
#include "engine/syntax/text_kind.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class DataFilesOfSessionsTest : public QObject {
    Q_OBJECT

    Folder folder_;

    static std::string inUtf16(const std::u16string& text) { return bytesOf(std::vector(text.begin(), text.end())); }

private Q_SLOTS:
    void theFilesOfViewsAndPagesMoveWithTheFolder() {
        const std::filesystem::path top = std::filesystem::canonical(folder_.path());
        const auto viewIn = [&](const char* name) {
            return "{\"views\":{\"compare\":{\"suspect\":{\"file\":\"" + (top / name / "port/b.npy").string() +
                   "\"}}}}";
        };
        std::filesystem::create_directories(top / "old/talks");
        QVERIFY(writeSession({{}, viewIn("old"), "[" + viewIn("old") + "]"}, top / "old/talks/s.stridescope"));
        VERIFY_HAS(folder_.read("old/talks/s.stridescope"), "\"file\": \"../port/b.npy\"");

        std::filesystem::rename(top / "old", top / "new");
        const Session opened = *readSession(top / "new/talks/s.stridescope");
        QCOMPARE(opened.view, viewIn("new"));
        QCOMPARE(opened.pages, "[" + viewIn("new") + "]");
    }

    void worksheetsAreToldFromMatrices() {
        for (const char* lines : {"", "x = 1", "arange(3)", "x = arange(3)\nx + 1\nx * 2\nx[0, 1, 2]\n",
                                  "# 1 2 3\nx = tensor([\n1, 2,\n3, 4,\n])\n", "zeros(2, 3, 4)\n"})
            QVERIFY2(looksLikeWorksheet(lines), lines);
        for (const char* matrix : {"1 2\n3 4", " (1.0e+00-2.5e-01j)  (3+0j)\n", "# n = 2\n1\n2\n",
                                   "time (s)\tmass(kg)\n1,5\t2\n", "sep=;\n1;2\n", "kind,mass (g)\ncat,1\n"})
            QVERIFY2(!looksLikeWorksheet(matrix), matrix);
        QVERIFY(!looksLikeWorksheet(inUtf16(u"\ufeffa=1\tb=2\r\n1\t2\r\n")));
        QVERIFY(!looksLikeWorksheet(std::string("=(\0\1", 4)));
    }

    void aWorksheetMayBeUtf16() {
        const std::string content = inUtf16(u"\ufeffx = 1  # \u00e9\r\n");
        QVERIFY(looksLikeWorksheet(content));
        QCOMPARE(readSession(folder_.write("lines.txt", content))->worksheet.lines.at(0).text, "x = 1  # \u00e9");
    }
};

STRIDESCOPE_SUITE(DataFilesOfSessionsTest);

}  // namespace stridescope::testing

#include "data_files_of_sessions_test.moc"
