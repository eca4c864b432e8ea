#include "engine/io/optional/hdf5_matlab.h"

#include <algorithm>
#include <array>

#include "engine/io/readers.h"

namespace stridescope::io::hdf5 {
namespace {

/// Returns the class of a variable, such as "double" or "char", or nothing if it has none.
Result<std::string> matlabClassOf(hid_t dataset) {
    constexpr const char* kAttribute = "MATLAB_class";
    constexpr std::size_t kMaxBytes = 256;
    if (TRY(checked(H5Aexists(dataset, kAttribute))) == 0) return std::string();
    const Id attribute = TRY(owned(H5Aopen(dataset, kAttribute, H5P_DEFAULT)));
    const Id type = TRY(owned(H5Aget_type(*attribute)));
    const Id space = TRY(owned(H5Aget_space(*attribute)));
    if (H5Tget_class(*type) != H5T_STRING || H5Tis_variable_str(*type) != 0 || H5Tget_size(*type) >= kMaxBytes ||
        H5Sget_simple_extent_npoints(*space) != 1) {
        return std::string();
    }
    std::array<char, kMaxBytes> name{};
    TRY(checked(H5Aread(*attribute, *type, name.data())));
    return std::string(name.data());
}

std::optional<DType> dtypeOfMatlabClass(std::string_view name) {
    if (name == "double") return DType::Float64;
    if (name == "single") return DType::Float32;
    if (name == "logical") return DType::Bool;
    const std::optional<DType> dtype = dtypeNamed(name);
    return dtype && isInteger(*dtype) ? dtype : std::nullopt;
}

/// An empty array is saved as the list of its extents.
Result<Dataset> emptyVariable(hid_t id, const Dataset& list, DType dtype) {
    const Index rank = countOf(list.member.shape);
    TRY(checkRank(rank));
    Shape shape(rank);
    if (rank > 0) TRY(checked(H5Dread(id, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, shape.data())));
    if (TRY(checkedCount(shape)) != 0) return fail(FailureKind::FileError, "It is marked as empty, but is not.");
    return Dataset{{.dtype = dtype, .shape = shape}};
}

}  // namespace

Result<Dataset> describeMatlabVariable(hid_t dataset, Index fileBytes) {
    const std::string name = TRY(matlabClassOf(dataset));
    const std::optional<DType> dtype = dtypeOfMatlabClass(name);
    if (!dtype && !name.empty()) return notRead("MATLAB's variables of the class " + excerptOf(name));
    Dataset variable = TRY(describeDataset(dataset, fileBytes));
    if (dtype && H5Aexists(dataset, "MATLAB_empty") > 0) return emptyVariable(dataset, variable, *dtype);
    if (dtype == DType::Bool && variable.member.dtype == DType::UInt8) variable.member.dtype = DType::Bool;
    std::ranges::reverse(variable.member.shape);
    variable.packing.isColumnMajor = true;
    return variable;
}

bool isSparseMatrix(hid_t group) {
    return H5Aexists(group, "MATLAB_sparse") > 0;
}

}  // namespace stridescope::io::hdf5
