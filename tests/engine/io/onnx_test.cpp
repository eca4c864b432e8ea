#include "engine/io/file_tree.h"
#include "engine/pictures/cell_facts.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// ONNX files that the onnx library would not write. The reference suite has those that it does.
class OnnxTest : public QObject {
    Q_OBJECT

    static std::string varint(std::uint64_t value) {
        const std::string low(1, static_cast<char>(value | (value > 127 ? 128 : 0)));
        return value > 127 ? low + varint(value >> 7) : low;
    }
    static std::string number(int tag, Index value) { return varint(tag << 3) + varint(value); }
    static std::string field(int tag, const std::string& bytes) {
        return varint(tag << 3 | 2) + varint(bytes.size()) + bytes;
    }

    /// The start of a TensorProto with one axis. The type 1 is float32, 3 is int8 and 22 is int4.
    static std::string header(Index count, int type, const std::string& name = "w") {
        return number(1, count) + number(2, type) + field(8, name);
    }
    static std::string twoFloats(const std::string& name = "w") {
        return header(2, 1, name) + field(9, bytesOf<float>({10, 20}));
    }
    static std::string model(const std::string& graph) { return number(1, 9) + field(7, graph) + field(8, ""); }
    static std::string nodeWith(const std::string& graph) { return field(1, field(5, field(6, graph))); }

    static std::string said(const std::string& content, const std::string& member = {}) {
        const Folder folder;
        return loadedText(folder.write("m.onnx", content), member);
    }

    static FilePlace placeOfSecondCell(const std::filesystem::path& path) {
        RunControl control;
        return *filePlaceOf(*(*io::TensorFile::open(path))->load(0, 1, control), 1);
    }

private Q_SLOTS:
    void aListMayComeInPiecesPackedOrNot() {
        const std::string single = varint(4 << 3 | 5) + bytesOf<float>({30});
        QCOMPARE(said(header(3, 1) + field(4, bytesOf<float>({10, 20})) + single), "float32 (3,) 10.0 20.0 30.0");
        QCOMPARE(said(header(3, 3) + number(5, -1) + field(5, varint(2) + varint(3))), "int8 (3,) -1 2 3");
        QCOMPARE(said(field(1, varint(1) + varint(1)) + number(2, 3) + number(5, 7)), "int8 (1, 1) 7");
    }

    void valuesMustFitTheShape() {
        VERIFY_HAS(said(header(2, 3) + field(5, varint(300))), "fewer values");
        VERIFY_HAS(said(header(1, 3) + field(5, "ab")), "more values");
        VERIFY_HAS(said(header(3, 22) + field(9, "a")), "fewer values");
        VERIFY_HAS(said(header(1, 1) + field(4, "abcd") + field(4, "abcd")), "more values");
        VERIFY_HAS(said(header(Index{1} << 50, 3) + number(5, 1)), "fewer values");
        VERIFY_HAS(said(header(-1, 1)), "InvalidShape");
        VERIFY_HAS(said(header(1, 99)), "UnsupportedDtype");
        VERIFY_HAS(said(field(1, std::string(1000, '\1')) + number(2, 1)), "RankExceeded");
    }

    void damageInOneMessageSparesTheOthers() {
        const Folder folder;
        const auto path =
            folder.write("m.onnx", model(field(1, "\7") + field(5, field(8, "bad") + "\7") + field(5, twoFloats())));
        VERIFY_HAS((*io::TensorFile::open(path))->damage()->message, "m.onnx: It is damaged");
        VERIFY_HAS(loadedText(path, "bad"), "It is damaged");
        QCOMPARE(loadedText(path, "w"), "float32 (2,) 10.0 20.0");
        VERIFY_HAS(said(number(1, 1) + field(2, "a graph of another kind")), "TensorFlow");
    }

    void subgraphsNestUpToTheLimit() {
        std::string graph = field(5, twoFloats());
        for (int depth = 0; depth < 32; ++depth) graph = nodeWith(graph);
        QCOMPARE(said(model(graph)), "float32 (2,) 10.0 20.0");
        VERIFY_HAS(said(model(nodeWith(graph))), "LimitExceeded");
    }

    void aCellKnowsItsFileAndByteAndTheStampCoversThatFile() {
        const Folder folder;
        const std::string content = model(field(5, twoFloats("unaligned")));
        QCOMPARE(*placeOfSecondCell(folder.write("inside.onnx", content)).byte,
                 static_cast<Index>(content.find(bytesOf<float>({20}))));

        const auto entry = [](const std::string& key, const std::string& value) {
            return field(13, field(1, key) + field(2, value));
        };
        const auto path = folder.write(
            "m.onnx", model(field(5, header(2, 1) + entry("location", "data") + entry("offset", "3") + number(14, 1))));
        const platform::FileStamp withoutData = io::dataStampOf(path);
        const auto data = folder.write("data", "abc" + bytesOf<float>({10, 20}));
        const platform::FileStamp withData = io::dataStampOf(path);
        QVERIFY(withData != withoutData);
        QCOMPARE(placeOfSecondCell(path).path, data.string());
        QCOMPARE(*placeOfSecondCell(path).byte, 7);
        folder.write("log", "unrelated");
        QVERIFY(io::dataStampOf(path) == withData);
        folder.write("data", "rewritten");
        QVERIFY(io::dataStampOf(path) != withData);
    }
};

STRIDESCOPE_SUITE(OnnxTest);

}  // namespace stridescope::testing

#include "onnx_test.moc"
