#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/io/file_formats.h"
#include "engine/io/tensor_file.h"

namespace stridescope::fuzzing {

/// Ends the process, which libFuzzer takes for a finding, if the property does not hold.
void require(bool holds, std::string_view property);

inline std::string_view textOf(const std::uint8_t* data, std::size_t size) {
    return {reinterpret_cast<const char*>(data), size};
}

/// On the heap and of the exact size, so that AddressSanitizer sees a read past the end. A mapping would hide it.
BufferPtr bufferOf(std::string_view content);

/// In row-major order. Every cell is read in bulk.
std::vector<Scalar> cellsOf(const HeldTensor& held);

/// The same bits, or NaN both, since the payload of a computed NaN is not specified.
bool areAlike(const Scalar& first, const Scalar& second);

/// A failure names the file. Each member either fails, or loads as it was described and can be read whole, also in
/// each other reading that it offers. Returns those that loaded as they are. Damage to compressed values may show only
/// when they are loaded.
std::vector<io::NamedTensor> checkFile(const Result<io::TensorFilePtr>& file, std::string_view name,
                                       bool isCompressed = false);

using Writer = Status (*)(std::FILE*, const std::vector<io::NamedTensor>&, RunControl&);
using Opener = io::FileFormat::Reader*;

/// What is written reads back with the same names, shapes and values.
void checkRoundTrip(const std::vector<io::NamedTensor>& tensors, Writer write, Opener open, std::string_view name);

}  // namespace stridescope::fuzzing
