#include "engine/core/text.h"
#include "engine/worksheet/library/library.h"

namespace stridescope::library {
namespace {

Result<std::size_t> chosenMember(Call& call, const io::TensorFile& file, const std::filesystem::path& path) {
    const std::vector<io::Member>& members = file.members();
    if (members.empty()) return fail(FailureKind::FileError, "{} holds no tensor.", path.string());
    if (call.isNone("member")) {
        if (members.size() == 1) return 0;
        return fail(FailureKind::InvalidArgument, "{} holds {}. Name one, as in load(path, {}).", path.string(),
                    countText(std::ssize(members), "tensor"), quotedText(members.front().name));
    }
    const std::string name = TRY(call.string("member"));
    if (const std::optional<std::size_t> found = file.find(name)) return *found;
    constexpr std::size_t kMostCandidates = 2000;
    std::vector<std::string> names;
    for (std::size_t k = 0; k < std::min(members.size(), kMostCandidates); ++k) names.push_back(members[k].name);
    return call.at("member", fail(FailureKind::FileError, "{} has no tensor {}.{}", path.string(), quotedText(name),
                                  suggestionText(name, names)));
}

Result<Value> runLoad(Call& call) {
    const std::filesystem::path path = TRY(call.path("path"));
    std::shared_ptr<const io::TensorFile>& file = call.context().openFiles[path];
    if (!file) file = TRY(io::TensorFile::open(path));
    const std::size_t member = TRY(chosenMember(call, *file, path));
    if (const std::string& assumption = file->members()[member].assumption; !assumption.empty()) call.note(assumption);
    return valueOf(file->load(member, call.workers(), call.context().control));
}

}  // namespace

std::vector<Function> fileFunctions() {
    return {
        {"load",
         {},
         FunctionGroup::Build,
         {{"path"}, {"member", "None"}},
         "A tensor from a file. Name the member if the file holds several.",
         runLoad},
    };
}

}  // namespace stridescope::library
