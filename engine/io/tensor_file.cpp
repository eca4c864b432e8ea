#include "engine/io/tensor_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "engine/core/out_of_memory.h"
#include "engine/io/file_formats.h"
#include "engine/io/file_tree.h"
#include "engine/io/readers.h"
#include "engine/platform/replace_file.h"

namespace stridescope::io {
namespace {

Result<TensorFilePtr> openPath(const std::filesystem::path& path, RunControl& control) {
    if (isFolder(path)) return openFolder(path, control);
    const BufferPtr content = TRY(contentOf(path));
    const FileFormat* format = formatOfContent(textOf(*content), path);
    Result<TensorFilePtr> file =
        format != nullptr ? format->open(path, content, control) : Failed(whyNotRead(textOf(*content), path));
    TRY(content->checkIntact());
    return file;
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
    if (keepsEmptyRows) arguments.push_back(fmt::format("keepempty={}", *keepsEmptyRows ? "True" : "False"));
    return fmt::format("{}", fmt::join(arguments, ", "));
}

std::string Member::typeText() const {
    return storedType.empty() ? std::string(nameOf(dtype)) : fmt::format("{} as {}", storedType, nameOf(dtype));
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

Result<std::vector<std::filesystem::path>> partsOf(const std::filesystem::path& path) {
    if (isFolder(path)) {
        std::vector<std::filesystem::path> parts = TRY(filesLoadedFrom(path));
        const bool areMembers = roleInFolder(parts.front().filename().string()) == FileFormat::InFolder::Member;
        return areMembers ? parts : partsOf(parts.front());
    }
    const BufferPtr content = TRY(contentOf(path));
    const FileFormat* format = formatOfContent(textOf(*content), path);
    std::vector<std::filesystem::path> parts;
    if (format != nullptr && format->otherParts != nullptr) parts = format->otherParts(path, textOf(*content));
    parts.insert(parts.begin(), path);
    return parts;
}

Status saveTensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors, RunControl& control) {
    const FileFormat* format = formatOfExtension(path);
    if (format == nullptr || format->write == nullptr) {
        return fail(FailureKind::FileError, "Cannot write {}: the name must end in {}.", path.string(),
                    savedExtensionsText());
    }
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
        const Status written = format->write(out, tensors, control);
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
