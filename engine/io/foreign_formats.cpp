#include "engine/io/foreign_formats.h"

#include <fmt/format.h>

#include <array>

#include "engine/core/text.h"

namespace stridescope::io {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    std::string_view what;
    /// Python, in which {source} stands for the file and {npz}, {csv} and the like for what it becomes.
    std::string_view conversion;
};

// {leaves} stands for this: `leaves(x)` gives what nested dicts and lists hold, under names joined with dots.
constexpr std::string_view kLeavesInPython =
    "leaves = lambda x, p=\"\": {n: t for k, v in (x.items() if isinstance(x, dict) else enumerate(x)) "
    "for n, t in leaves(v, f\"{p}{k}.\").items()} if isinstance(x, (dict, list, tuple)) else {p[:-1] or \"tensor\": x}";

constexpr ForeignFormat kTorchScript{
    "a TorchScript model, which holds code and is safe only if you trust its author",
    "import torch, safetensors.torch as st; d = torch.jit.load({source}, \"cpu\").state_dict(); "
    "st.save_file({{k: v.contiguous().clone() for k, v in d.items()}}, {safetensors})"};
constexpr ForeignFormat kPickle{
    "a pickle, which can run any code and is safe only if you trust its author",
    "import pickle, numpy as np; d = pickle.load(open({source}, \"rb\")); {leaves}; "
    "np.savez({npz}, **({{k: v for k, v in leaves(d).items() if hasattr(v, \"shape\")}} or dict(tensor=d)))"};
constexpr ForeignFormat kHdf5{
    "an HDF5 file",
    "import h5py, numpy as np; d = {{}}; h5py.File({source}).visititems(lambda k, v: d.update({{k: v[()]}}) "
    "if isinstance(v, h5py.Dataset) and v.dtype.kind in \"biufc\" else None); np.savez({npz}, **d)"};
constexpr ForeignFormat kMatlab{
    "a MATLAB file",
    "import scipy.io, numpy as np; {leaves}; d = leaves(scipy.io.loadmat({source}, simplify_cells=True)); "
    "np.savez({npz}, **{{k: v for k, v in d.items() if np.asarray(v).dtype.kind in \"biufc\"}})"};
constexpr ForeignFormat kOnnx{"an ONNX model",
                              "import onnx, numpy as np; np.savez({npz}, **{{t.name: onnx.numpy_helper.to_array(t) "
                              "for t in onnx.load({source}).graph.initializer}})"};
constexpr ForeignFormat kKeras{
    "a Keras model",
    "import keras, numpy as np; "
    "np.savez({npz}, **{{w.path: w.numpy() for w in keras.saving.load_model({source}).weights}})"};
constexpr ForeignFormat kPicture{"a picture",
                                 "import PIL.Image, numpy as np; p = PIL.Image.open({source}); "
                                 "np.save({npy}, np.asarray(p.convert() if p.mode == \"P\" else p))"};
constexpr ForeignFormat kParquet{
    "a Parquet table",
    "import pandas, numpy as np; np.save({npy}, pandas.read_parquet({source}).select_dtypes(\"number\").to_numpy())"};
constexpr ForeignFormat kArrow{
    "an Arrow table",
    "import pandas, numpy as np; np.save({npy}, pandas.read_feather({source}).select_dtypes(\"number\").to_numpy())"};
constexpr ForeignFormat kWorkbook{
    "a spreadsheet. Its cells can be copied and pasted, or saved as CSV",
    "import pandas; pandas.read_excel({source}, header=None, dtype=object).to_csv({csv}, header=False, index=False)"};
constexpr ForeignFormat kGzip{"compressed with gzip",
                              "import gzip, shutil; shutil.copyfileobj(gzip.open({source}), open({plain}, \"wb\"))"};

struct Signature {
    std::string_view magic;
    const ForeignFormat* format;
};

constexpr std::array<Signature, 12> kSignatures{{
    {"\x89HDF\r\n\x1a\n", &kHdf5},
    {"MATLAB 7.3 MAT", &kHdf5},
    {"MATLAB 5.0 MAT", &kMatlab},
    {"\x89PNG\r\n", &kPicture},
    {"\xff\xd8\xff\xe0", &kPicture},
    {"\xff\xd8\xff\xe1", &kPicture},
    {"II*\0"sv, &kPicture},
    {"MM\0*"sv, &kPicture},
    {"PAR1\x15", &kParquet},
    {"ARROW1", &kArrow},
    {"\xd0\xcf\x11\xe0\xa1\xb1", &kWorkbook},
    {"\x1f\x8b\x08", &kGzip},
}};

/// Chooses where a conversion of `source` goes: "a.npy", or else "a.converted.npy", "a.converted2.npy" and so on. It
/// never names a file that exists, since that may be the very one under test.
std::filesystem::path unusedPathFor(const std::filesystem::path& source, std::string_view extension) {
    const std::filesystem::path plain = std::filesystem::path(source).replace_extension(extension);
    std::filesystem::path target = plain;
    std::error_code ignored;
    for (int attempt = 1; target == source || exists(symlink_status(target, ignored)); ++attempt) {
        target.replace_filename(fmt::format("{}.converted{}{}", plain.stem().string(),
                                            attempt == 1 ? "" : std::to_string(attempt), plain.extension().string()));
    }
    return target;
}

std::string adviceFor(const ForeignFormat& format, const std::filesystem::path& path) {
    const auto renamed = [&](std::string_view extension) {
        return quotedText(unusedPathFor(path, extension).string());
    };
    const std::string line =
        fmt::format(fmt::runtime(format.conversion), fmt::arg("source", quotedText(path.string())),
                    fmt::arg("npy", renamed(".npy")), fmt::arg("npz", renamed(".npz")),
                    fmt::arg("csv", renamed(".csv")), fmt::arg("leaves", kLeavesInPython),
                    fmt::arg("safetensors", renamed(".safetensors")), fmt::arg("plain", renamed("")));
    return fmt::format("It is {}. This line of Python converts it: {}", format.what, line);
}

/// The protocols 2 to 5 begin with their number, and every pickle ends in a full stop.
bool isPickle(std::string_view content) {
    return content.size() > 3 && content[0] == '\x80' && content[1] >= 2 && content[1] <= 5 && content.ends_with('.');
}

}  // namespace

std::optional<std::string> adviceForForeignFile(std::string_view content, const std::filesystem::path& path) {
    if (content.starts_with("version https://git-lfs")) {
        return "It is a Git LFS pointer, not the data. Fetch that with: git lfs pull";
    }
    if (content.starts_with("<!DOCTYPE html") || content.starts_with("<!doctype html") ||
        content.starts_with("<html")) {
        return "It is a web page, not the data. Download the raw file in its place.";
    }
    for (const Signature& signature : kSignatures) {
        if (content.starts_with(signature.magic)) return adviceFor(*signature.format, path);
    }
    if (isPickle(content)) return adviceFor(kPickle, path);
    // A protocol buffer has no magic.
    if (path.extension() == ".onnx") return adviceFor(kOnnx, path);
    return std::nullopt;
}

std::optional<std::string> adviceForZipEntry(std::string_view entry, const std::filesystem::path& path) {
    if (entry.ends_with("/constants.pkl")) return adviceFor(kTorchScript, path);
    if (entry == "model.weights.h5") return adviceFor(kKeras, path);
    if (entry == "xl/workbook.xml" || entry == "content.xml") return adviceFor(kWorkbook, path);
    return std::nullopt;
}

}  // namespace stridescope::io
