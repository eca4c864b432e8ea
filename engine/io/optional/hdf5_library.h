#pragma once

#include <hdf5.h>

#include <mutex>
#include <utility>

#include "engine/core/buffer.h"

/// The safe use of libhdf5. Failures give only the cause.
namespace stridescope::io::hdf5 {

/// Must be held for every call of the library, also to drop an `Id`, since it is not always built to be thread-safe.
/// Meanwhile the library prints no errors and loads no plug-ins. Both settings are restored, for a program that uses it
/// too.
class Lock {
public:
    Lock();
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

private:
    std::scoped_lock<std::mutex> lock_;
    H5E_auto2_t printer_ = nullptr;
    void* printerData_ = nullptr;
    unsigned plugIns_ = 0;
};

/// Owns an object of the library: a file, a group, a dataset, a type, a list of properties and so on.
class Id {
public:
    explicit Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
    Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
    Id& operator=(Id&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~Id() {
        if (id_ >= 0) H5Idec_ref(id_);
    }

    hid_t operator*() const { return id_; }

private:
    hid_t id_;
};

/// Makes a failure of the library's last error. No other call may come in between.
Failed lastError();

/// Passes on what a call returned, unless it is negative.
template <typename Value>
Result<Value> checked(Value returned) {
    if (returned < 0) return lastError();
    return returned;
}

Result<Id> owned(hid_t returned);

/// Opens a file where it lies in memory, so the library never touches a path. The content must outlive the result.
Result<Id> openImage(const Buffer& content);

/// Opens a group or a dataset. It fails if the way there leads through a link to another file.
Result<Id> openObject(hid_t parent, const std::string& path);

}  // namespace stridescope::io::hdf5
