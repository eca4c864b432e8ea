#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/execution/run_control.h"
#include "engine/ops/materialize.h"

/// Files of tensors. Every failure's message names the file and the cause.
namespace stridescope::io {

/// What the user says about a file, in place of what the reader would assume.
struct Reading {
    /// What the bytes of a binary file stand for, which must be of the same size. What a text is converted to.
    std::optional<DType> dtype;
    /// These are for text only: the decimal mark, and how many leading lines and columns hold no values.
    std::optional<char> decimal;
    std::optional<Index> skipRows;
    std::optional<Index> skipColumns;
    /// For text only: whether a row of empty cells is read as NaN, and not left out.
    std::optional<bool> keepsEmptyRows;

    /// As arguments of `load`: "dtype=float16", or "skiprows=1, skipcols=1".
    std::string text() const;

    bool operator==(const Reading&) const = default;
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
    /// Other ways to read it, where there is an assumption, or a failure for want of one.
    std::vector<Reading> alternatives;

    Index bytes() const { return saturatedProduct(countOf(shape), sizeOf(dtype)); }
};

class TensorFile {
public:
    /// Reads headers only, unless it is text. The format follows from the content. A folder stands for its .npy files.
    static Result<std::shared_ptr<const TensorFile>> open(const std::filesystem::path& path, RunControl& control);
    /// For a caller that never cancels.
    static Result<std::shared_ptr<const TensorFile>> open(const std::filesystem::path& path);

    TensorFile(const TensorFile&) = delete;
    TensorFile& operator=(const TensorFile&) = delete;
    virtual ~TensorFile() = default;

    const std::filesystem::path& path() const { return path_; }

    /// In the file's own order. No two have the same name.
    const std::vector<Member>& members() const { return members_; }

    /// In constant time.
    std::optional<std::size_t> find(const std::string& name) const;

    /// The member as it is read in this way. What the reading settles is no longer an assumption.
    virtual Result<Member> describe(std::size_t member, const Reading& reading, RunControl& control) const;

    /// Mapped, if the values lie uncompressed in the file. Each call gives a storage of its own. Any thread may call.
    virtual Result<Tensor> load(std::size_t member, const Reading& reading, int workers, RunControl& control) const = 0;
    Result<Tensor> load(std::size_t member, int workers, RunControl& control) const {
        return load(member, {}, workers, control);
    }

protected:
    explicit TensorFile(std::filesystem::path path) : path_(std::move(path)) {}

    /// Answers its position. A member of the same name gives way to it.
    std::size_t add(Member member);

private:
    std::filesystem::path path_;
    std::vector<Member> members_;
    std::unordered_map<std::string, std::size_t> positions_;
};

using TensorFilePtr = std::shared_ptr<const TensorFile>;

/// Lists the files that loading this path reads: itself, an index with its shards, or what is loaded of a folder.
Result<std::vector<std::filesystem::path>> partsOf(const std::filesystem::path& path);

struct NamedTensor {
    std::string name;
    HeldTensor held;
};

/// Writes their logical values in the format of the path's extension. The file is replaced whole or not at all.
Status saveTensors(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors, RunControl& control);

}  // namespace stridescope::io
