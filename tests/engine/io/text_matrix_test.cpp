#include "engine/io/text_matrix.h"

#include "engine/core/text.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class TextMatrixTest : public QObject {
    Q_OBJECT

    Folder folder_;

    std::string read(const std::string& text, const io::Reading& reading = {}) {
        return loadedText(folder_.write("m.csv", text), "", reading);
    }
    static io::Member memberOf(const std::string& text) {
        RunControl control;
        return (*io::textMatrixOf(text, "clipboard", control))->members()[0];
    }

private Q_SLOTS:
    void oneMatrixInManyHands() {
        for (const char* text : {
                 "1.5,-2\n3000,0.25",
                 "1.5\t-2\r\n3000\t0.25\r\n",
                 "  1.5   -2\r 3000 \t.25\r",
                 "# a, b\n1.500000000000000000e+00 -2.000000000000000000e+00\n3.0e+03 2.5e-01 # last\n",
                 "\ufeff1,5;-2\n3.000;0,25\n",
                 "sep=;\n1,5;\u22122;\n3\u00a0000;25%;\n",
                 "\"1,5\",\"-2\"\n\"3000\",\"0,25\"\n",
                 "+1.5, -2\n\"3,000\", 0.25D0\n",
                 "Run 7, 2024\n,\n\"left\nside\",right\n1.5,-2\n\n3000,0.25\n,\nMeasured by hand\n",
                 ",a,b\n0,1.5,-2\n1,3000,0.25\n",
                 ",0,1\n0,1.5,-2\n1,3000,0.25\n",
                 "when,a,b,kind\n2024-01-02,1.5,-2,cat\n2024-01-03,3000,0.25,dog\n",
                 "a,b\n-,-\n(kg),[m]\n１．５,－２\n3000,0.25\n",
                 "| 1.5 | -2 |\n| 3000 | 0.25 |\n",
             }) {
            QVERIFY2(read(text) == "float64 (2, 2) 1.5 -2.0 3000.0 0.25", (text + ("\n" + read(text))).c_str());
        }
    }

    void utf16IsReadInEitherByteOrder() {
        const std::u16string text = u"\ufeff\u03b1\t\U0001d465\r\n1.5\t\u22122\r\n3000\t0.25\r\n";
        std::string bytes = bytesOf(std::vector(text.begin(), text.end()));
        QCOMPARE(read(bytes), "float64 (2, 2) 1.5 -2.0 3000.0 0.25");
        VERIFY_HAS(read(bytes.substr(0, bytes.size() - 5)), "cut short in line 3");
        for (std::size_t at = 0; at < bytes.size(); at += 2) std::swap(bytes[at], bytes[at + 1]);
        QCOMPARE(read(bytes), "float64 (2, 2) 1.5 -2.0 3000.0 0.25");
        VERIFY_HAS(read(bytesOf<std::int16_t>({-257, 65, 3, 0, 70})), "load_raw");
    }

    void everyScanCanBeCancelled() {
        const std::filesystem::path path = folder_.write("m.csv", "1,2\n3,4\n");
        RunControl control;
        const io::TensorFilePtr file = *io::TensorFile::open(path, control);
        control.cancel();
        QCOMPARE(io::TensorFile::open(path, control).error().kind, FailureKind::Cancelled);
        QCOMPARE(file->describe(0, {.skipRows = 1}, control).error().kind, FailureKind::Cancelled);
        QCOMPARE(file->load(0, 1, control).error().kind, FailureKind::Cancelled);
    }

    void theDtypeHoldsEveryValue() {
        QCOMPARE(read("9007199254740993 -1"), "int64 (2,) 9007199254740993 -1");
        QCOMPARE(read("18446744073709551615\n0\n"), "uint64 (2,) 18446744073709551615 0");
        QCOMPARE(read("TRUE,False"), "bool (2,) True False");
        QCOMPARE(read("nan,-Inf,1e999\n#N/A,,-1e-999"), "float64 (2, 3) nan -inf inf nan nan -0.0");
        QCOMPARE(read(" (1.0e+00-2.5e-01j)  (3+0j)"), "complex128 (2,) 1.0-0.25j 3.0+0.0j");
        QCOMPARE(read("1 2", {.dtype = DType::Float16}), "float16 (2,) 1.0 2.0");
        VERIFY_HAS(read("1 300", {.dtype = DType::UInt8}), "column 2: \"300\" is no uint8");
    }

    void whatCanBeReadInTwoWaysSaysSo() {
        const std::string text = "1,234\t5,678\n";
        VERIFY_HAS(read(text), R"("1,234" on line 1 is 1234 with decimal=".", and 1.234 with decimal=",")");
        QCOMPARE(memberOf(text).alternatives.size(), 2U);
        QCOMPARE(read(text, {.decimal = ','}), "float64 (2,) 1.234 5.678");
        QCOMPARE(Sheet{fmt::format("load({}, decimal='.')", quotedText((folder_ / "m.csv").string()))}.outcome(),
                 "int64 (2,) 1234 5678");
        VERIFY_HAS(read("1.234;5.678"), "two ways");

        QCOMPARE(read("1,5\n2,5"), "int64 (2, 2) 1 5 2 5");
        VERIFY_HAS(memberOf("1,5\n2,5").assumption, "could also be one number");
        QCOMPARE(read("1,5\n2,5", {.decimal = ','}), "float64 (2,) 1.5 2.5");
        QCOMPARE(read("1,05\n2,5"), "float64 (2,) 1.05 2.5");
    }

    void whatIsLeftOutIsSaidAndCanBeChanged() {
        QCOMPARE(memberOf("1.5,2\n3,4").assumption, "");
        VERIFY_HAS(memberOf("a,b\n1.5,2").assumption, "begin on line 2");
        VERIFY_HAS(memberOf("1,,3\n4,5,6").assumption, "1 empty or missing cell was read as NaN");
        QCOMPARE(read(",a\n0,7\n1,8", {.skipColumns = 0}), "int64 (2, 2) 0 7 1 8");
        QCOMPARE(memberOf("0,1\n0.5,1.5").alternatives.at(0).text(), "skiprows=1");
        QCOMPARE(read("0,1\n0.5,1.5", {.skipRows = 1}), "float64 (2,) 0.5 1.5");
    }

    void aSpreadsheetErrorIsNoComment() {
        for (const std::string error :
             {"#NAME?", "#NULL!", "#SPILL!", "#WERT!", "#DIV/0!", "#N/A", "#N/D", "#NV", "#YOK", "#¡VALOR!",
              "#¿NOMBRE?", "#NOM\u00a0?", "#ЗНАЧ!", "#Н/Д", "#ÜBERLAUF!", "#HIÁNYZIK", "#スピル!"}) {
            for (const std::string gap : {",", ";", "\t", " "}) {
                const std::string text = fmt::format("{0}{1}2\n3{1}4\n{0}{1}{0}\n5{1}{0}\n", error, gap);
                QVERIFY2(read(text) == "float64 (4, 2) nan 2.0 3.0 4.0 nan nan 5.0 nan", text.c_str());
                VERIFY_HAS(memberOf(text).assumption, "4 empty or missing cells");
            }
            QCOMPARE(read("1\n" + error + "\n2"), "float64 (3,) 1.0 nan 2.0");
        }
        for (const std::string comment : {"#", "#!", "# NOTE!", "#why?", "#X,Y", "#5,6", "#1/2", "#RATE,44100", "####"})
            QCOMPARE(read("1,2\n" + comment + "\n3,4"), "int64 (2, 2) 1 2 3 4");
    }

    void rowsOfEmptyCellsCanBeKeptAsNan() {
        const io::Reading keep{.keepsEmptyRows = true};
        for (const char* text : {"1.5\n\"\"\n2.5\n", "a\n\"\"\n1.5\n2.5\n", "1.5\n2.5\n\"\"\n"}) {
            QCOMPARE(read(text), "float64 (2,) 1.5 2.5");
            VERIFY_HAS(memberOf(text).assumption, "1 row of empty cells was left out");
            QCOMPARE(memberOf(text).alternatives.at(0).text(), "keepempty=True");
        }
        QCOMPARE(read(",\na,b\n,\n1,2\n\n,\nthe end\n,\n", keep), "float64 (3, 2) nan nan 1.0 2.0 nan nan");
        const std::string path = quotedText(folder_.write("m.csv", "\"\"\n1.5\n\"\"\n2.5\n\"\"\n").string());
        QCOMPARE(Sheet{"load(" + path + ", keepempty=True)"}.outcome(), "float64 (5,) nan 1.5 nan 2.5 nan");
        QVERIFY(Sheet{"load(" + path + ", keepempty=False)"}.last().assumptions().empty());
    }

    void mistakesNameTheirPlace() {
        VERIFY_HAS(read("1,2,3\n4,5\n"), "Line 2 has 2 fields, but line 1 has 3");
        VERIFY_HAS(read("1 2\n\n3 4 5\n"), "Line 3 has 3 fields");
        VERIFY_HAS(read("1,2,3\n4,x,6\n7,8,9"), "Line 2, column 2: \"x\" is not a number");
        VERIFY_HAS(read("about 1,2,3\n4,5,6"), "Line 1, column 1");
        VERIFY_HAS(read("about 1\t2\t3\n4\t5\t6"), "Line 1, column 1");
        VERIFY_HAS(read("1,2,3o\n4,5,6o"), "Line 1, column 3");
        VERIFY_HAS(read("1.5;2\n3,5;4"), "Line 2, column 1");
        VERIFY_HAS(read("1 2\nsecond part\n3 4"), "Line 2 holds text");
        VERIFY_HAS(read("[[1 2 3]\n [4 5 6]]"), "is not a number");
        VERIFY_HAS(read("just words\n"), "no matrix of numbers");
    }

    void anyTextGivesAMatrixOfItsShapeOrAFailure() {
        Dice dice(3);
        RunControl control;
        const std::vector<std::string> pieces{"1",  "20", "300", ".", ",", ",", ";", " ",  "\t", "\n",
                                              "\n", "\r", "\"",  "#", "e", "-", "x", "NA", "j",  "%"};
        for (int round = 0; round < 5000; ++round) {
            std::string text;
            for (Index left = dice.between(0, 14); left > 0; --left) text += dice.among(pieces);
            const io::TensorFilePtr file = *io::textMatrixOf(text, "clipboard", control);
            const Result<Tensor> tensor = file->load(0, 1, control);
            QCOMPARE(tensor.has_value(), !file->members()[0].failure);
            if (tensor) QVERIFY2(tensor->count() > 0 && tensor->shape() == file->members()[0].shape, text.c_str());
        }
    }
};

STRIDESCOPE_SUITE(TextMatrixTest);

}  // namespace stridescope::testing

#include "text_matrix_test.moc"
