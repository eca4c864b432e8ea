#include "engine/io/foreign_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "engine/core/text.h"

namespace stridescope::io {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
    std::string_view what;
    /// Python, in which {source} stands for the file and {npz}, {pt} and the like for what it becomes. It keeps dtypes,
    /// shapes and values, and prints what it leaves out. Empty for a format that no short line converts in that way.
    std::string_view conversion;
};

// tests/reference/test_conversions.py runs each of these lines.
constexpr ForeignFormat kTorchScript{"a TorchScript model, which holds code and is safe only if you trust its author",
                                     R"(import torch; torch.save(torch.jit.load({source}, "cpu").state_dict(), {pt}))"};
constexpr ForeignFormat kPickle{
    "a pickle, which can run any code and is safe only if you trust its author",
    R"(import pickle, numpy as np; d = pickle.load(open({source}, "rb")); )"
    R"(leaves = lambda x, p="": {{n: t for k, v in (x.items() if isinstance(x, dict) else enumerate(x)) )"
    R"(for n, t in leaves(v, f"{{p}}{{k}}.").items()}} if isinstance(x, (dict, list, tuple)) )"
    R"(else {{p[:-1] or "tensor": x}}; d = leaves(d); )"
    R"(kept = {{k: v for k, v in d.items() if type(v).__name__ in ("ndarray", "Tensor") or isinstance(v, np.generic)}}; )"
    R"(np.savez({npz}, **kept); print("Left out:", [k for k in d if k not in kept]))"};
// SciPy gives the type that the numbers are stored in, which may be narrower than their class.
constexpr ForeignFormat kMatlab{
    "a MATLAB file of a version before 7.3, the one that save -v7.3 writes and that is read",
    R"(import scipy.io, numpy as np; d = scipy.io.loadmat({source}); names = scipy.io.whosmat({source}); )"
    R"(kept = {{k: d[k].astype(np.result_type(c, "c8") if d[k].dtype.kind == "c" else c.replace("logical", "bool")) )"
    R"(for k, _, c in names if type(d[k]) is np.ndarray and d[k].dtype.kind in "biufc"}}; )"
    R"(np.savez({npz}, **kept); print("Left out:", [k for k, _, _ in names if k not in kept]))"};
constexpr ForeignFormat kKeras{
    "a Keras archive, which holds its weights as an HDF5 file",
    R"(import shutil, zipfile; shutil.copyfileobj(zipfile.ZipFile({source}).open("model.weights.h5"), open({h5}, "wb")))"};
constexpr ForeignFormat kTiff{"a TIFF picture",
                              R"(import tifffile, numpy as np; np.savez({npz}, **{{f"series{{k}}": each.asarray() )"
                              R"(for k, each in enumerate(tifffile.TiffFile({source}).series)}}))"};
constexpr ForeignFormat kGzip{"compressed with gzip",
                              R"(import gzip, shutil; shutil.copyfileobj(gzip.open({source}), open({plain}, "wb")))"};
constexpr ForeignFormat kParquet{"a Parquet table, which is not read. Save its columns with numpy.savez, or as CSV"};
constexpr ForeignFormat kArrow{"an Arrow table, which is not read. Save its columns with numpy.savez, or as CSV"};
constexpr ForeignFormat kWorkbook{"a spreadsheet. Its cells can be copied and pasted, or saved as CSV"};
constexpr ForeignFormat kNetCdf{"a NetCDF file of the classic format, which is not read. Save it as NetCDF-4"};
constexpr ForeignFormat kHdf4{"an HDF4 file, which is not read. Save it as HDF5"};
constexpr ForeignFormat kTfLite{"a TensorFlow Lite model, which is not read. Save its tensors with numpy.savez"};
constexpr ForeignFormat kGif{"a GIF picture, which is not read. Save it as PNG"};
constexpr ForeignFormat kWebP{"a WebP picture, which is not read. Save it as PNG"};

struct Signature {
    std::string_view magic;
    const ForeignFormat* format;
    std::size_t offset = 0;
};

constexpr std::array<Signature, 17> kSignatures{{
    {"MATLAB 5.0 MAT", &kMatlab},
    {"II*\0"sv, &kTiff},
    {"MM\0*"sv, &kTiff},
    {"II+\0\x08\0\0\0"sv, &kTiff},
    {"MM\0+\0\x08\0\0"sv, &kTiff},
    {"PAR1\x15", &kParquet},
    {"ARROW1", &kArrow},
    {"\xd0\xcf\x11\xe0\xa1\xb1", &kWorkbook},
    {"\x1f\x8b\x08", &kGzip},
    {"CDF\1", &kNetCdf},
    {"CDF\2", &kNetCdf},
    {"CDF\5", &kNetCdf},
    {"\x0e\x03\x13\x01", &kHdf4},
    {"TFL3", &kTfLite, 4},
    {"GIF87a", &kGif},
    {"GIF89a", &kGif},
    {"WEBPVP8", &kWebP, 8},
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
    if (format.conversion.empty()) return fmt::format("It is {}.", format.what);
    const auto renamed = [&](std::string_view extension) {
        return quotedText(unusedPathFor(path, extension).string());
    };
    const std::string line = fmt::format(fmt::runtime(format.conversion), fmt::arg("source", quotedText(path.string())),
                                         fmt::arg("npz", renamed(".npz")), fmt::arg("pt", renamed(".pt")),
                                         fmt::arg("h5", renamed(".h5")), fmt::arg("plain", renamed("")));
    return fmt::format("It is {}. This line of Python converts it: {}", format.what, line);
}

/// The protocols 2 to 5 begin with their number, and every pickle ends in a full stop.
bool isPickle(std::string_view content) {
    return content.size() > 3 && content[0] == '\x80' && content[1] >= 2 && content[1] <= 5 && content.ends_with('.');
}

}  // namespace

std::optional<std::string> adviceForForeignFile(std::string_view content, const std::filesystem::path& path) {
    if (content.starts_with(kLfsPointerMark)) {
        return "It is a Git LFS pointer, not the data. Fetch that with: git lfs pull";
    }
    if (content.starts_with("<!DOCTYPE html") || content.starts_with("<!doctype html") ||
        content.starts_with("<html")) {
        return "It is a web page, not the data. Download the raw file in its place.";
    }
    for (const Signature& signature : kSignatures) {
        if (content.substr(std::min(signature.offset, content.size())).starts_with(signature.magic))
            return adviceFor(*signature.format, path);
    }
    if (isPickle(content)) return adviceFor(kPickle, path);
    return std::nullopt;
}

std::optional<std::string> adviceForZipEntry(std::string_view entry, const std::filesystem::path& path) {
    if (entry.ends_with("/constants.pkl")) return adviceFor(kTorchScript, path);
    if (entry == "model.weights.h5") return adviceFor(kKeras, path);
    if (entry == "xl/workbook.xml" || entry == "content.xml") return adviceFor(kWorkbook, path);
    return std::nullopt;
}

}  // namespace stridescope::io
