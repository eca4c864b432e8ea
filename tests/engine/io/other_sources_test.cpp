#include "engine/core/natural_order.h"
#include "engine/core/text.h"
#include "engine/io/file_formats.h"
#include "engine/io/raw_file.h"
#include "tests/support/files.h"
#include "tests/support/sheet.h"
#include "tests/support/suite.h"

namespace stridescope::testing {

/// Shards, folders, bare values, and the formats that are only recognised.
class OtherSourcesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void shardsOpenThroughTheirIndexAndFailAlone() {
        const Folder folder;
        folder.write("1.safetensors", safetensorsFile(R"({"a":{"dtype":"U8","shape":[],"data_offsets":[0,1]}})", "\7"));
        folder.write("2.safetensors", "version https://git-lfs.github.com/spec/v1\n");
        const auto index = folder.write("model.safetensors.index.json", R"({"metadata": {"total_size": 1}, "weight_map":
            {"a": "1.safetensors", "b": "1.safetensors", "c": "2.safetensors", "d": "3.safetensors", "e": "../x"}})");
        QCOMPARE(loadedText(index, "a"), "uint8 () 7");
        QCOMPARE(loadedText(folder.path(), "a"), "uint8 () 7");
        VERIFY_HAS(loadedText(index, "b"), "does not hold \"b\"");
        VERIFY_HAS(loadedText(index, "c"), "git lfs pull");
        VERIFY_HAS(loadedText(index, "d"), "3.safetensors: there is no such file");
        VERIFY_HAS(loadedText(index, "e"), "outside its folder");
        VERIFY_HAS(loadedText(folder.write("config.json", "{\"a\": 1}")), "no weight_map");
    }

    void aFolderOpensThroughTheIndexOfAVariant() {
        const Folder folder;
        const auto addModel = [&](const std::string& index, const std::string& stem, const std::string& cell) {
            for (const std::string name : {"a", "b"}) {
                const std::string header = "{\"" + name + "\":{\"dtype\":\"U8\",\"shape\":[],\"data_offsets\":[0,1]}}";
                folder.write(stem + name + ".safetensors", safetensorsFile(header, cell));
            }
            folder.write(index, "{\"weight_map\": {\"a\": \"" + stem + "a.safetensors\", \"b\": \"" + stem +
                                    "b.safetensors\"}}");
        };
        addModel("model.safetensors.index.fp16.json", "fp16-", "\1");
        folder.write("pytorch_model.bin.index.json", "{}");
        QCOMPARE(loadedText(folder.path(), "b"), "uint8 () 1");
        folder.write("model.safetensors", "");
        VERIFY_HAS(loadedText(folder.path(), "b"), "more than one model");
        addModel("model.safetensors.index.json", "full-", "\2");
        QCOMPARE(loadedText(folder.path(), "b"), "uint8 () 2");
    }

    void everyFormatThatIsSavedIsRecognisedUnderAnyName() {
        const Folder folder;
        RunControl control;
        const std::vector<io::NamedTensor> tensors{{"x", *hold(Sheet{"x = arange(2)"}.tensor("x"), control)}};
        for (const io::FileFormat& format : io::fileFormats()) {
            const std::string name = "x" + std::string(format.extensions.front());
            QCOMPARE(io::saveTensors(folder / name, tensors, control).has_value(), format.write != nullptr);
            if (format.write != nullptr) QCOMPARE(io::formatOfContent(folder.read(name), "x.dat"), &format);
        }
        QCOMPARE(io::formatOfExtension("A.NPY"), io::formatOfExtension("a.npy"));
        QCOMPARE(io::savedExtensionsText(), ".npy, .npz or .safetensors");
        QCOMPARE(io::saveFilters().front(), "NumPy array (*.npy)");
        VERIFY_HAS(io::openPatterns(), "*.index*.json *.csv *.tsv");
    }

    void aConversionNeverNamesAFileThatExists() {
        const Folder folder;
        const auto model = folder.write("model.pt", zipFile({{"m/data.pkl", "x"}, {"m/constants.pkl", "x"}}));
        for (const char* name : {"model.converted.pt", "model.converted2.pt", "model.converted3.pt"}) {
            VERIFY_HAS(loadedText(model), quotedText((folder / name).string()));
            folder.write(name, "");
        }
        std::filesystem::create_symlink("nowhere", folder / "a.npy");
        VERIFY_HAS(loadedText(folder.write("a.npy.gz", "\x1f\x8b\x08")), "a.converted.npy");
    }

    void aFolderIsItsNpyFilesInNaturalOrder() {
        const Folder folder;
        VERIFY_HAS(loadedText(folder.path()), "holds no .npy files");
        folder.write("layer.10.npy", npyFile("|u1", "()", "\12"));
        folder.write("layer.2.npy", npyFile("|u1", "()", "\2"));
        folder.write("half.npy", "\x93NUM");
        folder.write("log.txt", "1");
        const io::TensorFilePtr file = *io::TensorFile::open(folder.path());
        std::vector<std::string> names;
        for (const io::Member& member : file->members()) names.push_back(member.name);
        QCOMPARE(names, (std::vector<std::string>{"half", "layer.2", "layer.10"}));
        QCOMPARE(loadedText(folder.path(), "layer.10"), "uint8 () 10");
        VERIFY_HAS(loadedText(folder.path(), "half"), "still being written");
    }

    void naturalOrderIsStrict() {
        const std::vector<std::string> rising{"",  "01",  "1",  "1a", "2", "10", "99999999999999999999999",
                                              "a", "a.2", "a2", "a10"};
        for (std::size_t i = 0; i < rising.size(); ++i) {
            for (std::size_t j = 0; j < rising.size(); ++j) QCOMPARE(isNaturallyBefore(rising[i], rising[j]), i < j);
        }
    }

    void bareValuesLoadAsTheyAreDescribed() {
        const Folder folder;
        const std::string path = quotedText(folder.write("x.bin", std::string("\11\0\1\0\2\0\3\0\4", 9)).string());
        const auto raw = [&](const std::string& arguments) {
            return Sheet{fmt::format("load_raw({}, {})", path, arguments)};
        };
        QCOMPARE(raw("int16, (2, -1), offset=1, byteorder='big'").outcome(), "int16 (2, 2) 1 2 3 4");
        QCOMPARE(raw("int16, 2").outcome(), "int16 (2,) 9 1");
        VERIFY_HAS(raw("int16, 2").last().operations.back().notes.at(0), "goes on for 5 bytes");
        VERIFY_HAS(raw("int16").last().failure->message, "do not divide");
        VERIFY_HAS(raw("int16, 5").last().failure->message, "takes 10 bytes");
        VERIFY_HAS(raw("uint8, 1, -1").last().failure->message, "offset -1 is outside");
        QCOMPARE(raw("uint8, (-1, -1)").outcome(), "InvalidShape");
        QCOMPARE(raw("uint8, byteorder='middle'").outcome(), "InvalidArgument");
        VERIFY_HAS(loadedText(folder / "x.bin"), "load_raw(");
    }

    void rawViewsShareTheStorageOfTheirFile() {
        const Folder folder;
        const std::string path = quotedText(folder.write("x.bin", "\1\2\3\4\5\6").string());
        const auto view = [&](const std::string& arguments) {
            return fmt::format("load_raw({}, {})", path, arguments);
        };
        QCOMPARE(Sheet{view("uint8, (2, 2), strides=(-1, 3), offset=1")}.outcome(), "uint8 (2, 2) 2 5 1 4");
        QCOMPARE(Sheet{view("int16, 2, 1, 'big', 1")}.outcome(), "int16 (2,) 515 1029");
        QCOMPARE(Sheet{view("uint8, 3, strides=3")}.outcome(), "FileError");
        QCOMPARE(Sheet{view("uint8, 1, 9, strides=1")}.outcome(), "FileError");
        QCOMPARE(Sheet{view("uint8, 1, -1, strides=1")}.outcome(), "InvalidArgument");
        QCOMPARE(Sheet{view("uint8, (1, 1), strides=1")}.outcome(), "InvalidArgument");

        Sheet sheet{"x = " + view("uint8, 6, strides=1"), "t = " + view("uint8, 2, strides=2"), "x[2] = 9",
                    "fresh = " + view("uint8, 3, strides=1"), "t + 0"};
        QCOMPARE(sheet.outcome(), "uint8 (2,) 1 9");
        QCOMPARE(cellsText(sheet.tensor("fresh")), "1 2 3");
        sheet.worksheet().lines[1].text = "t = " + view("int16, 1, 2, strides=1");
        QCOMPARE(sheet.evaluate(), std::vector({2, 5}));
        QCOMPARE(sheet.outcome(), "int16 (1,) 1033");
    }

    void suggestedShapesFitTheSize() {
        QCOMPARE(io::suggestedShapes(4096, "", 5)[0], (Shape{64, 64}));
        QCOMPARE(io::suggestedShapes(3 * 224 * 224, "", 5)[0], (Shape{224, 224, 3}));
        QCOMPARE(io::suggestedShapes(64 * 56 * 56, "conv2_1x64x56x56_f32.bin", 5)[0], (Shape{1, 64, 56, 56}));
        for (const Index count : {Index{0}, Index{1}, Index{97}, Index{360}, kLargestIndex}) {
            const std::vector<Shape> shapes = io::suggestedShapes(count, "", 6);
            QVERIFY(shapes.size() <= 6);
            QCOMPARE(shapes.back(), Shape{count});
            for (const Shape& shape : shapes) QCOMPARE(countOf(shape), count);
        }
    }

    void otherFormatsComeWithTheLineThatConvertsThem() {
        const Folder folder;
        const auto said = [&](const std::string& name, const std::string& content) {
            return loadedText(folder.write(name, content));
        };
        VERIFY_HAS(said("it\"s.pkl", "\x80\4K\1."), "it\\\"s.npz");
        VERIFY_HAS(said("s.pt", zipFile({{"s/data.pkl", "x"}, {"s/constants.pkl", "x"}})), "torch.jit.load(");
        VERIFY_HAS(said("m.xlsx", zipFile({{"xl/workbook.xml", "x"}})), "saved as CSV");
        VERIFY_HAS(said("photo.npz", std::string("II*\0", 4)), "photo.converted.npz");
        VERIFY_HAS(said("table.npy", "1,2\n"), "It holds text");
        QCOMPARE(said("named.safetensors", npyFile("|u1", "()", "\2")), "uint8 () 2");
    }
};

STRIDESCOPE_SUITE(OtherSourcesTest);

}  // namespace stridescope::testing

#include "other_sources_test.moc"
