#include "engine/io/npy_header.h"
#include "engine/io/readers.h"
#include "engine/io/value_stream.h"

namespace stridescope::io {

Result<TensorFilePtr> openNpy(const std::filesystem::path& path, const BufferPtr& content, RunControl& /*control*/) {
    NpyHeader header = TRY(located(parseNpyHeader(textOf(*content), std::ssize(content->bytes())), path));
    Member& member = header.member;
    member.name = path.stem().string();
    if (member.failure) member.failure = located(*member.failure, path);
    auto file = std::make_shared<PackedFile>(path, content, false);
    file->place(std::move(member), header.packing);
    return file;
}

Status writeNpy(std::FILE* out, const std::vector<NamedTensor>& tensors, RunControl& control) {
    if (tensors.size() != 1) {
        return fail(FailureKind::InvalidArgument, "A .npy file holds one tensor, not {}. Save them as an archive.",
                    tensors.size());
    }
    const HeldTensor& held = tensors[0].held;
    const DType written = npyTypeFor(held.tensor.dtype);
    return ValueStream(npyHeaderFor(written, held.tensor.shape()), held, written, control).writeTo(out);
}

}  // namespace stridescope::io
