#include "engine/io/optional/hdf5_library.h"

#include <charconv>
#include <cstdlib>

#include "engine/io/readers.h"

namespace stridescope::io::hdf5 {
namespace {

std::mutex libraryMutex;

/// The description of the innermost of the last errors, which is the cause.
std::string lastCause() {
    std::string cause = "no cause is given";
    const auto keepFirst = [](unsigned position, const H5E_error2_t* error, void* text) -> herr_t {
        if (position == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keepFirst, &cause);
    return cause;
}

Failed damaged(std::string_view cause) {
    if (cause.starts_with("bad") && cause.find("version number") != std::string_view::npos) {
        return fail(FailureKind::FileError,
                    R"(It is damaged, or too new for libhdf5 {}.{}, which says: {}. Save it without libver="latest".)",
                    H5_VERS_MAJOR, H5_VERS_MINOR, cause);
    }
    return fail(FailureKind::FileError, "It is damaged, cut short or still being written. libhdf5 says: {}.", cause);
}

}  // namespace

Lock::Lock() : lock_(libraryMutex) {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printerData_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLget_loading_state(&plugIns_);
    H5PLset_loading_state(0);
    // After a damaged file the library complains as it shuts down. It has started by now, so this handler runs earlier.
    [[maybe_unused]] static const int registered = std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
}

Lock::~Lock() {
    H5PLset_loading_state(plugIns_);
    H5Eset_auto2(H5E_DEFAULT, printer_, printerData_);
}

Failed lastError() {
    return damaged(lastCause());
}

Result<Id> owned(hid_t returned) {
    return Id(TRY(checked(returned)));
}

Result<Id> openImage(const Buffer& content) {
    // Each "copy" of the image is the image itself, which is only read.
    void* const image = const_cast<std::byte*>(content.bytes().data());
    H5FD_file_image_callbacks_t inPlace{
        .image_malloc = [](std::size_t, H5FD_file_image_op_t, void* same) { return same; },
        .image_memcpy = [](void* to, const void*, std::size_t, H5FD_file_image_op_t, void*) { return to; },
        .image_realloc = [](void*, std::size_t, H5FD_file_image_op_t, void*) -> void* { return nullptr; },
        .image_free = [](void*, H5FD_file_image_op_t, void*) -> herr_t { return 0; },
        .udata_copy = [](void* same) { return same; },
        .udata_free = [](void*) -> herr_t { return 0; },
        .udata = image};
    const Id access = TRY(owned(H5Pcreate(H5P_FILE_ACCESS)));
    TRY(checked(H5Pset_fapl_core(*access, 1, false)));
    TRY(checked(H5Pset_file_image_callbacks(*access, &inPlace)));
    TRY(checked(H5Pset_file_image(*access, image, content.bytes().size())));

    // The library tells images apart by their names, which no real file may have.
    static Index opened = 0;
    const hid_t file = H5Fopen(fmt::format("/dev/null/{}", ++opened).c_str(), H5F_ACC_RDONLY, *access);
    if (file >= 0) return Id(file);
    const std::string cause = lastCause();
    constexpr std::string_view kBeforeSize = "stored_eof = ";
    Index size = 0;
    if (const std::size_t at = cause.find(kBeforeSize); at != std::string::npos)
        std::from_chars(cause.data() + at + kBeforeSize.size(), cause.data() + cause.size(), size);
    return size > std::ssize(content.bytes()) ? cutShort("this HDF5 file", size, std::ssize(content.bytes()))
                                              : damaged(cause);
}

Result<Id> openObject(hid_t parent, const std::string& path) {
    const auto refuse = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void*) -> herr_t {
        return -1;
    };
    const Id access = TRY(owned(H5Pcreate(H5P_LINK_ACCESS)));
    TRY(checked(H5Pset_elink_cb(*access, refuse, nullptr)));
    return owned(H5Oopen(parent, path.c_str(), *access));
}

}  // namespace stridescope::io::hdf5
