#include "engine/io/tensor_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "engine/core/out_of_memory.h"
#include "engine/core/text.h"
#include "engine/io/file_tree.h"
#include "engine/io/formats.h"
#include "engine/io/recognition.h"
#include "engine/platform/replace_file.h"

namespace stridescope::io {
namespace {

Result<TensorFilePtr> openContent(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    switch (formatOfContent(textOf(*content), path)) {
        case Format::Npy: return openNpy(path, content);
        case Format::Npz: return openNpz(path, content, control);
        case Format::Safetensors: return openSafetensors(path, content, control);
        case Format::ShardIndex: return openShardIndex(path, content, control);
        case Format::Text: return openText(path, content, control);
        default: return Failed(whyNotRead(textOf(*content), path));
    }
}

Result<TensorFilePtr> openPath(const std::filesystem::path& path, RunControl& control) {
    if (isFolder(path)) return openFolder(path, control);
    const BufferPtr content = TRY(contentOf(path));
    Result<TensorFilePtr> file = openContent(path, content, control);
    TRY(content->checkIntact());
    return file;
}

using FormatWriter = Status (*)(std::FILE*, const std::vector<NamedTensor>&, RunControl&);

Result<FormatWriter> writerFor(const std::filesystem::path& path) {
    const std::string extension = asciiLower(path.extension().string());
    if (extension == ".npy") return writeNpy;
    if (extension == ".npz") return writeNpz;
    if (extension == ".safetensors") return writeSafetensors;
    return fail(FailureKind::FileError, "Cannot write {}: the name must end in .npy, .npz or .safetensors.",
                path.string());
}

}  // namespace

Result<TensorFilePtr> TensorFile::open(const std::filesystem::path& path) {
    RunControl control;
    return open(path, control);
}

Result<TensorFilePtr> TensorFile::open(const std::filesystem::path& path, RunControl& control) {
    return catchingOutOfMemory([&] { return openPath(path, control); });
}

std::string Reading::text() const {
    std::vector<std::string> arguments;
    if (dtype) arguments.push_back(fmt::format("dtype={}", nameOf(*dtype)));
    if (decimal) arguments.push_back(fmt::format("decimal=\"{}\"", *decimal));
    if (skipRows) arguments.push_back(fmt::format("skiprows={}", *skipRows));
    if (skipColumns) arguments.push_back(fmt::format("skipcols={}", *skipColumns));
    return fmt::format("{}", fmt::join(arguments, ", "));
}

Result<Member> TensorFile::describe(std::size_t member, const Reading& reading, RunControl& /*control*/) const {
    const Member& found = members_[member];
    if (!reading.dtype || (found.failure && found.alternatives.empty())) return found;
    return Member{found.name, *reading.dtype, found.shape};
}

std::optional<std::size_t> TensorFile::find(const std::string& name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t TensorFile::add(Member member) {
    const auto [entry, isNew] = positions_.try_emplace(member.name, members_.size());
    if (isNew) members_.emplace_back();
    members_[entry->second] = std::move(member);
    return entry->second;
}

Status saveTensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors, RunControl& control) {
    const FormatWriter write = TRY(writerFor(path));
    if (tensors.empty()) return fail(FailureKind::InvalidArgument, "There is no tensor to write to {}.", path.string());
    std::unordered_set<std::string_view> names;
    Index cells = 0;
    for (const NamedTensor& named : tensors) {
        if (!names.insert(named.name).second) {
            return fail(FailureKind::InvalidArgument, "{} cannot hold two tensors called {}.", path.string(),
                        excerptOf(named.name));
        }
        cells += std::min(named.held.tensor.count(), kLargestIndex - cells);
    }
    control.beginWork(cells);
    return platform::replaceFile(path, [&](std::FILE* out) -> Status {
        const Status written = write(out, tensors, control);
        for (const NamedTensor& named : tensors) {
            if (Status intact = named.held.storage->checkIntact(); !intact) {
                // A mapped source that was cut short shows as an error of the stream, which would hide the cause.
                std::clearerr(out);
                return intact;
            }
        }
        return located(written, path);
    });
}

}  // namespace stridescope::io
