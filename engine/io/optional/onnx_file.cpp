#include <map>
#include <set>

#include "engine/io/file_tree.h"
#include "engine/io/foreign_formats.h"
#include "engine/io/optional/onnx_model.h"
#include "engine/io/packed_array.h"
#include "engine/io/readers.h"
#include "engine/storage/memory.h"

namespace stridescope::io {
namespace {

/// Gives each tensor a name of its own. The first with a name keeps it, and later ones are "name#2", "name#3".
std::vector<std::string> distinctNames(const std::vector<onnx::StoredTensor>& tensors, std::string_view ifUnnamed) {
    const auto nameIn = [&](const onnx::StoredTensor& tensor) { return tensor.name.empty() ? ifUnnamed : tensor.name; };
    std::unordered_map<std::string_view, Index> uses;
    for (const onnx::StoredTensor& tensor : tensors) uses[nameIn(tensor)] = 0;
    std::vector<std::string> names;
    for (const onnx::StoredTensor& tensor : tensors) {
        std::string name(nameIn(tensor));
        Index& number = uses[nameIn(tensor)];
        if (number == 0) {
            number = 1;
        } else {
            while (uses.contains(name)) name = fmt::format("{}#{}", nameIn(tensor), ++number);
        }
        names.push_back(std::move(name));
    }
    return names;
}

class OnnxFile final : public TensorFile {
public:
    OnnxFile(std::filesystem::path path, BufferPtr content)
        : TensorFile(std::move(path)), content_(std::move(content)) {}

    Status readListing(const RunControl& control) {
        onnx::Listing listing = TRY(onnx::listTensors(textOf(*content_), control));
        if (listing.damage) noteDamage(located(*listing.damage, path()));
        isBareTensor_ = listing.isBareTensor;
        tensors_ = std::move(listing.tensors);
        const std::string ifUnnamed = isBareTensor_ ? path().stem().string() : "unnamed";
        for (std::string& name : distinctNames(tensors_, ifUnnamed)) {
            TRY(control.check());
            addNext(std::move(name));
        }
        return {};
    }

    Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const override {
        const Member& described = members()[member];
        const DType dtype = TRY(dtypeToLoad(described, {}, reading, path()));
        const onnx::StoredTensor& tensor = tensors_[member];
        const Place& place = places_[member];
        // A file of external data knows no names.
        FileOrigin origin{place.file.string(), isBareTensor_ || tensor.external ? "" : described.name};
        Result<BufferPtr> values = place.content;
        if (place.firstByte && !tensor.type->isWidened()) {
            origin.firstByte = place.firstByte;
        } else {
            values = located(decoded(tensor, place, control), path(), described.name);
        }
        TRY(content_->checkIntact());
        TRY(place.content->checkIntact());
        const Packing packing{origin.firstByte.value_or(0)};
        return packedTensor(TRY(values), packing, dtype, described.shape, workers, std::move(origin));
    }

private:
    /// The file that holds a tensor's values, and their position if they are raw bytes.
    struct Place {
        std::filesystem::path file;
        BufferPtr content;
        std::optional<Index> firstByte;
    };

    void addNext(std::string name) {
        const onnx::StoredTensor& tensor = tensors_[places_.size()];
        const Result<Place> place = located(placeOf(tensor), path(), name);
        places_.push_back(place.value_or(Place()));
        Member member{std::move(name)};
        if (place) {
            member.dtype = tensor.type->dtype;
            member.shape = tensor.shape;
            member.storedType = tensor.type->name;
            if (tensor.type->isWidened()) member.storedBytes = tensor.rawBytes();
        } else {
            member.failure = place.error();
        }
        add(std::move(member));
    }

    Result<Place> placeOf(const onnx::StoredTensor& tensor) {
        if (tensor.failure) return Failed(*tensor.failure);
        if (!tensor.external) {
            if (!tensor.raw) return Place{path(), content_};
            return Place{path(), content_, tensor.raw->data() - textOf(*content_).data()};
        }
        const std::filesystem::path file = TRY(pathBeside(path(), tensor.external->location));
        auto known = externalFiles_.find(file);
        if (known == externalFiles_.end()) known = externalFiles_.emplace(file, contentOf(file)).first;
        const BufferPtr content = TRY(known->second);
        if (textOf(*content).starts_with(kLfsPointerMark)) return Failed(whyNotRead(textOf(*content), file));
        const Index end = tensor.external->offset + tensor.rawBytes();
        if (end > std::ssize(content->bytes()))
            return cutShort("its values in " + file.filename().string(), end, std::ssize(content->bytes()));
        return Place{file, content, tensor.external->offset};
    }

    static Result<BufferPtr> decoded(const onnx::StoredTensor& tensor, const Place& place, RunControl& control) {
        BufferPtr raw = place.content;
        if (!place.firstByte) {
            const std::shared_ptr<ResultBuffer> listed = TRY(ResultBuffer::allocate(tensor.rawBytes()));
            TRY(onnx::readList(tensor, {listed->data(), listed->bytes().size()}, control));
            raw = listed;
        }
        if (!tensor.type->isWidened()) return raw;

        constexpr Index kCellsAtOnce = Index{1} << 20;
        const Index count = countOf(tensor.shape);
        const int size = sizeOf(tensor.type->dtype);
        std::shared_ptr<ResultBuffer> cells = TRY(ResultBuffer::allocate(count * size));
        control.beginWork(count);
        for (Index first = 0; first < count; first += kCellsAtOnce) {
            TRY(control.check());
            const Index taken = std::min(kCellsAtOnce, count - first);
            onnx::widen(*tensor.type, raw->bytes().subspan(place.firstByte.value_or(0) + tensor.type->bytesOf(first)),
                        {cells->data() + first * size, static_cast<std::size_t>(taken * size)});
            control.advance(taken);
        }
        return cells;
    }

    BufferPtr content_;
    bool isBareTensor_ = false;
    std::vector<onnx::StoredTensor> tensors_;
    std::vector<Place> places_;
    std::map<std::filesystem::path, Result<BufferPtr>> externalFiles_;
};

}  // namespace

Result<TensorFilePtr> openOnnx(const std::filesystem::path& path, const BufferPtr& content, RunControl& control) {
    auto file = std::make_shared<OnnxFile>(path, content);
    TRY(located(file->readListing(control), path));
    return file;
}

std::vector<std::filesystem::path> externalDataOfOnnx(const std::filesystem::path& path, std::string_view content) {
    const onnx::Listing listing = onnx::listTensors(content, RunControl()).value_or(onnx::Listing());
    std::set<std::filesystem::path> files;
    for (const onnx::StoredTensor& tensor : listing.tensors) {
        if (!tensor.external) continue;
        if (const Result<std::filesystem::path> file = pathBeside(path, tensor.external->location)) files.insert(*file);
    }
    files.erase(path);
    return {files.begin(), files.end()};
}

}  // namespace stridescope::io
