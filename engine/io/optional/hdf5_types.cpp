#include "engine/io/optional/hdf5_types.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/core/text.h"

namespace stridescope::io::hdf5 {
namespace {

std::optional<DType> dtypeOfKind(DTypeKind kind, std::size_t size) {
    for (const DTypeTraits& traits : kDTypes) {
        if (traits.kind == kind && std::cmp_equal(traits.size, size)) return traits.dtype;
    }
    return std::nullopt;
}

/// The name of a field of a compound, or of a value of an enumeration, in lower case.
std::string partName(hid_t type, unsigned part) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, part), H5free_memory);
    return name ? asciiLower(name.get()) : "";
}

Result<CellType> integerType(hid_t type, bool isSigned) {
    const std::size_t size = H5Tget_size(type);
    const std::size_t bits = H5Tget_precision(type);
    if (size > 8) return notRead(fmt::format("Integers of {} bytes", size));
    if (bits == 0 || TRY(checked(H5Tget_offset(type))) + bits > 8 * size)
        return fail(FailureKind::FileError, "It is damaged: its integers have bits outside their bytes.");
    const DType dtype = *dtypeOfKind(isSigned ? DTypeKind::Signed : DTypeKind::Unsigned, std::bit_ceil(size));
    CellType cell{dtype, H5Tget_order(type) == H5T_ORDER_BE};
    if (std::cmp_less(bits, 8 * sizeOf(dtype))) cell.storedType = fmt::format("{}int{}", isSigned ? "" : "u", bits);
    return cell;
}

Result<CellType> floatType(hid_t type) {
    constexpr std::array<std::pair<DType, std::size_t>, 5> kExponentBits{
        {{DType::Float8E5M2, 5}, {DType::Float16, 5}, {DType::BFloat16, 8}, {DType::Float32, 8}, {DType::Float64, 11}}};
    // The positions of the sign and of the exponent, the exponent's bits, and the position and bits of the mantissa.
    using Fields = std::array<std::size_t, 5>;
    Fields fields{};
    TRY(checked(H5Tget_fields(type, fields.data(), &fields[1], &fields[2], &fields[3], &fields[4])));
    const std::size_t bits = 8 * H5Tget_size(type);
    const H5T_order_t order = H5Tget_order(type);
    for (const auto& [dtype, exponent] : kExponentBits) {
        const std::size_t mantissa = bits - 1 - exponent;
        if (std::cmp_equal(bits, 8 * sizeOf(dtype)) && fields == Fields{bits - 1, mantissa, exponent, 0, mantissa} &&
            H5Tget_ebias(type) == (std::size_t{1} << (exponent - 1)) - 1 && order != H5T_ORDER_VAX) {
            return CellType{dtype, order == H5T_ORDER_BE};
        }
    }
    return notRead(fmt::format("Floats with {} bits of exponent and {} of mantissa", fields[2], fields[4]));
}

/// An enumeration loads as its integers, but for the one that h5py writes for bools.
Result<CellType> enumerationType(hid_t type) {
    const Id base = TRY(owned(H5Tget_super(type)));
    if (H5Tget_class(*base) != H5T_INTEGER) return notRead("Enumerations of this kind");
    CellType cell = TRY(cellTypeOf(*base));
    std::uint8_t ofFalse = 1;
    if (H5Tget_size(type) == 1 && H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "TRUE") >= 0 &&
        H5Tenum_valueof(type, "FALSE", &ofFalse) >= 0 && ofFalse == 0 && cell.storedType.empty()) {
        cell.dtype = DType::Bool;
    }
    return cell;
}

/// A compound loads only if it is two floats that are named as the parts of a complex number.
Result<CellType> compoundType(hid_t type) {
    constexpr std::array<std::string_view, 4> kNames{"r i", "re im", "real imag", "real imaginary"};
    const std::optional<DType> dtype = dtypeOfKind(DTypeKind::Complex, H5Tget_size(type));
    if (!dtype || H5Tget_nmembers(type) != 2 ||
        std::ranges::count(kNames, partName(type, 0) + " " + partName(type, 1)) == 0) {
        return notRead("Records");
    }
    const Id real = TRY(owned(H5Tget_member_type(type, 0)));
    const Id imaginary = TRY(owned(H5Tget_member_type(type, 1)));
    if (H5Tget_class(*real) != H5T_FLOAT || H5Tequal(*real, *imaginary) <= 0) return notRead("Records");
    const CellType part = TRY(floatType(*real));
    if (part.dtype != componentOf(*dtype) || H5Tget_member_offset(type, 0) != 0 ||
        H5Tget_member_offset(type, 1) != H5Tget_size(*real)) {
        return notRead("Records");
    }
    return CellType{*dtype, part.isBigEndian};
}

Result<CellType> arrayType(hid_t type) {
    std::vector<hsize_t> extents(TRY(checked(H5Tget_array_ndims(type))));
    TRY(checked(H5Tget_array_dims2(type, extents.data())));
    CellType cell = TRY(cellTypeOf(*TRY(owned(H5Tget_super(type)))));
    cell.inner.insert(cell.inner.begin(), extents.begin(), extents.end());
    return cell;
}

Result<CellType> opaqueType(hid_t type) {
    const std::optional<DType> dtype = dtypeOfKind(DTypeKind::Unsigned, H5Tget_size(type));
    if (!dtype) return notRead("Opaque cells of this size");
    return CellType{.dtype = *dtype, .isOpaque = true};
}

}  // namespace

Result<CellType> cellTypeOf(hid_t type) {
    switch (H5Tget_class(type)) {
        case H5T_INTEGER: return integerType(type, H5Tget_sign(type) == H5T_SGN_2);
        case H5T_BITFIELD: return integerType(type, false);
        case H5T_FLOAT: return floatType(type);
        case H5T_ENUM: return enumerationType(type);
        case H5T_COMPOUND: return compoundType(type);
        case H5T_ARRAY: return arrayType(type);
        case H5T_OPAQUE: return opaqueType(type);
        case H5T_STRING: return notRead("Strings");
        case H5T_REFERENCE: return notRead("References");
        case H5T_VLEN: return notRead("Lists of varying length");
        default: return notRead("Cells of this type");
    }
}

Failed notRead(std::string_view what) {
    return fail(FailureKind::UnsupportedDtype, "{} are not read.", what);
}

}  // namespace stridescope::io::hdf5
