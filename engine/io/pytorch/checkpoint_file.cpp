#include <fmt/format.h>

#include <map>
#include <mutex>
#include <tuple>

#include "engine/core/text.h"
#include "engine/io/packed_array.h"
#include "engine/io/pytorch/container.h"
#include "engine/io/pytorch/saved_tensor.h"
#include "engine/io/pytorch/tensor_search.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace pytorch {
namespace {

/// A storage of the file, and the members that are views of it.
struct SharedStorage {
    StoredBytes stored;
    /// The first of its members, in whose dtype it is loaded.
    std::size_t owner = 0;
    std::shared_ptr<std::vector<std::string>> names = std::make_shared<std::vector<std::string>>();
    /// Whether all its members are the same view.
    bool isOneView = true;
    /// If several members share it: the node that those which are loaded now have in common.
    mutable std::weak_ptr<const Node> node;
};

struct SavedView {
    std::shared_ptr<const SharedStorage> storage;
    Layout layout;
    Packing packing;
    /// Whether the sign of each real and of each imaginary part is to be flipped.
    std::array<bool, 2> flips{};

    bool isAsStored() const { return !flips[0] && !flips[1]; }
};

class CheckpointFile final : public TensorFile {
public:
    CheckpointFile(std::filesystem::path path, BufferPtr content)
        : TensorFile(std::move(path)), content_(std::move(content)) {}

    Status read(RunControl& control) {
        Listing listing;
        TRY(readContainer(path(), content_, listing.container, control));
        TRY(visitTensors(listing.container.root, control, [&](const std::string& name, const pickle::Object& found) {
            addTensor(name, found, listing);
            return Status();
        }));
        archive_ = std::move(listing.container.archive);
        // Damage that some member has reported needs no second message.
        const auto isDamaged = [](const Member& each) {
            return each.failure && each.failure->kind == FailureKind::FileError;
        };
        if (listing.container.damage && std::ranges::none_of(members(), isDamaged))
            noteDamage(located(*listing.container.damage, path()));
        return {};
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const SavedView& view = views_[member];
        const DType dtype = TRY(dtypeToLoad(described, view.packing, reading, path()));
        const SharedStorage& storage = *view.storage;
        const bool isShared =
            storage.names->size() > 1 && view.isAsStored() && !reading.dtype && dtype == members()[storage.owner].dtype;
        TRY(content_->checkIntact());
        const std::scoped_lock lock(mutex_);
        NodePtr node = isShared ? storage.node.lock() : nullptr;
        if (!node) node = TRY(located(nodeOf(member, dtype, isShared, workers, control), path(), described.name));
        if (isShared) storage.node = node;
        Tensor tensor = Tensor::over(std::move(node)).withLayout(view.layout);
        tensor.workers = workers;
        return tensor;
    }

private:
    /// What is needed only while the members are listed.
    struct Listing {
        Container container;
        std::unordered_map<std::string_view, std::shared_ptr<SharedStorage>> storages;
        /// The first member that is each view.
        std::map<std::tuple<const SharedStorage*, DType, Index, Shape, Strides>, std::size_t> firsts;
        /// How many tensors had each name that was taken.
        std::unordered_map<std::string, Index> repeats;
        /// The arguments in the pickle that each member is made from.
        std::vector<const pickle::Object*> arguments;
    };

    void addTensor(const std::string& name, const pickle::Object& found, Listing& listing) {
        const std::string wanted = name.empty() ? path().stem().string() : name;
        // A dict whose entries are its attributes too leads to each tensor twice.
        if (const auto earlier = find(wanted); earlier && listing.arguments[*earlier] == found.arguments) return;
        listing.arguments.push_back(found.arguments);
        Member member{wanted};
        while (find(member.name)) member.name = fmt::format("{}#{}", wanted, ++listing.repeats[wanted] + 1);
        SavedView view;
        if (const Status sound = describeTensor(found, listing, member, view); !sound)
            member.failure = located(sound.error(), path(), member.name);
        add(std::move(member));
        views_.push_back(std::move(view));
    }

    /// Fills in the next member and its view as far as the tensor is sound.
    Status describeTensor(const pickle::Object& found, Listing& listing, Member& member, SavedView& view) const {
        const SavedTensor saved = TRY(savedTensorOf(found));
        member.shape = saved.layout.shape;
        member.dtype = saved.type.dtype.value_or(DType::UInt8);
        if (saved.type.dtype) member.assumption = saved.quantisation;
        if (saved.type.dtype && saved.type.name != nameOf(member.dtype)) member.storedType = saved.type.name;
        const Failed unsupported =
            fail(FailureKind::UnsupportedDtype, "The dtype {} is not supported.", excerptOf(saved.type.name));
        // These pack several cells into a byte.
        if (!saved.type.dtype && saved.type.name.starts_with("quint")) return unsupported;

        const StoredBytes stored = TRY(checkedStorageOf(saved, listing.container));
        std::shared_ptr<SharedStorage>& storage = listing.storages[saved.storage.key];
        if (!storage) storage = std::make_shared<SharedStorage>(SharedStorage{stored, members().size()});
        view = {storage,
                saved.layout,
                {.isBigEndian = listing.container.isBigEndian},
                {saved.isNegated, isComplex(member.dtype) ? saved.isNegated != saved.isConjugated : saved.isNegated}};
        if (saved.type.dtype) {
            if (view.isAsStored() && stored.bytes > 0) member.tie = joinStorage(*storage, member, view.layout, listing);
            return {};
        }
        view.packing.opaqueCellBytes = saved.type.size;
        member.alternatives = readingsOfSize(saved.type.size, std::nullopt);
        return unsupported;
    }

    static Result<StoredBytes> checkedStorageOf(const SavedTensor& saved, const Container& container) {
        const auto found = container.storages.find(std::string(saved.storage.key));
        if (found == container.storages.end())
            return fail(FailureKind::FileError, "It is damaged: its storage {} is missing.",
                        excerptOf(saved.storage.key));
        const StoredBytes stored = TRY(found->second);
        if (const Index claimed = saved.storage.count * saved.storage.type.size; claimed > stored.bytes) {
            return fail(FailureKind::FileError, "It is damaged: its storage should have {}, but has {}.",
                        countText(claimed, "byte"), groupedText(stored.bytes));
        }
        if (const Index count = stored.bytes / saved.type.size; saved.layout.firstStepOutside(count)) {
            return fail(FailureKind::FileError, "It is damaged: it reaches address {} of a storage of {}.",
                        groupedText(saved.layout.reach().highest), countText(count, "element"));
        }
        return stored;
    }

    /// Counts the next member among those of its storage, and returns its tie to an earlier one.
    std::optional<Tie> joinStorage(SharedStorage& storage, const Member& member, const Layout& layout,
                                   Listing& listing) const {
        const auto [first, isNewView] = listing.firsts.try_emplace(
            {&storage, member.dtype, layout.offset, layout.shape, layout.strides}, members().size());
        storage.names->push_back(member.name);
        if (storage.names->size() == 1) {
            storage.owner = members().size();
            return std::nullopt;
        }
        if (isNewView) storage.isOneView = false;
        return Tie{members()[isNewView ? storage.owner : first->second].name, !isNewView};
    }

    /// Makes a node that holds the whole storage of a member.
    Result<NodePtr> nodeOf(std::size_t member, DType dtype, bool isShared, int workers, RunControl& control) const {
        const SavedView& view = views_[member];
        const SharedStorage& storage = *view.storage;
        const Member& named = members()[isShared ? storage.owner : member];
        ReadBytes found{content_, storage.stored.place};
        if (archive_) found = TRY(readEntry(*archive_, storage.stored.place, content_, control));
        BufferPtr buffer = found.buffer;
        // A storage that several views share is no one member's.
        FileOrigin origin{path().string(), isShared && !storage.isOneView ? "" : named.name, found.firstByte,
                          named.assumption, storage.names->size() > 1 ? storage.names : nullptr};
        if (!view.isAsStored()) {
            const auto bytes = buffer->bytes().subspan(origin.firstByte.value_or(0), storage.stored.bytes);
            buffer = TRY(withSignsFlipped(bytes, sizeOf(componentOf(members()[member].dtype)), view, control));
            origin.firstByte.reset();
        }
        TRY(content_->checkIntact());
        Packing packing = view.packing;
        packing.firstByte = origin.firstByte.value_or(0);
        const Index count = storage.stored.bytes / sizeOf(dtype);
        const Layout& layout = views_[isShared ? storage.owner : member].layout;
        const Shape shape = layout.isRowMajor() && layout.count() == count ? layout.shape : Shape{count};
        return packedTensor(buffer, packing, dtype, shape, workers, std::move(origin)).node;
    }

    static Result<BufferPtr> withSignsFlipped(std::span<const std::byte> bytes, int floatBytes, const SavedView& view,
                                              const RunControl& control) {
        std::shared_ptr<ResultBuffer> copy = TRY(ResultBuffer::allocate(std::ssize(bytes)));
        std::ranges::copy(bytes, copy->data());
        const int signByte = view.packing.isBigEndian ? 0 : floatBytes - 1;
        for (Index k = 0; k < std::ssize(bytes) / floatBytes && !control.isCancelled(); ++k) {
            if (view.flips[k % 2]) copy->data()[k * floatBytes + signByte] ^= std::byte{0x80};
        }
        TRY(control.check());
        return copy;
    }

    BufferPtr content_;
    std::vector<SavedView> views_;
    /// Guards the archive, and the nodes of the storages.
    mutable std::mutex mutex_;
    /// Null for a legacy file.
    std::unique_ptr<ZipReader> archive_;
};

}  // namespace
}  // namespace pytorch

Result<TensorFilePtr> openCheckpoint(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<pytorch::CheckpointFile>(path, content);
    TRY(located(file->read(control), path));
    return file;
}

}  // namespace stridescope::io
