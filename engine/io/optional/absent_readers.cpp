// Stands in for each reader that a program is built without. The definitions are weak, so a real reader replaces its
// own.
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

Failed builtWithout(std::string_view library, std::string_view format, const std::filesystem::path& path) {
    return fail(FailureKind::FileError, "{}: {} files are not read here, since this program was built without {}.",
                path.string(), format, library);
}

}  // namespace

[[gnu::weak]] Result<TensorFilePtr> openOnnx(const std::filesystem::path& path, const BufferPtr&, RunControl&) {
    return builtWithout("protozero", "ONNX", path);
}

[[gnu::weak]] std::vector<std::filesystem::path> externalDataOfOnnx(const std::filesystem::path&, std::string_view) {
    return {};
}

[[gnu::weak]] Result<TensorFilePtr> openHdf5(const std::filesystem::path& path, const BufferPtr&, RunControl&) {
    return builtWithout("libhdf5", "HDF5", path);
}

[[gnu::weak]] Result<TensorFilePtr> openPng(const std::filesystem::path& path, const BufferPtr&, RunControl&) {
    return builtWithout("libpng", "PNG", path);
}

[[gnu::weak]] Result<TensorFilePtr> openJpeg(const std::filesystem::path& path, const BufferPtr&, RunControl&) {
    return builtWithout("libjpeg", "JPEG", path);
}

}  // namespace stridescope::io
