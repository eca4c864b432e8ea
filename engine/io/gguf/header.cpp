#include "engine/io/gguf/header.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/core/limits.h"
#include "engine/core/shape.h"
#include "engine/io/byte_cursor.h"

namespace stridescope::io::gguf {
namespace {

/// The types of metadata that need telling apart, by their codes.
enum ValueType : std::uint32_t { UInt16 = 2, UInt32 = 4, String = 8, Array = 9 };
/// The size of a value, by the code of its type. It is 0 if the size varies.
constexpr std::array<int, 13> kValueBytes{1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

class HeaderReader {
public:
    HeaderReader(std::string_view content, const RunControl& control)
        : cursor_(content, "the header"), control_(control) {}

    Result<Header> read() && {
        TRY(readVersion());
        const Index tensors = TRY(count());
        TRY(checkLimit("tensors", tensors, limits::kMembers));
        const Index entries = TRY(count());
        TRY(countValues(entries));
        for (Index entry = 0; entry < entries; ++entry) TRY(readMetadata());
        for (Index tensor = 0; tensor < tensors; ++tensor) TRY(readTensorInfo());
        header_.dataStart = roundUp(cursor_.position(), alignment_);
        return std::move(header_);
    }

private:
    template <typename Number>
    Result<Number> number() {
        return cursor_.number<Number>(header_.isBigEndian);
    }
    Result<std::string_view> string() { return cursor_.string<std::uint64_t>(header_.isBigEndian); }
    Result<Index> count() {
        return static_cast<Index>(std::min<std::uint64_t>(TRY(number<std::uint64_t>()), kLargestIndex));
    }

    /// Nothing states the byte order, but the version is small in only one.
    Status readVersion() {
        const std::string_view bytes = TRY(cursor_.take(8)).substr(4);
        header_.isBigEndian = bytes[0] == 0;
        const auto version = numberAt<std::uint32_t>(bytes.data(), header_.isBigEndian);
        if (version == 2 || version == 3) return {};
        return fail(FailureKind::FileError, "It is GGUF of version {}, and only 2 and 3 are read.", version);
    }

    /// Counts values that are read one by one.
    Status countValues(Index more) {
        values_ += std::min(more, kLargestIndex - values_);
        TRY(checkLimit("values of metadata", values_, limits::kHeaderValues));
        return control_.check();
    }

    Status readMetadata() {
        const std::string_view key = TRY(string());
        const auto type = TRY(number<std::uint32_t>());
        if (key == "general.alignment") {
            const std::uint32_t alignment = type == UInt32 ? TRY(number<std::uint32_t>()) : 0;
            if (!std::has_single_bit(alignment))
                return fail(FailureKind::FileError, "It is damaged: its general.alignment is no power of two.");
            alignment_ = alignment;
        } else if (key == "split.no" && type == UInt16) {
            header_.part = TRY(number<std::uint16_t>());
        } else if (key == "split.count" && type == UInt16) {
            header_.parts = TRY(number<std::uint16_t>());
        } else {
            return skipValues(type, 1, 0);
        }
        return {};
    }

    Status skipValues(std::uint32_t type, Index values, Index depth) {
        if (type >= kValueBytes.size())
            return fail(FailureKind::FileError, "It is damaged: its metadata has a value of the unknown type {}.",
                        type);
        if (kValueBytes[type] > 0) {
            TRY(cursor_.take(saturatedProduct(values, kValueBytes[type])));
            return {};
        }
        TRY(checkLimit("levels of nesting", depth, limits::kHeaderNesting));
        TRY(countValues(values));
        for (Index value = 0; value < values; ++value) {
            if (type == String) {
                TRY(string());
            } else {
                const auto itemType = TRY(number<std::uint32_t>());
                TRY(skipValues(itemType, TRY(count()), depth + 1));
            }
        }
        return {};
    }

    Status readTensorInfo() {
        TRY(control_.check());
        TensorInfo info{TRY(string())};
        TRY(checkLimit("bytes in a name", std::ssize(info.name), limits::kMemberNameBytes));
        const auto rank = TRY(number<std::uint32_t>());
        TRY(checkRank(rank));
        for (std::uint32_t axis = 0; axis < rank; ++axis) info.shape.push_back(TRY(number<std::int64_t>()));
        std::ranges::reverse(info.shape);
        info.type = TRY(number<std::uint32_t>());
        info.offset = TRY(number<std::uint64_t>());
        header_.tensors.push_back(std::move(info));
        return checkLimit("bytes of header", cursor_.position(), limits::kBinaryHeaderBytes);
    }

    ByteCursor cursor_;
    const RunControl& control_;
    Header header_;
    Index alignment_ = 32;
    Index values_ = 0;
};

}  // namespace

Result<Header> readHeader(std::string_view content, const RunControl& control) {
    return HeaderReader(content, control).read();
}

}  // namespace stridescope::io::gguf
