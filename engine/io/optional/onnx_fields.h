#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "engine/core/failure.h"

/// The fields of a protocol buffer, read with protozero. Unlike its own readers, these go on into a field that is cut.
namespace stridescope::io::onnx {

enum class Wire { Varint, Fixed, Bytes };

struct Field {
    std::uint32_t tag = 0;
    Wire wire = Wire::Varint;
    /// The value of a varint.
    std::int64_t number = 0;
    /// The value as it lies in the message, or as much of it as is there.
    std::string_view bytes;

    bool isNumber(std::uint32_t wanted) const { return tag == wanted && wire == Wire::Varint; }
    /// Whether it is that string, message or packed list.
    bool isBytes(std::uint32_t wanted) const { return tag == wanted && wire == Wire::Bytes; }
};

/// Visits each field of a message. One that the message ends in is visited too, and then the walk fails.
Status forEachField(std::string_view message, const std::function<Status(const Field&)>& visit);

/// Visits the number of a varint field, or each number of a packed one.
Status forEachVarint(const Field& field, const std::function<Status(std::int64_t)>& visit);

}  // namespace stridescope::io::onnx
