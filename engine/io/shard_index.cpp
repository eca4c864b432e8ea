#include <set>

#include "engine/core/limits.h"
#include "engine/io/file_formats.h"
#include "engine/io/file_tree.h"
#include "engine/io/json_walk.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// A model in several files, and a JSON index whose `weight_map` gives the file of each tensor.
class ShardedFile final : public TensorFile {
public:
    explicit ShardedFile(std::filesystem::path path) : TensorFile(std::move(path)) {}

    Status readIndex(std::string_view json, RunControl& control) {
        TRY(checkLimit("bytes of index", std::ssize(json), limits::kJsonHeaderBytes));
        bool hasMap = false;
        TRY(walkJson(json, [&](const JsonValue& value) -> Status {
            TRY(control.check());
            if (value.keys.empty() || value.keys[0] != "weight_map") return {};
            hasMap = true;
            if (value.kind != (value.keys.size() == 1 ? JsonValue::Kind::Object : JsonValue::Kind::String)) {
                return fail(FailureKind::FileError,
                            "Its weight_map should map the names of tensors to those of files.");
            }
            if (value.keys.size() == 2) addFromShard(value.keys[1], std::string(value.text), control);
            return checkLimit("tensors", std::ssize(members()), limits::kMembers);
        }));
        if (!hasMap) return fail(FailureKind::FileError, "It is JSON, but no index of shards: it has no weight_map.");
        return {};
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Place& place = places_[member];
        if (!place.shard) return Failed(*members()[member].failure);
        return place.shard->load(place.member, reading, workers, control);
    }

    Status loadInParts(std::size_t member, int workers, RunControl& control, const PartUser& use) const override {
        const Place& place = places_[member];
        if (!place.shard) return Failed(*members()[member].failure);
        return place.shard->loadInParts(place.member, workers, control, use);
    }

private:
    struct Place {
        TensorFilePtr shard;
        std::size_t member = 0;
    };

    void addFromShard(const std::string& name, const std::string& shardName, RunControl& control) {
        const Result<Place> place = placeOf(name, shardName, control);
        const std::size_t position =
            add(place ? place->shard->members()[place->member] : Member{.name = name, .failure = place.error()});
        places_.resize(members().size());
        places_[position] = place.value_or(Place());
    }

    Result<Place> placeOf(const std::string& name, const std::string& shardName, RunControl& control) {
        // However an index writes a shard's path, its header is read and kept once.
        const std::filesystem::path shardPath = TRY(located(pathBeside(path(), shardName), path(), name));
        auto known = shards_.find(shardPath.string());
        if (known == shards_.end()) known = shards_.emplace(shardPath.string(), openShard(shardPath, control)).first;
        const TensorFilePtr shard = TRY(known->second);
        if (shard->damage()) noteDamage(*shard->damage());
        if (const std::optional<std::size_t> member = shard->find(name)) return Place{shard, *member};
        return fail(FailureKind::FileError, "{} does not hold {}, although {} says so.", shard->path().string(),
                    excerptOf(name), path().filename().string());
    }

    static Result<TensorFilePtr> openShard(const std::filesystem::path& shard, RunControl& control) {
        const BufferPtr content = TRY(contentOf(shard));
        const FileFormat* format = formatOfContent(textOf(*content), shard);
        if (format == nullptr) return Failed(whyNotRead(textOf(*content), shard));
        if (format->inFolder != FileFormat::InFolder::Model)
            return fail(FailureKind::FileError, "{} cannot be a shard: its format is \"{}\".", shard.string(),
                        format->name);
        return format->open(shard, content, control);
    }

    std::unordered_map<std::string, Result<TensorFilePtr>> shards_;
    std::vector<Place> places_;
};

}  // namespace

std::vector<std::filesystem::path> shardsNamedBy(const std::filesystem::path& index, std::string_view json) {
    std::set<std::string> names;
    // An index that is damaged has the shards that it names before the damage.
    std::ignore = walkJson(json, [&](const JsonValue& value) {
        if (value.keys.size() == 2 && value.keys[0] == "weight_map" && value.kind == JsonValue::Kind::String)
            names.emplace(value.text);
        return Status();
    });
    std::vector<std::filesystem::path> shards;
    for (const std::string& name : names) {
        if (Result<std::filesystem::path> shard = pathBeside(index, name)) shards.push_back(*std::move(shard));
    }
    return shards;
}

Result<TensorFilePtr> openShardIndex(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<ShardedFile>(path);
    TRY(located(file->readIndex(textOf(*content), control), path));
    TRY(control.check());
    return file;
}

}  // namespace stridescope::io
