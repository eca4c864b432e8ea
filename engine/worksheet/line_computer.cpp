#include "engine/worksheet/line_computer.h"

#include <algorithm>
#include <chrono>

#include "engine/core/text.h"
#include "engine/core/utf8.h"
#include "engine/ops/loop_runner.h"
#include "engine/values/footprint.h"
#include "engine/worksheet/builtin_names.h"
#include "engine/worksheet/interpreter.h"

namespace stridescope {
namespace {

using CachedLine = Evaluator::CachedLine;

/// A result, its bindings and its dependencies, without their values and operations.
constexpr Index kBytesPerLine = 1200;

/// Computes the tensors of a line's value. A failure is put on the first operation that is too large, else the last.
Status materializeLine(const Value& value, CallContext& context) {
    std::vector<NodePtr> nodes = context.written;
    for (const Value& item : value.itemsOrSelf()) {
        if (const auto* tensor = item.as<Tensor>()) nodes.push_back(tensor->node);
    }
    for (const NodePtr& node : nodes) {
        Result<StoragePtr> values = materialize(node, context.control, context.settings.schedule);
        if (values) continue;
        if (context.operations.empty()) return Failed(values.error());
        const auto blamed =
            std::find_if(context.operations.begin(), context.operations.end() - 1, [](const Operation& operation) {
                return !operation.result->node->stored() && !memory::checkFits(operation.result->node->bytes());
            });
        values.error().operation = blamed->name;
        values.error().span = blamed->span;
        blamed->failure = values.error();
        return Failed(values.error());
    }
    return {};
}

/// Fails a block that would take long, unless it is wanted all the same.
Status checkWorthRunning(Operation& block, const Line& line, const Evaluator::Options& options) {
    const Node& node = *block.result->node;
    const double seconds = LoopRunner::predictedSeconds(node);
    if (seconds <= LoopRunner::kLongSeconds || !options.mayRunLong || options.mayRunLong(line)) return {};
    block.failure = {FailureKind::NotRun,
                     fmt::format("Its {} are predicted to take {}, so it has not been run. It can be stepped.",
                                 countText(countOf(node.nest().extents), "step"), longDurationText(seconds)),
                     block.name};
    return Failed(*block.failure);
}

Result<Argument> valueOfLine(const Line& line, Statement& statement, Interpreter& interpreter, CallContext& context,
                             const Evaluator::Options& options) {
    Argument made = TRY(interpreter.run(statement));
    if (!statement.loops.empty()) TRY(checkWorthRunning(context.operations.back(), line, options));
    made.derivation = TRY(context.derivationOf(made));
    TRY(context.reservation.grow(kBytesPerLine + footprintOf(made.value)));
    if (options.materializes) TRY(materializeLine(made.value, context));
    return made;
}

/// A message may quote a tuple of a million numbers, and each line that depends on this one gets a copy.
void abridge(Failure& failure) {
    constexpr std::size_t kKeptAtEachEnd = 700;
    constexpr std::size_t kLongestOperation = 80;
    if (const std::string_view message = failure.message; message.size() > 3 * kKeptAtEachEnd) {
        const auto* end = std::find_if_not(message.end() - kKeptAtEachEnd, message.end(), utf8::isContinuation);
        failure.message = utf8::shortened(message, kKeptAtEachEnd).append(end, message.end());
        failure.message.shrink_to_fit();
    }
    if (failure.operation.size() > kLongestOperation) {
        failure.operation = utf8::shortened(failure.operation, kLongestOperation);
        failure.operation.shrink_to_fit();
    }
}

LineResult resultOf(const Line& line, Statement statement, Result<Argument> value, std::optional<LineId> origin,
                    std::size_t filesNamed) {
    LineResult result{line.id, line.text, statement.kind, std::move(statement.names)};
    if (statement.kind == LineKind::Nothing) return result;
    if (value) {
        result.value = std::move(value->value);
        result.derivation = std::move(value->derivation);
        return result;
    }
    Failure& failure = result.failure.emplace(std::move(value).error());
    if (failure.operation.empty()) failure.operation = statement.kind == LineKind::Write ? "write" : "assign";
    abridge(failure);
    result.failureOrigin = origin.value_or(line.id);
    result.mayLackFiles = statement.loadCalls != filesNamed;
    return result;
}

}  // namespace

bool Evaluator::CachedLine::holdsFor(const Line& line, const Scope& scope, OpenFiles& openFiles) const {
    return result->text == line.text && dependencies.holdIn(scope) &&
           std::ranges::all_of(files, [&](const UsedFile& file) { return openFiles.stampOf(file.path) == file.stamp; });
}

CachedLine LineComputer::refuse(const Line& line, const Failure& failure) {
    const auto result =
        std::make_shared<LineResult>(resultOf(line, refusedLine(line.text, failure), Failed(failure), std::nullopt, 0));
    return {result, Scope::bindingsOf(result), {}, {}, false};
}

CachedLine LineComputer::computeOnce(const Line& line, const Scope& scope) {
    const auto began = std::chrono::steady_clock::now();
    Statement statement = parseLine(line.text);
    if (statement.kind == LineKind::Nothing) {
        // The default dialect takes no notice of modules that it lacks.
        std::erase_if(statement.imports, [&](const auto& imported) {
            return worksheet_.settings.dialect == Dialect::Stridescope && !valueOfSymbol(imported.second);
        });
        const auto result = std::make_shared<LineResult>(
            LineResult{.id = line.id, .text = line.text, .imports = std::move(statement.imports)});
        return {result, Scope::bindingsOf(result)};
    }

    CallContext context{worksheet_.settings, worksheet_.folder, control_, openFiles_};
    Interpreter interpreter(line.text, scope, context);
    Result<Argument> value = valueOfLine(line, statement, interpreter, context, options_);
    LineResult result =
        resultOf(line, std::move(statement), std::move(value), interpreter.failureOrigin(), context.files.size());
    // A line that filled the memory with its operations gives it back to the other lines.
    if (result.failure && result.failure->kind == FailureKind::CapacityExceeded &&
        context.reservation.bytes() > Reservation::kAllowance / 64) {
        context.reservation = {};
        result.mayLackFiles |= !context.files.empty();
        context.files = std::vector<UsedFile>();
    } else {
        result.operations = std::move(context.operations);
    }
    if (!result.failure) {
        result.calls = std::move(context.calls);
        result.written = std::move(context.written);
        result.seeds = std::move(context.seeds);
    } else if (worksheet_.settings.dialect != Dialect::Stridescope) {
        interpreter.spoil(result);
    }
    if (result.failure && !result.operations.empty() && result.operations.back().failure)
        abridge(*result.operations.back().failure);
    for (const UsedFile& file : context.files) result.files.push_back(file.path);
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    const LineResultPtr shared = sharedWith(std::move(result), std::move(context.reservation));
    return {shared, Scope::bindingsOf(shared), std::move(interpreter.dependencies()), std::move(context.files),
            options_.materializes};
}

CachedLine LineComputer::compute(const Line& line, const Scope& scope) {
    if (const Status wanted = control_.check(); !wanted) return refuse(line, wanted.error());
    CachedLine computed = computeOnce(line, scope);
    if (computed.result->kind == LineKind::Write || computed.result->failure) return computed;
    double shortest = computed.result->seconds;
    for (int round = 1; round < options_.repeat; ++round) {
        // Dropped first, so that there are never two of the result.
        computed = {};
        computed = computeOnce(line, scope);
        shortest = std::min(shortest, computed.result->seconds);
    }
    std::const_pointer_cast<LineResult>(computed.result)->seconds = shortest;
    return computed;
}

}  // namespace stridescope
