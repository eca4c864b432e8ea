#include "engine/session/output_guard.h"

#include <unordered_set>
#include <utility>

#include "engine/io/readers.h"
#include "engine/ops/given.h"
#include "engine/ops/node.h"
#include "engine/platform/replace_file.h"
#include "engine/session/relocation.h"

namespace stridescope {
namespace {

namespace fs = std::filesystem;

Failed refusalOf(const fs::path& output, std::string_view reason) {
    return fail(FailureKind::FileError, "Cannot write {}: {}. Choose another name.", output.string(), reason);
}

Failed refusalOverInput(const fs::path& output, const fs::path& input) {
    return refusalOf(output, fmt::format("it would replace the input {}", input.string()));
}

/// Finds values of `file` among those that the tensors were computed from. Returns null if there are none.
const FileOrigin* originIn(const fs::path& file, const std::map<std::string, Tensor>& tensors) {
    std::vector<const Node*> pending;
    std::unordered_set<const Node*> seen;
    const auto visit = [&](const Tensor& tensor) {
        if (seen.insert(tensor.node.get()).second) pending.push_back(tensor.node.get());
    };
    for (const auto& [name, tensor] : tensors) visit(tensor);
    while (!pending.empty()) {
        const Node& node = *pending.back();
        pending.pop_back();
        const auto* given = node.as<recipe::Given>();
        if (given != nullptr && given->file && platform::isSameFile(given->file->path, file)) return &*given->file;
        for (const Tensor& operand : node.operands()) visit(operand);
        if (node.previous()) visit(Tensor::over(node.previous()));
    }
    return nullptr;
}

}  // namespace

void OutputGuard::protectLoadedBy(const Worksheet& worksheet, const Evaluation& evaluation) {
    for (const LineResultPtr& line : evaluation.lines()) unlisted_.insert(line->files.begin(), line->files.end());
    const PathChange protect = [&](const std::string& written) {
        protectData(worksheet.folder / written);
        return written;
    };
    for (const Line& line : worksheet.lines) withPaths(line.text, protect);
}

void OutputGuard::protectComparedIn(const Session& session) {
    for (const fs::path& file : filesComparedIn(session)) protectData(file);
}

Status OutputGuard::claim(const fs::path& output) {
    TRY(checkIsNotSheet(output));
    if (const std::optional<Input> input = dataAt(output)) return refusalOverInput(output, input->file);
    return addOutput(output);
}

Status OutputGuard::claimSession(const fs::path& output) {
    const bool replacesItself = platform::isSameFile(output, sheet_) &&
                                (isPack(sheet_) ? output.extension() == kPackExtension : isPlainSession(sheet_));
    return replacesItself ? addOutput(output) : claim(output);
}

Status OutputGuard::claimTensors(const fs::path& output, const std::map<std::string, Tensor>& tensors) {
    TRY(checkIsNotSheet(output));
    const std::optional<Input> input = dataAt(output);
    if (!input) return addOutput(output);
    const FileOrigin* origin = originIn(input->file, tensors);
    if (origin == nullptr || input->file.extension() != output.extension())
        return refusalOverInput(output, input->file);

    const io::TensorFilePtr old = TRY(io::TensorFile::open(input->file));
    // A file's only tensor may come back under another name, except in a shard, where the index looks it up by name.
    const bool isShard = input->file != input->loaded && !origin->member.empty();
    if (old->members().size() == 1 && !isShard) return addOutput(output);
    for (const io::Member& member : old->members()) {
        if (!tensors.contains(member.name))
            return refusalOf(
                output, fmt::format("it is an input, and its member {} would be lost", io::excerptOf(member.name)));
    }
    return addOutput(output);
}

std::optional<OutputGuard::Input> OutputGuard::dataAt(const fs::path& output) {
    const std::optional<platform::FileIdentity> replaced = platform::identityOf(output);
    if (!replaced) return std::nullopt;
    for (const fs::path& loaded : std::exchange(unlisted_, {})) {
        const fs::path pack = platform::fileOnTheWayTo(loaded);
        const std::vector<fs::path> files =
            pack.empty() ? io::partsOf(loaded).value_or(std::vector{loaded}) : std::vector{pack};
        for (const fs::path& file : files) {
            if (const auto identity = platform::identityOf(file)) inputs_.emplace(*identity, Input{file, loaded});
        }
    }
    const auto input = inputs_.find(*replaced);
    return input == inputs_.end() ? std::nullopt : std::optional(input->second);
}

Status OutputGuard::checkIsNotSheet(const fs::path& output) const {
    if (platform::isSameFile(output, sheet_)) return refusalOverInput(output, sheet_);
    return {};
}

Status OutputGuard::addOutput(const fs::path& output) {
    const std::optional<platform::FileIdentity> identity = platform::identityOf(output);
    const bool isNew =
        (identity ? outputs_.emplace(*identity) : outputs_.emplace(platform::destinationOf(output))).second;
    if (!isNew) return refusalOf(output, "another output goes to the same file");
    return {};
}

}  // namespace stridescope
