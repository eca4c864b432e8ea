#include "engine/io/npy_header.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// Returns the `descr` of a dtype that NumPy has, such as '<f4'.
std::string descrOf(DType dtype) {
    constexpr std::string_view kKindLetters = "biufc";
    return fmt::format("{}{}{}", sizeOf(dtype) == 1 ? '|' : '<', kKindLetters[static_cast<std::size_t>(kindOf(dtype))],
                       sizeOf(dtype));
}

std::optional<DType> dtypeOfCode(std::string_view code) {
    // NumPy's other names for dtypes, with the sizes that they have on 64-bit Linux.
    static const std::map<DType, std::vector<std::string_view>> kAliases{
        {DType::Bool, {"?", "bool_"}},
        {DType::Int8, {"b", "byte"}},
        {DType::Int16, {"h", "short"}},
        {DType::Int32, {"i", "intc"}},
        {DType::Int64, {"l", "q", "p", "int", "long", "longlong"}},
        {DType::UInt8, {"B", "ubyte"}},
        {DType::UInt16, {"H", "ushort"}},
        {DType::UInt32, {"I", "uintc"}},
        {DType::UInt64, {"L", "Q", "P", "uint"}},
        {DType::Float16, {"e", "half"}},
        {DType::Float32, {"f", "single"}},
        {DType::Float64, {"d", "double", "float"}},
        {DType::Complex64, {"F", "csingle"}},
        {DType::Complex128, {"D", "cdouble", "complex"}},
    };
    for (const DTypeTraits& traits : kDTypes) {
        if (npyTypeFor(traits.dtype) == traits.dtype && descrOf(traits.dtype).substr(1) == code) return traits.dtype;
    }
    for (const auto& [dtype, aliases] : kAliases) {
        if (std::ranges::count(aliases, code) > 0) return dtype;
    }
    return dtypeNamed(code);
}

std::string_view whatCodeHolds(std::string_view code) {
    if (code.starts_with('O')) return "pickled Python objects, which are never loaded";
    if (code.starts_with('S') || code.starts_with('U')) return "strings, not numbers";
    if (code.starts_with('M') || code.starts_with('m')) return "dates or durations. Save x.astype(\"int64\")";
    if (code == "f12" || code == "f16" || code == "g") return "C long doubles. Save x.astype(\"float64\")";
    if (code == "c24" || code == "c32" || code == "G") return "C long doubles. Save x.astype(\"complex128\")";
    if (code == "V1") return "bytes of unknown meaning, as float8 is saved. Say which, as in dtype=float8_e4m3fn";
    if (code.starts_with('V')) return "bytes of unknown meaning";
    return "a type that is not supported";
}

/// Reads a header's `descr`: the dtype and byte order with what had to be assumed, or why it is not supported.
NpyHeader interpretDescr(std::string_view descr) {
    const bool hasOrder = !descr.empty() && std::string_view("<>|=").find(descr[0]) != std::string_view::npos;
    const std::string_view code = descr.substr(hasOrder ? 1 : 0);
    NpyHeader header{.packing = {.isBigEndian = descr.starts_with('>')}};
    Member& member = header.member;
    if (code == "V2" || code == "f1") {
        member.dtype = code == "V2" ? DType::BFloat16 : DType::Float8E5M2;
        member.assumption = fmt::format("The file says only '{}', which is taken for {}.", descr, nameOf(member.dtype));
        member.alternatives = readingsOfSize(sizeOf(member.dtype), member.dtype);
    } else if (const std::optional<DType> dtype = dtypeOfCode(code)) {
        member.dtype = *dtype;
    } else {
        member.failure = Failure{FailureKind::UnsupportedDtype,
                                 fmt::format("The dtype {} stands for {}.", excerptOf(descr), whatCodeHolds(code))};
        for (const int size : {1, 4, 8, 16}) {
            if (code != fmt::format("V{}", size)) continue;
            header.packing.opaqueCellBytes = size;
            member.alternatives = readingsOfSize(size, std::nullopt);
        }
    }
    return header;
}

/// The dictionary of a header, in the little of Python's syntax that it can have.
class NpyDictionary {
public:
    explicit NpyDictionary(std::string_view text) : rest_(text) {}

    Result<NpyHeader> read() {
        TRY(expect("{"));
        while (!take("}")) {
            const std::string_view key = TRY(string());
            TRY(expect(":"));
            TRY(readValueOf(key));
            if (!take(",") && !rest_.starts_with('}')) return unexpected("',' or '}'");
        }
        skipSpace();
        if (!rest_.empty()) return unexpected("the end");
        if (!typed_ || !isFortran_ || !shape_) {
            return fail(FailureKind::FileError, "The header lacks the key '{}'.",
                        typed_ ? (shape_ ? "fortran_order" : "shape") : "descr");
        }
        typed_->member.shape = std::move(*shape_);
        typed_->packing.isColumnMajor = *isFortran_;
        return std::move(*typed_);
    }

private:
    Status readValueOf(std::string_view key) {
        if (key == "descr") {
            typed_ = TRY(descr());
        } else if (key == "shape") {
            shape_ = TRY(shape());
        } else if (key == "fortran_order") {
            isFortran_ = take("True");
            if (!*isFortran_ && !take("False")) return unexpected("True or False");
        } else {
            return fail(FailureKind::FileError, "The header has the unknown key {}.", excerptOf(key));
        }
        return {};
    }

    Result<NpyHeader> descr() {
        if (!take("[") && !take("(")) return interpretDescr(TRY(string()));
        for (Index depth = 1; depth > 0;) {
            if (take("[") || take("(")) {
                ++depth;
            } else if (take("]") || take(")")) {
                --depth;
            } else if (rest_.empty() || isAtQuote()) {
                TRY(string());
            } else {
                rest_.remove_prefix(1);
            }
        }
        return NpyHeader{.member = {.failure = Failure{FailureKind::UnsupportedDtype,
                                                       "The dtype is structured: each cell is a record. Save one field "
                                                       "at a time, as in np.save(path, x[\"field\"])."}}};
    }

    Result<Shape> shape() {
        TRY(expect("("));
        Shape extents;
        while (!take(")")) {
            Index extent = 0;
            const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
            if (error == std::errc::result_out_of_range) {
                return fail(FailureKind::InvalidShape, "An extent of its shape is past 2^63 - 1.");
            }
            if (error != std::errc()) return unexpected("an extent");
            rest_.remove_prefix(end - rest_.data());
            extents.push_back(extent);
            take("L");
            if (!take(",") && (extents.size() == 1 || !rest_.starts_with(')'))) return unexpected("','");
        }
        return extents;
    }

    Result<std::string_view> string() {
        take("u");
        if (!isAtQuote()) return unexpected("a string");
        for (std::size_t end = 1; end < rest_.size(); end += rest_[end] == '\\' ? 2 : 1) {
            if (rest_[end] != rest_[0]) continue;
            const std::string_view content = rest_.substr(1, end - 1);
            rest_.remove_prefix(end + 1);
            return content;
        }
        return unexpected("a string that ends");
    }

    bool isAtQuote() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }
    void skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool take(std::string_view token) {
        skipSpace();
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    Status expect(std::string_view token) { return take(token) ? Status() : unexpected(fmt::format("'{}'", token)); }

    Failed unexpected(std::string_view wanted) const {
        const std::string_view found = rest_.substr(0, std::min<std::size_t>(rest_.find_last_not_of(" \n") + 1, 24));
        return fail(FailureKind::FileError, "The header is malformed: it should have {} where it {}.", wanted,
                    found.empty() ? "ends" : "has " + excerptOf(found));
    }

    std::string_view rest_;
    std::optional<NpyHeader> typed_;
    std::optional<bool> isFortran_;
    std::optional<Shape> shape_;
};

/// The magic, the version and the length, which is two bytes in version 1 and four in the others.
Index npyPrefixBytes(std::string_view start) {
    return start[kNpyMagic.size()] == 1 ? 10 : kNpyPreambleBytes;
}

}  // namespace

Result<Index> npyHeaderBytes(std::string_view start) {
    if (std::ssize(start) < kNpyPreambleBytes) return cutShort("a header", kNpyPreambleBytes, std::ssize(start));
    if (!start.starts_with(kNpyMagic)) return fail(FailureKind::FileError, "It does not begin as a .npy file does.");
    const int major = static_cast<unsigned char>(start[6]);
    const int minor = static_cast<unsigned char>(start[7]);
    if (major < 1 || major > 3 || minor != 0) {
        return fail(FailureKind::FileError, "It claims version {}.{} of the .npy format; there are 1.0, 2.0 and 3.0.",
                    major, minor);
    }
    const Index prefix = npyPrefixBytes(start);
    std::uint32_t length = 0;
    std::memcpy(&length, start.data() + 8, prefix - 8);
    if (length > limits::kNpyHeaderBytes) {
        return fail(FailureKind::FileError, "It claims a header of {} bytes, which is past the limit of {}.",
                    groupedText(length), groupedText(limits::kNpyHeaderBytes));
    }
    return prefix + length;
}

Result<NpyHeader> parseNpyHeader(std::string_view start, Index fileBytes) {
    const Index firstByte = TRY(npyHeaderBytes(start));
    if (firstByte > std::ssize(start)) return cutShort("the header", firstByte, std::ssize(start));
    const Index prefix = npyPrefixBytes(start);
    NpyHeader header = TRY(NpyDictionary(start.substr(prefix, firstByte - prefix)).read());
    header.packing.firstByte = firstByte;

    const Member& member = header.member;
    const int cellBytes = header.packing.opaqueCellBytes.value_or(member.failure ? 0 : sizeOf(member.dtype));
    const Index end = firstByte + TRY(checkedBytes(member.shape, cellBytes));
    if (end > fileBytes) return cutShort(fmt::format("the shape {}", tupleText(member.shape)), end, fileBytes);
    return header;
}

DType npyTypeFor(DType dtype) {
    return isFloat8(dtype) || dtype == DType::BFloat16 ? DType::Float32 : dtype;
}

std::string npyHeaderFor(DType dtype, const Shape& shape) {
    constexpr std::size_t kPrefixBytes = 10;
    constexpr std::size_t kAlignment = 64;
    // NumPy leaves room for the first extent to grow to this many digits.
    constexpr std::size_t kGrowthDigits = 21;
    std::string text =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}", descrOf(dtype), tupleText(shape));
    if (!shape.empty()) text.append(kGrowthDigits - std::to_string(shape[0]).size(), ' ');
    text.append(kAlignment - (kPrefixBytes + text.size() + 1) % kAlignment, ' ');
    text += '\n';
    const std::string versionAndLength{1, 0, static_cast<char>(text.size() & 0xFF),
                                       static_cast<char>(text.size() >> 8)};
    return std::string(kNpyMagic) + versionAndLength + text;
}

}  // namespace stridescope::io
