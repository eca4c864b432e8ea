#include "engine/io/optional/onnx_fields.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "engine/core/text.h"

namespace stridescope::io::onnx {
namespace {

Failed endsEarly(std::string_view detail = {}) {
    return fail(FailureKind::FileError, "It ends inside a field{}. The file was cut short, or is damaged.", detail);
}

template <typename Work>
Status catchingProtozero(const Work& work) {
    try {
        return work();
    } catch (const protozero::end_of_buffer_exception&) {
        return endsEarly();
    } catch (const protozero::exception& error) {
        return fail(FailureKind::FileError, "It is damaged: its protocol buffer gives an {}.", error.what());
    }
}

}  // namespace

Status forEachField(std::string_view message, const std::function<Status(const Field&)>& visit) {
    const char* const end = message.data() + message.size();
    return catchingProtozero([&]() -> Status {
        for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
            Field field{reader.tag()};
            const char* first = reader.data().data();
            std::uint64_t missing = 0;
            if (reader.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
                const std::uint64_t length = protozero::decode_varint(&first, end);
                const std::size_t present = std::min<std::uint64_t>(length, end - first);
                missing = length - present;
                field.wire = Wire::Bytes;
                reader = protozero::pbf_reader(first + present, end - first - present);
            } else if (reader.has_wire_type(protozero::pbf_wire_type::varint)) {
                field.number = reader.get_int64();
            } else {
                field.wire = Wire::Fixed;
                reader.skip();
            }
            field.bytes = {first, reader.data().data()};
            TRY(visit(field));
            if (missing > 0) {
                const auto count = static_cast<Index>(std::min<std::uint64_t>(missing, kLargestIndex));
                return endsEarly(fmt::format(", which lacks {}", countText(count, "byte")));
            }
        }
        return {};
    });
}

Status forEachVarint(const Field& field, const std::function<Status(std::int64_t)>& visit) {
    if (field.wire == Wire::Fixed) return fail(FailureKind::FileError, "It is damaged: integers are stored as floats.");
    const char* const end = field.bytes.data() + field.bytes.size();
    return catchingProtozero([&]() -> Status {
        for (const char* next = field.bytes.data(); next != end;)
            TRY(visit(static_cast<std::int64_t>(protozero::decode_varint(&next, end))));
        return {};
    });
}

}  // namespace stridescope::io::onnx
