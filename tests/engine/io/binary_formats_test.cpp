#include <QScopeGuard>
#include <fstream>

#include "engine/core/text.h"
#include "engine/io/npy_header.h"
#include "engine/ops/given.h"
#include "engine/statistics/statistics.h"
#include "engine/storage/memory.h"
#include "tests/support/dice.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

class BinaryFormatsTest : public QObject {
    Q_OBJECT

    Folder folder_;
    const std::string pair_ = bytesOf<float>({1, 2});
    const std::string pairNpy_ = npyFile("<f4", "(2,)", pair_);
    const std::string pairText_ = "float32 (2,) 1.0 2.0";

    std::string read(const std::string& content, const std::string& member = {}, const io::Reading& reading = {}) {
        return loadedText(folder_.write("file", content), member, reading);
    }

    static std::string entry(const std::string& name, const std::string& dtype, const std::string& shape, int first,
                             int end) {
        return fmt::format(R"("{}":{{"dtype":"{}","shape":{},"data_offsets":[{},{}]}})", name, dtype, shape, first,
                           end);
    }

private Q_SLOTS:
    void everyDtypeComesBackFromEveryFormat() {
        Dice dice(1);
        RunControl control;
        for (const std::string name : {"r.npy", "r.npz", "r.safetensors"}) {
            for (const DTypeTraits& traits : kDTypes) {
                const Tensor saved = dice.scrambledTensor(dice.shape(4, 5), traits.dtype);
                const Status status = io::saveTensors(folder_ / name, {{"r", *hold(saved, control)}}, control);
                const bool isNumpy = name != "r.safetensors";
                if (!isNumpy && traits.dtype == DType::Complex128) {
                    QCOMPARE(status.error().kind, FailureKind::UnsupportedDtype);
                    continue;
                }
                QVERIFY(status);
                const Tensor loaded = *(*io::TensorFile::open(folder_ / name))->load(0, 1, control);
                QCOMPARE(loaded.dtype, isNumpy ? io::npyTypeFor(traits.dtype) : traits.dtype);
                QCOMPARE(loaded.shape(), saved.shape());
                std::vector<Scalar> back = cellsOf(loaded);
                const std::vector<Scalar> cells = cellsOf(saved);
                for (std::size_t at = 0; at < cells.size(); ++at) {
                    QCOMPARE(back[at].as(traits.dtype).text(), cells[at].text());
                }
            }
        }
    }

    void writesTheBytesOfTheReferenceWriters() {
        RunControl control;
        const Sheet sheet{"a = tensor([1., 2.])", "b = tensor([7], dtype=uint8)"};
        const io::NamedTensor a{"a", *hold(sheet.tensor("a"), control)};
        QVERIFY(io::saveTensors(folder_ / "a.npy", {a}, control));
        const std::string dictionary = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
        QCOMPARE(folder_.read("a.npy"), npyFile(fmt::format("{:117}\n", dictionary), pair_));

        QVERIFY(io::saveTensors(folder_ / "a.safetensors", {{"0", *hold(sheet.tensor("b"), control)}, a}, control));
        const std::string json = "{" + entry("a", "F32", "[2]", 0, 8) + "," + entry("0", "U8", "[1]", 8, 9) + "}";
        QCOMPARE(folder_.read("a.safetensors"), safetensorsFile(fmt::format("{:112}", json), pair_ + "\7"));
    }

    void savingOverALoadedFileKeepsBothRight() {
        RunControl control;
        const std::filesystem::path path = folder_.write("same.npy", pairNpy_);
        const Sheet sheet{fmt::format("a = load({})", quotedText(path.string())), "b = a[::-1]"};
        QVERIFY(io::saveTensors(path, {{"b", *hold(sheet.tensor("b"), control)}}, control));
        QCOMPARE(cellsText(sheet.tensor("a")), "1.0 2.0");
        QCOMPARE(loadedText(path), "float32 (2,) 2.0 1.0");
    }

    void aCancelledSaveLeavesTheOldFile() {
        for (const std::string name : {"old.npy", "old.npz", "old.safetensors"}) {
            RunControl control;
            const HeldTensor held = *hold(Sheet{"a = ones(9)"}.tensor("a"), control);
            control.cancel();
            QCOMPARE(io::saveTensors(folder_.write(name, "old"), {{"a", held}}, control).error().kind,
                     FailureKind::Cancelled);
            QCOMPARE(folder_.read(name), "old");
        }
    }

    void npyHeadersMayBeWrittenInManyWays() {
        for (const int version : {1, 2, 3}) {
            QCOMPARE(read(npyFile(R"({ "shape":(2L ,),"descr":u"float32","fortran_order":True})", pair_, version)),
                     pairText_);
        }
        QCOMPARE(read(npyFile("=f", "(2,)", pair_ + "extra")), pairText_);
        QCOMPARE(read(npyFile(">i2", "()", "\1\2")), "int16 () 258");
        QCOMPARE(read(npyFile(">c8", "()", std::string("\x3f\x80\0\0\x40\0\0\0", 8))),
                 read(npyFile("<c8", "()", pair_)));
        QCOMPARE(read(npyFile("?", "(2,)", "\2\xff")), "bool (2,) True True");
        QCOMPARE(read(npyFile("{'descr':'<u1','fortran_order':True,'shape':(2,2)}", "\1\2\3\4")),
                 "uint8 (2, 2) 1 3 2 4");
        QCOMPARE(read(npyFile("<f8", "(0, 3)", "")), "float64 (0, 3) ");
    }

    void anAssumptionIsShownAndCanBeChanged() {
        const std::string one = "\x80\x3f";
        QCOMPARE(read(npyFile("|V2", "()", one)), "bfloat16 () 1.0");
        const io::TensorFilePtr file = *io::TensorFile::open(folder_ / "file");
        VERIFY_HAS(file->members()[0].assumption, "bfloat16");
        QCOMPARE(file->members()[0].alternatives[0].text(), "dtype=float16");
        RunControl describing;
        QVERIFY(file->describe(0, {.dtype = DType::Float16}, describing)->assumption.empty());
        const std::string path = quotedText((folder_ / "file").string());
        QCOMPARE(Sheet{"load(" + path + ", dtype=float16)"}.outcome(), "float16 () 1.875");
        QCOMPARE(Sheet{"load(" + path + ", dtype=float32)"}.outcome(), "TypeMismatch");

        VERIFY_HAS(read(npyFile("<V1", "()", "\x38")), "UnsupportedDtype");
        QCOMPARE(read(npyFile("<V1", "()", "\x38"), "", {.dtype = DType::Float8E4M3}), "float8_e4m3fn () 1.0");
    }

    void brokenNpyFilesNameTheCause() {
        VERIFY_HAS(read(npyFile("<f4", "(3,)", pair_)), "cut short, or is still being written");
        VERIFY_HAS(read(npyFile("<f4", "(2)", pair_)), "malformed");
        VERIFY_HAS(read(npyFile("<f4", "(-2,)", pair_)), "InvalidShape");
        VERIFY_HAS(read(npyFile("<f8", "(2305843009213693952,)", "")), "InvalidShape");
        VERIFY_HAS(read(npyFile("|O", "(9,)", "")), "never loaded");
        VERIFY_HAS(read(npyFile("{'descr':[('a]','<f4',(2,))],'fortran_order':False,'shape':()}", pair_)),
                   "structured");
        VERIFY_HAS(read(npyFile("{'descr':'<f4','shape':()}", pair_)), "lacks the key 'fortran_order'");
        VERIFY_HAS(read(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12)), "past the limit of 1,048,576");
    }

    void npzMembersAreMappedOrInflatedAndFailAlone() {
        const std::string archive = zipFile({{"a.npy", npyFile("<i1", "()", "\1")},
                                             {"words.npy", npyFile("|S3", "()", "csr"), true},
                                             {"notes.txt", "hello"},
                                             {"cut.npy", pairNpy_.substr(0, pairNpy_.size() - 1)},
                                             {"../größe.npy", pairNpy_, true},
                                             {"a.npy", pairNpy_}});
        QCOMPARE(read(archive, "a"), pairText_);
        QCOMPARE(read(archive, "../größe"), pairText_);
        VERIFY_HAS(read(archive, "words"), "UnsupportedDtype");
        VERIFY_HAS(read(archive, "notes.txt"), "not a NumPy array");
        VERIFY_HAS(read(archive, "cut"), "cut short");

        RunControl control;
        const io::TensorFilePtr file = *io::TensorFile::open(folder_ / "file");
        QCOMPARE(file->members().size(), 5U);
        const auto firstByteOf = [&](const std::string& name) {
            return file->load(*file->find(name), 1, control)->node->as<recipe::Given>()->file->firstByte;
        };
        QCOMPARE(firstByteOf("a"), static_cast<Index>(archive.rfind(pair_)));
        QVERIFY(!firstByteOf("../größe"));
    }

    void inflatingIsCheckedLimitedAndCancellable() {
        std::string archive = zipFile({{"a.npy", npyFile("|u1", "(3000000,)", std::string(3'000'000, '\1')), true}});
        const io::TensorFilePtr file = *io::TensorFile::open(folder_.write("big.npz", archive));
        RunControl control;
        QCOMPARE(statisticsOf(*hold(*file->load(0, 1, control), control), control)->mean, 1.0);
        {
            const auto restore = qScopeGuard([before = memory::limit()] { memory::setLimit(before); });
            memory::setLimit(1 << 20);
            QCOMPARE(file->load(0, 1, control).error().kind, FailureKind::CapacityExceeded);
        }
        control.cancel();
        QCOMPARE(file->load(0, 1, control).error().kind, FailureKind::Cancelled);

        constexpr int kChecksumInDirectory = 16;
        archive[archive.rfind("PK\1\2") + kChecksumInDirectory] ^= 1;
        VERIFY_HAS(read(archive), "damaged");
    }

    void safetensorsMembersFailAlone() {
        const std::string file = safetensorsFile(
            fmt::format(R"( {{"__metadata__":null,{},{},{},{},{}}} )", entry("late", "F32", "[2]", 11, 19),
                        entry("b", "F32", "[2]", 1, 9), entry("a", "F8_E8M0", "[]", 0, 1),
                        entry("none", "I8", "[0]", 1, 1), entry("odd", "I8", "[3]", 9, 11)),
            "\5" + pair_ + "xy");
        QCOMPARE(read(file, "b"), pairText_);
        QCOMPARE(read(file, "none"), "int8 (0,) ");
        VERIFY_HAS(read(file, "a"), "UnsupportedDtype");
        QCOMPARE(read(file, "a", {.dtype = DType::UInt8}), "uint8 () 5");
        VERIFY_HAS(read(file, "odd"), "takes 3 bytes, but the header gives it 2");
        VERIFY_HAS(read(file, "late"), "still being written");
    }

    void safetensorsHeadersKeepToTheFormat() {
        const auto two = [&](const std::string& name, int first) {
            return read(safetensorsFile(
                fmt::format("{{{},{}}}", entry("a", "I8", "[2]", 0, 2), entry(name, "I8", "[2]", first, first + 2)),
                "wxyz"));
        };
        VERIFY_HAS(two("b", 1), "no overlaps");
        VERIFY_HAS(two("b", 3), "no gaps");
        VERIFY_HAS(two("\\u0061", 2), "twice");
        VERIFY_HAS(read(safetensorsFile("{}", "x")), "after the last tensor");
        VERIFY_HAS(read(safetensorsFile("{" + entry("a", "I8", "[-1]", 0, 1) + "}", "x")),
                   "shape of \"a\" is malformed");
        VERIFY_HAS(read(safetensorsFile("{\"a\":" + std::string(99, '['), "")), "LimitExceeded");
        VERIFY_HAS(read(bytesOf<Index>({100'000'001}) + "{}"), "past the limit of 100,000,000");
    }

    void cutAndSpoiledFilesNeverCrash() {
        Dice dice(2);
        for (const std::string& whole : {pairNpy_, zipFile({{"a.npy", pairNpy_, true}, {"b.npy", pairNpy_}}),
                                         safetensorsFile("{" + entry("a", "F32", "[2]", 0, 8) + "}", pair_)}) {
            for (std::size_t size = 0; size < whole.size(); ++size) {
                VERIFY_HAS(loadedText(folder_.write("cut.npy", whole.substr(0, size))), "cut.npy");
                std::string spoiled = whole;
                spoiled[size] = static_cast<char>(dice.between(0, 255));
                QVERIFY(!read(spoiled).empty());
            }
        }
    }

    void positionsPass32Bits() {
        const Index count = (Index{1} << 32) + 8;
        const std::filesystem::path path = folder_.write("vast.npy", npyFile("|u1", fmt::format("({},)", count), ""));
        std::filesystem::resize_file(path, std::filesystem::file_size(path) + count - 1);
        std::ofstream(path, std::ios::app) << '\7';
        QCOMPARE(Sheet{fmt::format("load({})[-2:]", quotedText(path.string()))}.outcome(), "uint8 (2,) 0 7");
    }

    void aFileThatIsCutWhileLoadedFailsItsJobs() {
        RunControl control;
        const std::filesystem::path path =
            folder_.write("live.npy", npyFile("|u1", "(900000,)", std::string(900'000, '\1')));
        const HeldTensor held = *hold(*(*io::TensorFile::open(path))->load(0, 7, control), control);
        std::filesystem::resize_file(path, 0);
        VERIFY_HAS(io::saveTensors(folder_ / "copy.npy", {{"a", held}}, control).error().message,
                   "live.npy was cut short");
        VERIFY_HAS(statisticsOf(held, control).error().message, "live.npy was cut short");
        QVERIFY(!std::filesystem::exists(folder_ / "copy.npy"));
    }
};

STRIDESCOPE_SUITE(BinaryFormatsTest);

}  // namespace stridescope::testing

#include "binary_formats_test.moc"
