#include "engine/io/file_tree.h"
#include "engine/io/raw_file.h"
#include "engine/pictures/cell_facts.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// Checkpoints and GGUF files that no library would write. The reference suite has those that they do.
class ModelFilesTest : public QObject {
    Q_OBJECT

    static std::string repeated(const std::string& text, int times) {
        std::string all;
        while (times-- > 0) all += text;
        return all;
    }

    static std::string pickled(const std::string& text) {
        return "U" + std::string(1, static_cast<char>(text.size())) + text;
    }
    static std::string pickled(const std::vector<Index>& tuple) {
        std::string items;
        for (const Index item : tuple) items += fmt::format("I{}\n", item);
        return "(" + items + "t";
    }

    /// A view of the storage "0", which holds the bytes 10, 20, 30 and 40.
    static std::string pickledTensor(const Layout& layout = {{2}, {2}, 1}) {
        return fmt::format("ctorch._utils\n_rebuild_tensor_v2\n(({}ctorch\nByteStorage\n{}NK\4tQI{}\n{}{}tR",
                           pickled("storage"), pickled("0"), layout.offset, pickled(layout.shape),
                           pickled(layout.strides));
    }

    static std::string checkpoint(const std::string& pickle) {
        return zipFile({{"m/data.pkl", pickle + "."}, {"m/data/0", "\x0a\x14\x1e\x28"}});
    }

    static std::string ggufString(const std::string& text) { return bytesOf<std::uint64_t>({text.size()}) + text; }

    /// One tensor, and at most one entry of metadata.
    static std::string gguf(std::uint32_t type, Index cells, const std::string& values, const std::string& entry = {},
                            const std::string& name = "w") {
        std::string header = "GGUF" + bytesOf<int>({3}) + bytesOf<Index>({1, entry.empty() ? 0 : 1}) + entry +
                             ggufString(name) + bytesOf<int>({1}) + bytesOf<Index>({cells}) +
                             bytesOf(std::vector{type}) + bytesOf<Index>({0});
        header.resize(roundUp(std::ssize(header), 32));
        return header + values;
    }

    static std::string said(const std::string& content, const std::string& member = {}) {
        return loadedText(Folder().write("m.bin", content), member);
    }

private Q_SLOTS:
    void aViewMustLieInItsStorage() {
        QCOMPARE(said(checkpoint(pickledTensor()), "m"), "uint8 (2,) 20 40");
        const std::string both = checkpoint(pickledTensor({{2}, {2}, 2}) + pickledTensor() + "\x86");
        VERIFY_HAS(said(both, "0"), "reaches address 4 of a storage of 4 elements");
        QCOMPARE(said(both, "1"), "uint8 (2,) 20 40");
        VERIFY_HAS(said(checkpoint(pickledTensor({{2}, {-1}, 1}))), "a stride is no count");
        VERIFY_HAS(said(checkpoint(pickledTensor({{2}, {}, 0}))), "the shape (2,) but the strides ()");
        VERIFY_HAS(said(checkpoint(pickledTensor({Shape(65, 1), Strides(65, 1)}))), "RankExceeded");
        VERIFY_HAS(said(checkpoint(pickledTensor({Shape(33, 2), Strides(33, 1)}))), "overlaps itself");
        VERIFY_HAS(said(zipFile({{"m/data.pkl", pickledTensor() + "."}})), "its storage \"0\" is missing");
        VERIFY_HAS(said(zipFile({{"m/data.pkl", pickledTensor() + "."}, {"m/data/0", "abc"}})), "should have 4 bytes");
    }

    void aDamagedPickleNamesItsFault() {
        VERIFY_HAS(said(checkpoint("N\x86")), "damaged at byte 1: a value is missing");
        VERIFY_HAS(said(checkpoint("N(\x85")), "a value is missing");
        VERIFY_HAS(said(checkpoint("Nt")), "a mark is missing");
        VERIFY_HAS(said(checkpoint("}(Nu")), "a key has no value");
        VERIFY_HAS(said(checkpoint("NNa")), "cannot change");
        VERIFY_HAS(said(checkpoint("h\1")), "never had");
        VERIFY_HAS(said(checkpoint("Nr\xff\xff\xff\xff")), "skips to the number 4,294,967,295");
        VERIFY_HAS(said(checkpoint("\xff")), "0xff is no instruction");
        VERIFY_HAS(said(checkpoint("\x8e" + repeated("\xff", 8))), "cut short");
    }

    void sharedObjectsCannotMultiplyTheWork() {
        // Each level is a pair of the level below, so 2^100 ways lead to the first.
        const std::string doubling = repeated("2\x86", 100);
        QCOMPARE(said(checkpoint("]" + doubling + pickledTensor() + "\x86"), "1"), "uint8 (2,) 20 40");
        const std::string longKey = "}" + pickled(std::string(200, 'k')) + "q\1";
        VERIFY_HAS(said(checkpoint(longKey + repeated("}h\1", 30) + pickledTensor() + repeated("s", 31))),
                   "bytes in a name");
        VERIFY_HAS(said(checkpoint("]" + repeated("\x85", 100'000))), "levels of nesting");
    }

    void tiedMembersShareAStorageAndKnowTheirBytes() {
        const Folder folder;
        const std::string content = checkpoint(pickledTensor({{4}, {1}}) + pickledTensor() + "\x86");
        const auto load = [path = folder.write("m.pt", content)](const char* member) {
            return fmt::format("load(\"{}\", \"{}\")", path.string(), member);
        };
        Sheet sheet{"a = " + load("0"), "b = " + load("1"), "a[0] = 1", "c = " + load("0")};
        QCOMPARE(sheet.tensor("a").storageId(), sheet.tensor("b").storageId());
        QCOMPARE(sheet.outcome(), "uint8 (4,) 10 20 30 40");
        for (const char* name : {"b", "c"}) QCOMPARE(content.at(*filePlaceOf(sheet.tensor(name), 3)->byte), 40);

        // Without the write, the last line is tied too.
        sheet.worksheet().lines[2].text = "";
        sheet.evaluate();
        QCOMPARE(sheet.tensor("c").storageId(), sheet.tensor("a").storageId());
    }

    void theExtensionBinClaimsNoFile() {
        const Folder folder;
        QVERIFY(io::mayBeRaw(folder.write("act.bin", "\1\2\3\4")));
        QVERIFY(!io::mayBeRaw(folder.write("model.bin", checkpoint(pickledTensor()))));
        VERIFY_HAS(loadedText(folder.write("m.ckpt", "version https://git-lfs.github.com/spec/v1\n")),
                   "Git LFS pointer");
    }

    void q8kIsAScaleTimesItsBytes() {
        const std::string block = bytesOf<float>({0.5}) + "\3\xfe" + std::string(286, '\0');
        VERIFY_HAS(said(gguf(15, 256, block)), "float32 (256,) 1.5 -1.0 0.0 ");
        VERIFY_HAS(said(gguf(15, 256, block.substr(1))), "cut short");
        VERIFY_HAS(said(gguf(15, 128, block)), "no whole number of Q8_K blocks");

        RunControl control;
        control.cancel();
        const Folder folder;
        const io::TensorFilePtr file = *io::TensorFile::open(folder.write("m.gguf", gguf(15, 256, block)));
        QCOMPARE(file->load(0, 1, control).error().kind, FailureKind::Cancelled);
    }

    void aGgufHeaderIsCheckedBeforeItIsBelieved() {
        const auto withEntry = [](const std::string& key, const std::string& value) {
            return said(gguf(24, 1, "\7", ggufString(key) + value));
        };
        const std::string array = bytesOf<int>({9});
        const std::string ofOneArray = array + bytesOf<Index>({1});
        QCOMPARE(withEntry("k", array + ofOneArray + bytesOf<int>({0}) + ggufString("ab")), "int8 (1,) 7");
        VERIFY_HAS(withEntry("k", array + repeated(ofOneArray, 40)), "levels of nesting");
        VERIFY_HAS(withEntry("k", array + bytesOf<int>({8}) + bytesOf<Index>({-1})), "LimitExceeded");
        VERIFY_HAS(withEntry("k", array + bytesOf<int>({12}) + bytesOf<Index>({-1})), "cut short");
        VERIFY_HAS(withEntry("k", bytesOf<int>({13})), "unknown type 13");
        VERIFY_HAS(withEntry("general.alignment", bytesOf<int>({4, 0})), "no power of two");
        VERIFY_HAS(said("GGUF" + bytesOf<int>({1})), "version 1");
        VERIFY_HAS(said("GGUF" + bytesOf<int>({3}) + bytesOf<Index>({-1})), "LimitExceeded");
        VERIFY_HAS(said(gguf(99, 1, "")), "UnsupportedDtype");
        VERIFY_HAS(said(gguf(0, -1, "")), "InvalidShape");
        const std::string whole = gguf(24, 1, "\7");
        for (std::size_t length = 1; length < whole.size(); ++length)
            VERIFY_HAS(said(whole.substr(0, length)), "cut short");
    }

    void theFilesOfASplitModelAreItsPartsAndAreWatched() {
        const Folder folder;
        const std::string ofTwo = ggufString("split.count") + bytesOf<int>({2}) + bytesOf<std::uint16_t>({2});
        const auto first = folder.write("m-00001-of-00002.gguf", gguf(24, 1, "\1", ofTwo));
        const platform::FileStamp before = io::dataStampOf(first);
        VERIFY_HAS((*io::TensorFile::open(first))->damage()->message, "m-00002-of-00002.gguf: there is no such file");
        const auto renamed = folder.write("other.gguf", folder.read(first.filename()));
        VERIFY_HAS((*io::TensorFile::open(renamed))->damage()->message, "first of 2 files");
        QVERIFY(io::dataStampOf(first) == before);

        const auto second = folder.write("m-00002-of-00002.gguf", gguf(24, 1, "\2", {}, "v"));
        QVERIFY(io::dataStampOf(first) != before);
        QCOMPARE(*io::partsOf(first), (std::vector{first, second}));
        QCOMPARE(loadedText(first, "v"), "int8 (1,) 2");
    }
};

STRIDESCOPE_SUITE(ModelFilesTest);

}  // namespace stridescope::testing

#include "model_files_test.moc"
