#include "engine/worksheet/evaluator.h"

#include <algorithm>
#include <chrono>

#include "engine/core/limits.h"
#include "engine/ops/node.h"
#include "engine/worksheet/interpreter.h"

namespace stridescope {

struct Evaluator::CachedLine {
    LineResultPtr result;
    std::vector<NameBindingPtr> bindings;
    Dependencies dependencies;
    std::vector<std::pair<std::filesystem::path, platform::FileStamp>> files;
    /// False if it was only checked, and not computed.
    bool isComplete = true;

    bool holdsFor(const Line& line, const Scope& scope) const {
        return result->text == line.text && dependencies.holdIn(scope) &&
               std::ranges::all_of(files,
                                   [](const auto& file) { return platform::stampOf(file.first) == file.second; });
    }
};

namespace {

/// Computes the tensors of a line's value. A failure is put on the first operation that is too large, else the last.
Status materializeLine(const Value& value, CallContext& context) {
    const auto* sequence = value.as<Sequence>();
    for (const Value& item : sequence != nullptr ? std::span<const Value>(*sequence->items) : std::span(&value, 1)) {
        const auto* tensor = item.as<Tensor>();
        if (tensor == nullptr) continue;
        Result<StoragePtr> values = materialize(tensor->node, context.control, context.settings.schedule);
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

Evaluator::CachedLine computeLine(const Line& line, const Scope& scope, CallContext context, bool materializes) {
    const auto began = std::chrono::steady_clock::now();
    Statement statement = parseLine(line.text);
    auto result = std::make_shared<LineResult>(LineResult{line.id, line.text});
    if (statement.kind == LineKind::Nothing) return {result};

    Interpreter interpreter(line.text, scope, context);
    Result<Value> value = context.control.check().and_then([&] { return interpreter.run(statement); });
    if (const Status computed = value && materializes ? materializeLine(*value, context) : Status(); !computed)
        value = Failed(computed.error());
    if (value) {
        result->value = *std::move(value);
    } else {
        Failure& failure = result->failure.emplace(std::move(value).error());
        if (failure.operation.empty()) failure.operation = statement.kind == LineKind::Write ? "write" : "assign";
        result->failureOrigin = interpreter.failureOrigin().value_or(line.id);
    }
    result->kind = statement.kind;
    result->names = std::move(statement.names);
    result->operations = std::move(context.operations);
    for (const auto& [path, stamp] : context.files) result->files.push_back(path);
    result->seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return {result, Scope::bindingsOf(result), std::move(interpreter.dependencies()), std::move(context.files),
            materializes};
}

Evaluator::CachedLine computeRepeatedly(const Line& line, const Scope& scope, const CallContext& context,
                                        const Evaluator::Options& options) {
    Evaluator::CachedLine computed = computeLine(line, scope, context, options.materializes);
    if (computed.result->kind == LineKind::Write || computed.result->failure) return computed;
    double shortest = computed.result->seconds;
    for (int round = 1; round < options.repeat; ++round) {
        // Dropped first, so that there are never two of the result.
        computed = {};
        computed = computeLine(line, scope, context, options.materializes);
        shortest = std::min(shortest, computed.result->seconds);
    }
    std::const_pointer_cast<LineResult>(computed.result)->seconds = shortest;
    return computed;
}

}  // namespace

std::map<std::filesystem::path, platform::FileStamp> Evaluator::filesAsRead() const {
    std::map<std::filesystem::path, platform::FileStamp> files;
    for (const auto& [id, line] : cache_) {
        if (line) files.insert(line->files.begin(), line->files.end());
    }
    return files;
}

Result<EvaluationPtr> Evaluator::evaluate(const Worksheet& worksheet, RunControl& control, const Options& options) {
    TRY(checkLimit("lines", std::ssize(worksheet.lines), limits::kLines));
    TRY(worksheet.settings.check());
    memory::setLimit(worksheet.settings.memoryLimit.value_or(memory::defaultLimit()));
    if (worksheet.settings != settings_ || worksheet.folder != folder_) cache_.clear();
    settings_ = worksheet.settings;
    folder_ = worksheet.folder;

    std::map<std::filesystem::path, std::shared_ptr<const io::TensorFile>> openFiles;
    const CallContext context{settings_, folder_, control, openFiles};
    decltype(cache_) kept;
    std::vector<LineResultPtr> results;
    Scope scope;
    for (const Line& line : worksheet.lines) {
        std::shared_ptr<const CachedLine>& cached = cache_[line.id];
        std::shared_ptr<const CachedLine> current = cached;
        if (!current || (options.materializes && !current->isComplete) || !current->holdsFor(line, scope)) {
            if (options.onLineStarted) options.onLineStarted(results.size(), results);
            current = std::make_shared<CachedLine>(computeRepeatedly(line, scope, context, options));
            // What was cancelled is not kept, so the result from before may serve again.
            if (!current->result->failure || current->result->failure->kind != FailureKind::Cancelled) cached = current;
        }
        if (cached) kept.emplace(line.id, cached);
        scope.add(*current->result, current->bindings);
        results.push_back(current->result);
    }
    cache_ = std::move(kept);
    return std::make_shared<const Evaluation>(std::move(results), settings_);
}

}  // namespace stridescope
