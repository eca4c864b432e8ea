#include "engine/io/npy_descr.h"

#include <algorithm>
#include <array>

#include "engine/io/readers.h"

namespace stridescope::io {
namespace {

/// NumPy's other names for dtypes, with the sizes that they have on 64-bit Linux.
constexpr std::array<std::pair<std::string_view, DType>, 36> kDescrAliases{{
    {"?", DType::Bool},
    {"b", DType::Int8},
    {"B", DType::UInt8},
    {"h", DType::Int16},
    {"H", DType::UInt16},
    {"i", DType::Int32},
    {"I", DType::UInt32},
    {"l", DType::Int64},
    {"L", DType::UInt64},
    {"q", DType::Int64},
    {"Q", DType::UInt64},
    {"p", DType::Int64},
    {"P", DType::UInt64},
    {"e", DType::Float16},
    {"f", DType::Float32},
    {"d", DType::Float64},
    {"F", DType::Complex64},
    {"D", DType::Complex128},
    {"byte", DType::Int8},
    {"ubyte", DType::UInt8},
    {"short", DType::Int16},
    {"ushort", DType::UInt16},
    {"intc", DType::Int32},
    {"uintc", DType::UInt32},
    {"int", DType::Int64},
    {"uint", DType::UInt64},
    {"long", DType::Int64},
    {"longlong", DType::Int64},
    {"half", DType::Float16},
    {"single", DType::Float32},
    {"double", DType::Float64},
    {"float", DType::Float64},
    {"bool_", DType::Bool},
    {"csingle", DType::Complex64},
    {"cdouble", DType::Complex128},
    {"complex", DType::Complex128},
}};

std::optional<DType> dtypeOfCode(std::string_view code) {
    for (const DTypeTraits& traits : kDTypes) {
        if (npyTypeFor(traits.dtype) == traits.dtype && descrOf(traits.dtype).substr(1) == code) return traits.dtype;
    }
    for (const auto& [alias, dtype] : kDescrAliases) {
        if (alias == code) return dtype;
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

}  // namespace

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

std::string descrOf(DType dtype) {
    constexpr std::string_view kKindLetters = "biufc";
    return fmt::format("{}{}{}", sizeOf(dtype) == 1 ? '|' : '<', kKindLetters[static_cast<std::size_t>(kindOf(dtype))],
                       sizeOf(dtype));
}

}  // namespace stridescope::io
