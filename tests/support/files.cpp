#include "tests/support/files.h"

#include <QByteArray>
#include <QTest>
#include <algorithm>
#include <fstream>
#include <sstream>

#include "engine/core/text.h"
#include "tests/support/sheet.h"

namespace stridescope::testing {
namespace {

std::string littleEndian(std::uint64_t value, std::size_t bytes) {
    return bytesOf<std::uint64_t>({value}).substr(0, bytes);
}

std::uint32_t crc32Of(const std::string& content) {
    std::uint32_t crc = ~0U;
    for (const unsigned char byte : content) {
        crc ^= byte;
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

/// qCompress puts a length and zlib's two bytes before the stream, and a checksum after it.
std::string deflated(const std::string& content) {
    const std::string wrapped = qCompress(QByteArray::fromStdString(content)).toStdString();
    return wrapped.substr(6, wrapped.size() - 10);
}

}  // namespace

std::filesystem::path Folder::write(const std::string& name, const std::string& content) const {
    std::ofstream(path() / name, std::ios::binary) << content;
    return path() / name;
}

std::string Folder::read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(path() / name, std::ios::binary).rdbuf();
    return content.str();
}

std::vector<std::string> Folder::names() const {
    std::vector<std::string> found;
    for (const auto& entry : std::filesystem::directory_iterator(path())) found.push_back(entry.path().filename());
    std::ranges::sort(found);
    return found;
}

std::string npyFile(const std::string& dictionary, const std::string& values, int version) {
    return "\x93NUMPY" + littleEndian(version, 2) + littleEndian(dictionary.size(), version == 1 ? 2 : 4) + dictionary +
           values;
}

std::string npyFile(const std::string& descr, const std::string& shape, const std::string& values) {
    return npyFile(fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", descr, shape), values);
}

std::string safetensorsFile(const std::string& json, const std::string& values) {
    return littleEndian(json.size(), 8) + json + values;
}

std::string zipFile(const std::vector<ZipEntry>& entries) {
    // As in NumPy's archives, only the local header has an extra field.
    const std::string extra = littleEndian(0xCAFE, 2) + littleEndian(3, 2) + "abc";
    std::string body;
    std::string directory;
    for (const auto& [name, content, isDeflated] : entries) {
        const std::string stored = isDeflated ? deflated(content) : content;
        std::string shared = littleEndian(20, 2) + littleEndian(0x800, 2) + littleEndian(isDeflated ? 8 : 0, 2);
        shared += littleEndian(0x210000, 4) + littleEndian(crc32Of(content), 4) + littleEndian(stored.size(), 4);
        shared += littleEndian(content.size(), 4) + littleEndian(name.size(), 2);
        directory += fmt::format("PK\1\2{}{}{}{}{}", littleEndian(20, 2), shared, std::string(12, '\0'),
                                 littleEndian(body.size(), 4), name);
        body += fmt::format("PK\3\4{}{}{}{}{}", shared, littleEndian(extra.size(), 2), name, extra, stored);
    }
    const std::string count = littleEndian(entries.size(), 2);
    return body + directory + "PK\5\6" + std::string(4, '\0') + count + count + littleEndian(directory.size(), 4) +
           littleEndian(body.size(), 4) + std::string(2, '\0');
}

std::string loadedText(const std::filesystem::path& path, const std::string& member, const io::Reading& reading) {
    const auto load = [&]() -> Result<Tensor> {
        const io::TensorFilePtr file = TRY(io::TensorFile::open(path));
        const std::optional<std::size_t> position = member.empty() && !file->members().empty() ? 0 : file->find(member);
        if (!position) return fail(FailureKind::UnknownName, "no such member");
        RunControl control;
        return file->load(*position, reading, 1, control);
    };
    const Result<Tensor> tensor = load();
    if (!tensor) return fmt::format("{}: {}", nameOf(tensor.error().kind), tensor.error().message);
    return fmt::format("{} {} {}", nameOf(tensor->dtype), tupleText(tensor->shape()), cellsText(*tensor));
}

bool verifyHas(const std::string& text, const std::string& part, const char* file, int line) {
    return QTest::qVerify(text.find(part) != std::string::npos, ("has " + part).c_str(), text.c_str(), file, line);
}

}  // namespace stridescope::testing
