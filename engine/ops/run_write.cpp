#include "engine/kernels/block_reader.h"
#include "engine/ops/run.h"
#include "engine/traversal/cursor.h"

namespace stridescope {
namespace {

Status scatterBlock(StorageEditor& editor, const Layout& target, const Block& block, const std::byte* values,
                    Index size) {
    Status status;
    forEachRun(target, block.first, block.count, [&](const Cursor::Run& run) {
        const Index together = run.stride == 1 ? run.count : 1;
        for (Index cell = 0; cell < run.count && status; cell += together) {
            status = editor.write((run.address + cell * run.stride) * size,
                                  {values, static_cast<std::size_t>(together * size)});
            values += together * size;
        }
    });
    return status;
}

/// On one thread and in the written order, so that of two cells at one address the later wins.
Result<StoragePtr> writeOverPages(Run& run) {
    RunRecord& record = run.record;
    const Pass& pass = record.pass;
    record.loop = pass.loop();
    record.partition = {record.loop.tileCount(), 1};

    const Layout target = pass.output.merged();
    BlockReader reader(*run.inputs.front(), pass.inputs.front().dtype, pass.inputs.front().layout);
    StorageEditor editor(*run.inputs.back(), pass.dtype);
    Status status;
    TRY(forEachTile(run, 1, [&](Index tile, Index, int) {
        record.loop.forEachBlock(record.loop.tileAt(tile), [&](const Block& block) {
            if (!status) return;
            const auto* values = static_cast<const std::byte*>(reader.readAs(pass.dtype, block.first, block.count));
            status = scatterBlock(editor, target, block, values, sizeOf(pass.dtype));
        });
    }));
    TRY(status);
    return std::move(editor).finish();
}

Status copyPrevious(const Run& run, std::byte* output) {
    const Storage& previous = *run.inputs.back();
    // Loose bools are copied as bytes, so that a view of them as uint8 does not change.
    const DType dtype = previous.dtype() == DType::Bool ? DType::UInt8 : previous.dtype();
    Tensor whole = Tensor::over(run.node.operands().front().node).storageView();
    whole.dtype = dtype;
    RunRecord record{Pass{.inputs = {whole}, .output = whole.layout, .dtype = dtype}};
    Run copy{run.node, record, {run.inputs.back()}, run.control, run.policy};
    return sweepInto(output, copy);
}

}  // namespace

Result<StoragePtr> runWrite(Run& run) {
    const Node& node = run.node;
    const Tensor& target = node.operands().front();
    if (run.record.pass.keepsWrittenOrder) return writeOverPages(run);

    auto buffer = TRY(ResultBuffer::allocate(node.bytes()));
    if (target.bytes() < node.bytes()) TRY(copyPrevious(run, buffer->data()));
    TRY(sweepInto(buffer->data(), run));
    const bool hasLooseBools = run.inputs.back()->encoding().hasLooseBools || target.dtype != node.dtype();
    return std::make_shared<Storage>(node.dtype(), node.count(), std::move(buffer), 0,
                                     Encoding{.hasLooseBools = hasLooseBools});
}

}  // namespace stridescope
