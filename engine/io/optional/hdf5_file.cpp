#include <algorithm>
#include <map>
#include <set>

#include "engine/core/limits.h"
#include "engine/core/natural_order.h"
#include "engine/core/out_of_memory.h"
#include "engine/io/optional/hdf5_matlab.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace hdf5 {
namespace {

struct Link {
    std::string name;
    H5L_type_t type = H5L_TYPE_HARD;
    /// Its place in the order of creation, or 0 if the group does not track that.
    std::int64_t age = 0;
};

/// Lists the links of a group in the order of their creation, or else in natural order. It stops after `most`.
Result<std::vector<Link>> linksOf(hid_t group, Index most) {
    struct Found {
        std::vector<Link> links;
        Index most = 0;
    } found{{}, most};
    // The type of `info` depends on the library's version.
    const auto collect = [](hid_t, const char* name, const auto* info, void* data) -> herr_t {
        Found& into = *static_cast<Found*>(data);
        if (runsOutOfMemory([&] { into.links.push_back({name, info->type, info->corder_valid ? info->corder : 0}); }))
            return -1;
        return std::ssize(into.links) >= into.most ? 1 : 0;
    };
    TRY(checked(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &found)));
    std::ranges::sort(found.links, [](const Link& a, const Link& b) {
        return a.age != b.age ? a.age < b.age : isNaturallyBefore(a.name, b.name);
    });
    return std::move(found.links);
}

/// The address of an object, which all links to it share.
Result<unsigned long> addressOf(hid_t object) {
    H5G_stat_t status{};
    TRY(checked(H5Gget_objinfo(object, ".", true, &status)));
    return status.objno[0];
}

class Hdf5File final : public TensorFile {
public:
    Hdf5File(std::filesystem::path path, BufferPtr content)
        : TensorFile(std::move(path)), content_(std::move(content)) {}
    ~Hdf5File() override {
        const Lock lock;
        file_ = Id();
    }

    Status readGroups(const RunControl& control) {
        const Lock lock;
        file_ = TRY(openImage(*content_));
        const Id root = TRY(openObject(*file_, "/"));
        Walk walk{control, textOf(*content_).starts_with(kMatlabHdf5Mark)};
        return readGroup(*root, "", 0, walk);
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const Dataset& dataset = datasets_[member];
        const DType dtype = TRY(dtypeToLoad(described, dataset.packing, reading, path()));
        TRY(content_->checkIntact());
        FileOrigin origin{path().string(), described.name, std::nullopt, reading.dtype ? "" : described.assumption};
        if (dataset.isMapped) origin.firstByte = dataset.packing.firstByte;
        const Result<BufferPtr> values =
            dataset.isMapped ? content_ : located(decoded(dataset, control), path(), described.name);
        TRY(content_->checkIntact());
        return packedTensor(TRY(values), dataset.packing, dtype, described.shape, workers, std::move(origin));
    }

private:
    struct Walk {
        const RunControl& control;
        bool isMatlab = false;
        Index links = 0;
        /// By address. A group is listed once, under the first of its paths, so links may form cycles.
        std::set<unsigned long> groups;
        std::map<unsigned long, std::string> datasets;
    };

    Status readGroup(hid_t group, const std::string& prefix, Index depth, Walk& walk) {
        if (!walk.groups.insert(TRY(addressOf(group))).second) return {};
        TRY(checkLimit("levels of groups", depth, limits::kNesting));
        const std::vector<Link> links = TRY(linksOf(group, limits::kMembers + 1 - walk.links));
        TRY(checkLimit("groups and datasets", walk.links += std::ssize(links), limits::kMembers));
        for (const Link& link : links) {
            TRY(walk.control.check());
            const std::string name = prefix + link.name;
            TRY(checkLimit("bytes in a name", std::ssize(name), limits::kPathBytes));
            const Status read = readLink(group, link, name, depth, walk);
            if (read) continue;
            const FailureKind kind = read.error().kind;
            if (kind == FailureKind::Cancelled || kind == FailureKind::LimitExceeded) return read;
            addDataset(name, {{.failure = read.error()}});
        }
        return {};
    }

    Status readLink(hid_t group, const Link& link, const std::string& name, Index depth, Walk& walk) {
        const bool isSoft = link.type == H5L_TYPE_SOFT;
        if (link.type != H5L_TYPE_HARD && !isSoft) return notRead("Links to other files");
        Result<Id> opened = openObject(group, link.name);
        // A soft link may well lead nowhere.
        if (!opened && isSoft) return {};
        const Id object = TRY(std::move(opened));
        const H5I_type_t kind = H5Iget_type(*object);
        if (kind == H5I_GROUP && !isSoft) {
            if (walk.isMatlab && isSparseMatrix(*object)) return notRead("Sparse matrices");
            return readGroup(*object, name + "/", depth + 1, walk);
        }
        if (kind != H5I_DATASET) return {};
        const auto describe = walk.isMatlab ? describeMatlabVariable : describeDataset;
        Dataset dataset = TRY(describe(*object, std::ssize(content_->bytes())));
        const auto [first, isNew] = walk.datasets.emplace(TRY(addressOf(*object)), name);
        if (!isNew) dataset.member.tie = {first->second, true};
        addDataset(name, std::move(dataset));
        return {};
    }

    void addDataset(const std::string& name, Dataset dataset) {
        Member& member = dataset.member;
        member.name = name;
        if (member.failure) member.failure = located(*member.failure, path(), name);
        const std::size_t position = add(member);
        datasets_.resize(members().size());
        datasets_[position] = std::move(dataset);
    }

    Result<BufferPtr> decoded(const Dataset& dataset, RunControl& control) const {
        std::shared_ptr<ResultBuffer> values = TRY(ResultBuffer::allocate(dataset.member.bytes()));
        TRY(readValues(*file_, dataset, {values->data(), values->bytes().size()}, control));
        return values;
    }

    BufferPtr content_;
    Id file_;
    std::vector<Dataset> datasets_;
};

}  // namespace
}  // namespace hdf5

Result<TensorFilePtr> openHdf5(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<hdf5::Hdf5File>(path, content);
    TRY(located(file->readGroups(control), path));
    return file;
}

}  // namespace stridescope::io
