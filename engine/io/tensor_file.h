#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/ops/materialize.h"

/// Files of tensors. Every failure's message names the file and the cause.
namespace stridescope::io {

/// The arguments of `load` that override what a reader would assume.
struct Reading {
    /// For a binary file, reinterprets the cells as a dtype of the same size. For a text, converts the values.
    std::optional<DType> dtype;
    /// These are for text only: the decimal mark, and how many leading lines and columns hold no values.
    std::optional<char> decimal;
    std::optional<Index> skipRows;
    std::optional<Index> skipColumns;
    /// For text only: whether a row of empty cells is read as NaN, and not left out.
    std::optional<bool> keepsEmptyRows;

    /// Formats it as arguments of `load`: "dtype=float16", or "skiprows=1, skipcols=1".
    std::string text() const;

    bool operator==(const Reading&) const = default;
};

/// Another member of the file that lies in the same storage.
struct Tie {
    std::string member;
    /// Whether the two have the same dtype and layout, and so are one tensor.
    bool isSameView = false;

    /// "tied to NAME", or "shares a storage with NAME".
    std::string text() const { return (isSameView ? "tied to " : "shares a storage with ") + member; }
};

/// One tensor of a file, as the headers describe it.
struct Member {
    std::string name;
    DType dtype = DType::Float32;
    Shape shape;
    /// Why it cannot be loaded. The other members are not affected.
    std::optional<Failure> failure;
    /// What the reader had to guess, as a sentence; else empty.
    std::string assumption;
    /// Other ways to read it, if the reader had to guess or refused to.
    std::vector<Reading> alternatives;
    /// The file's own type, if loading converts it to `dtype`: "Q4_K". Else empty.
    std::string storedType;
    /// What the values take in the file, if the stored type has another size than `dtype`.
    std::optional<Index> storedBytes;
    std::optional<Tie> tie;

    /// The size of the loaded values.
    Index bytes() const { return saturatedProduct(countOf(shape), sizeOf(dtype)); }
    /// The type and the size that a listing shows: "Q4_K as float32", and what that takes in the file.
    std::string typeText() const;
    Index listedBytes() const { return storedBytes.value_or(bytes()); }
};

/// An open file of tensors, in any format. Each format's reader derives from it.
class TensorFile {
public:
    /// Opens a file or a folder, in the format that its content shows. It reads headers only, unless the file is text.
    static Result<std::shared_ptr<const TensorFile>> open(const std::filesystem::path& path, RunControl& control);
    /// The same, for a caller that never cancels.
    static Result<std::shared_ptr<const TensorFile>> open(const std::filesystem::path& path);

    TensorFile(const TensorFile&) = delete;
    TensorFile& operator=(const TensorFile&) = delete;
    virtual ~TensorFile() = default;

    const std::filesystem::path& path() const { return path_; }

    /// The members, in the file's own order. No two have the same name.
    const std::vector<Member>& members() const { return members_; }

    /// Set if the file is damaged in a way that no member accounts for, so that members may be missing.
    const std::optional<Failure>& damage() const { return damage_; }

    /// Returns the position of the member with this name, in constant time.
    std::optional<std::size_t> find(const std::string& name) const;

    /// Describes the member as this reading would load it. What the reading settles is no longer an assumption.
    virtual Result<Member> describe(std::size_t member, const Reading& reading, RunControl& control) const;

    /// Loads a member, mapped if its values are uncompressed. It gets a storage of its own, unless the file ties it to
    /// a member that is loaded now. Any thread may call.
    virtual Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const = 0;
    Result<Tensor> load(std::size_t member, int workers, RunControl& control) const {
        return load(member, {}, workers, control);
    }

    /// Gives `use` all cells of a member, for a pass that does not mind their shape. A large member that has to be
    /// decoded comes in several parts, so that it never takes memory as a whole.
    using PartUser = std::function<Status(const Tensor&)>;
    virtual Status loadInParts(std::size_t member, int workers, RunControl& control, const PartUser& use) const {
        return use(TRY(load(member, workers, control)));
    }

protected:
    explicit TensorFile(std::filesystem::path path) : path_(std::move(path)) {}

    /// Adds a member, in place of any of the same name, and returns its position.
    std::size_t add(Member member);
    /// Records damage, unless some is known already. The message must name the file.
    void noteDamage(Failure failure) {
        if (!damage_) damage_ = std::move(failure);
    }

private:
    std::filesystem::path path_;
    std::vector<Member> members_;
    std::optional<Failure> damage_;
    std::unordered_map<std::string, std::size_t> positions_;
};

using TensorFilePtr = std::shared_ptr<const TensorFile>;

/// Lists the files that loading this path reads: itself, an index with its shards, or what is loaded of a folder.
Result<std::vector<std::filesystem::path>> partsOf(const std::filesystem::path& path);

struct NamedTensor {
    std::string name;
    HeldTensor held;
};

/// Saves the tensors' values in the format of the path's extension. The file is replaced whole or not at all.
Status saveTensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors, RunControl& control);

}  // namespace stridescope::io
