#pragma once

#include <QTemporaryDir>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/io/tensor_file.h"

namespace stridescope::testing {

/// A temporary folder to make files in.
class Folder {
public:
    std::filesystem::path operator/(const std::string& name) const { return path() / name; }
    std::filesystem::path path() const { return folder_.path().toStdString(); }

    /// Writes a file, in place if it is there already, and returns its path.
    std::filesystem::path write(const std::string& name, const std::string& content) const;
    std::string read(const std::string& name) const;
    /// Sorted, hidden ones included.
    std::vector<std::string> names() const;

private:
    QTemporaryDir folder_;
};

template <typename T>
std::string bytesOf(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// The files below are put together by hand, so that the readers are not tested against our own writers alone.

/// With no padding, so the values are seldom aligned.
std::string npyFile(const std::string& dictionary, const std::string& values, int version = 1);
std::string npyFile(const std::string& descr, const std::string& shape, const std::string& values);

std::string safetensorsFile(const std::string& json, const std::string& values);

struct ZipEntry {
    std::string name;
    std::string content;
    bool isDeflated = false;
};
std::string zipFile(const std::vector<ZipEntry>& entries);

/// The member in short, as "float32 (2,) 1.0 2.0", or the kind and the message of what failed on the way.
std::string loadedText(const std::filesystem::path& path, const std::string& member = {},
                       const io::Reading& reading = {});

/// For VERIFY_HAS.
bool verifyHas(const std::string& text, const std::string& part, const char* file, int line);

}  // namespace stridescope::testing

/// Fails unless the text has the part in it, and shows the text.
#define VERIFY_HAS(text, part)                                                        \
    do {                                                                              \
        if (!stridescope::testing::verifyHas(text, part, __FILE__, __LINE__)) return; \
    } while (false)
