#include <algorithm>

#include "engine/core/natural_order.h"
#include "engine/io/file_tree.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// A folder of .npy files as one archive. A process has few mappings, so each file is mapped only when it is loaded.
class NpyFolder final : public TensorFile {
public:
    explicit NpyFolder(std::filesystem::path path) : TensorFile(std::move(path)) {}

    void addPart(const std::string& name, RunControl& control) {
        const Result<TensorFilePtr> part = openPart(name, control);
        Member member = part ? (*part)->members()[0] : Member{.failure = part.error()};
        member.name = name;
        add(std::move(member));
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        return TRY(openPart(members()[member].name, control))->load(0, reading, workers, control);
    }

private:
    Result<TensorFilePtr> openPart(const std::string& name, RunControl& control) const {
        const std::filesystem::path part = path() / (name + ".npy");
        return openNpy(part, TRY(contentOf(part)), control);
    }
};

/// Whether the name is like "model.safetensors.index.fp16.json", as opposed to that of a plain index.
bool isVariantIndex(const std::filesystem::path& index) {
    return index.stem().extension() != ".index";
}

/// Keeps only the files with this text in their names, if there are any. Returns whether there are.
bool narrowTo(std::vector<std::filesystem::path>& files, std::string_view text) {
    const auto lacks = [&](const std::filesystem::path& file) {
        return file.filename().string().find(text) == std::string::npos;
    };
    if (std::ranges::all_of(files, lacks)) return false;
    std::erase_if(files, lacks);
    return true;
}

}  // namespace

Result<std::vector<std::filesystem::path>> filesLoadedFrom(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> arrays;
    std::vector<std::filesystem::path> models;
    for (const std::string& name : TRY(tensorFilesIn(folder))) {
        const bool isArray = roleInFolder(name) == FileFormat::InFolder::Member;
        if (isArray || !isFolder(folder / name)) (isArray ? arrays : models).push_back(folder / name);
    }
    if (!arrays.empty()) return arrays;
    // A model is often published in several formats, and saved beside the state of its training.
    if (!narrowTo(models, ".safetensors")) narrowTo(models, "pytorch_model");
    const auto tail = std::ranges::stable_partition(models, [](const std::filesystem::path& file) {
        return roleInFolder(file.filename().string()) != FileFormat::InFolder::Index;
    });
    std::vector<std::filesystem::path> indexes(tail.begin(), tail.end());
    models.erase(tail.begin(), tail.end());
    // A variant stands for the folder only if no other model lies beside it and its shards.
    std::erase_if(indexes, [&, hasRivals = indexes.size() > 1](const std::filesystem::path& index) {
        return isVariantIndex(index) &&
               (hasRivals || partsOf(index).value_or(std::vector{index}).size() <= models.size());
    });
    if (indexes.size() == 1) return indexes;
    if (models.size() == 1 || (!models.empty() && partsOf(models.front()) == models))
        return std::vector{models.front()};
    return fail(FailureKind::FileError, "The folder {} holds no .npy files{}.", folder.string(),
                models.empty() ? "" : ", and more than one model. Open one of its files");
}

Result<TensorFilePtr> openFolder(const std::filesystem::path& path, RunControl& control) {
    const std::vector<std::filesystem::path> files = TRY(filesLoadedFrom(path));
    if (roleInFolder(files.front().filename().string()) != FileFormat::InFolder::Member)
        return TensorFile::open(files.front(), control);
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const std::filesystem::path& file : files) names.push_back(file.stem().string());
    std::ranges::sort(names, isNaturallyBefore);
    auto folder = std::make_shared<NpyFolder>(path);
    for (const std::string& name : names) {
        TRY(control.check());
        folder->addPart(name, control);
    }
    return folder;
}

}  // namespace stridescope::io
