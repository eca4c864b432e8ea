#include "engine/io/npy_header.h"
#include "engine/io/readers.h"
#include "engine/io/value_stream.h"
#include "engine/io/zip_writer.h"

namespace stridescope::io {

Status writeNpz(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control) {
    std::vector<ZipInput> inputs;
    for (const NamedTensor& named : tensors) {
        const Tensor& tensor = named.held.tensor;
        const DType written = npyTypeFor(tensor.dtype);
        const std::string header = npyHeaderFor(written, tensor.shape());
        const Index valueBytes = std::min(saturatedProduct(tensor.count(), sizeOf(written)), kLargestIndex / 2);
        inputs.push_back({named.name + ".npy", std::ssize(header) + valueBytes, [&named, &control, header, written] {
                              return [stream = std::make_shared<ValueStream>(header, named.held, written, control)] {
                                  return stream->next();
                              };
                          }});
    }
    return writeZip(out, inputs);
}

}  // namespace stridescope::io
