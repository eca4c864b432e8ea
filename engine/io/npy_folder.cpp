#include <algorithm>

#include "engine/core/natural_order.h"
#include "engine/io/file_limits.h"
#include "engine/io/formats.h"
#include "engine/platform/mapped_file.h"

namespace stridescope::io {
namespace {

/// A process may have only so many mappings, so each file is mapped anew when it is loaded.
class NpyFolder final : public TensorFile {
public:
    NpyFolder(std::filesystem::path path, const std::vector<std::string>& names) : TensorFile(std::move(path)) {
        for (const std::string& name : names) {
            const Result<TensorFilePtr> part = openPart(name);
            Member member = part ? (*part)->members()[0] : Member{.failure = part.error()};
            member.name = name;
            add(std::move(member));
        }
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        return TRY(openPart(members()[member].name))->load(0, reading, workers, control);
    }

private:
    Result<TensorFilePtr> openPart(const std::string& name) const {
        const std::filesystem::path part = path() / (name + ".npy");
        return openNpy(part, TRY(platform::mapFile(part)));
    }
};

}  // namespace

Result<TensorFilePtr> openFolder(const std::filesystem::path& path) {
    std::vector<std::string> names;
    std::vector<std::filesystem::path> indexes;
    std::vector<std::filesystem::path> models;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
        const std::string name = entry->path().filename().string();
        if (name.starts_with('.')) continue;
        if (name.ends_with(".npy")) names.push_back(entry->path().stem().string());
        if (name.ends_with(".safetensors.index.json") && entry->is_regular_file(error))
            indexes.push_back(entry->path());
        if (name.ends_with(".safetensors") && entry->is_regular_file(error)) models.push_back(entry->path());
        TRY(located(checkLimit("files", std::ssize(names), limits::kMembers), path));
    }
    if (error) return fail(FailureKind::FileError, "Cannot read the folder {}: {}.", path.string(), error.message());
    if (!names.empty()) {
        std::ranges::sort(names, isNaturallyBefore);
        return std::make_shared<NpyFolder>(path, names);
    }
    if (indexes.size() == 1) return TensorFile::open(indexes[0]);
    if (models.size() == 1) return TensorFile::open(models[0]);
    return fail(FailureKind::FileError, "The folder {} holds no .npy files{}.", path.string(),
                models.empty() ? "" : ", and more than one model. Open one of its files");
}

}  // namespace stridescope::io
