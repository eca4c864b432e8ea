#include "engine/worksheet/evaluator.h"

#include "engine/core/limits.h"
#include "engine/core/out_of_memory.h"
#include "engine/storage/memory.h"
#include "engine/worksheet/line_computer.h"

namespace stridescope {
namespace {

using CachedLinePtr = std::shared_ptr<const Evaluator::CachedLine>;
using LineCache = std::unordered_map<LineId, CachedLinePtr>;

OpenFiles filesOpenIn(const LineCache& cache) {
    OpenFiles openFiles;
    for (const auto& [id, line] : cache) {
        if (!line) continue;
        for (const UsedFile& file : line->files) openFiles.inherit(file);
    }
    return openFiles;
}

/// One walk down a worksheet.
class Evaluating {
public:
    Evaluating(const Worksheet& worksheet, const Evaluator::Options& options, LineCache cache, RunControl& control)
        : worksheet_(worksheet),
          options_(options),
          earlier_(std::move(cache)),
          openFiles_(filesOpenIn(earlier_)),
          computer_(worksheet, options, openFiles_, control),
          kept_(worksheet.lines.size()) {
        results_.reserve(options.given.size() + worksheet.lines.size());
        for (const LineResultPtr& given : options.given) {
            scope_.add(given, Scope::bindingsOf(given));
            results_.push_back(given);
        }
    }

    /// Gives `cache` the lines of this worksheet that may serve again.
    EvaluationPtr run(LineCache& cache) && {
        for (const Line& line : worksheet_.lines) {
            if (!runsOutOfMemory([&] { record(line, resultOf(line)); })) continue;
            ballast_ = std::vector<std::byte>();
            record(line, std::make_shared<Evaluator::CachedLine>(LineComputer::refuse(line, outOfMemory().value())));
        }
        ballast_ = std::vector<std::byte>();
        cache = std::move(kept_);
        return std::make_shared<const Evaluation>(std::move(results_), worksheet_);
    }

private:
    CachedLinePtr resultOf(const Line& line) {
        constexpr std::size_t kBallastPerLine = 1500;
        constexpr std::size_t kMinBallast = std::size_t{64} << 10;
        constexpr std::size_t kMaxBallast = std::size_t{32} << 20;
        const CachedLinePtr& cached = earlier_[line.id];
        if (cached && (cached->isComplete || !options_.materializes) && cached->holdsFor(line, scope_, openFiles_))
            return cached;
        if (options_.onLineStarted) options_.onLineStarted(results_.size(), results_);
        ballast_.reserve(std::min(kMinBallast + worksheet_.lines.size() * kBallastPerLine, kMaxBallast));
        return std::make_shared<Evaluator::CachedLine>(computer_.compute(line, scope_));
    }

    void record(const Line& line, const CachedLinePtr& current) {
        // What was cancelled is not kept, so the result from before may serve again.
        const std::optional<Failure>& failure = current->result->failure;
        CachedLinePtr& cached = earlier_[line.id];
        if (!failure || failure->kind != FailureKind::Cancelled) cached = current;
        if (cached) kept_[line.id] = cached;
        scope_.add(current->result, current->bindings);
        results_.push_back(current->result);
    }

    const Worksheet& worksheet_;
    const Evaluator::Options& options_;
    LineCache earlier_;
    OpenFiles openFiles_;
    LineComputer computer_;
    LineCache kept_;
    Scope scope_;
    std::vector<LineResultPtr> results_;
    /// Never touched. No line is computed without it, and it is given up when the system has no more memory, so that
    /// there is room for the lines that then fail.
    std::vector<std::byte> ballast_;
};

}  // namespace

std::map<std::filesystem::path, platform::FileStamp> Evaluator::filesAsRead() const {
    std::map<std::filesystem::path, platform::FileStamp> files;
    for (const auto& [id, line] : cache_) {
        if (!line) continue;
        for (const UsedFile& file : line->files) files.emplace(file.path, file.stamp);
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

    // If there is no memory even for failed lines, the cache is lost, which frees some.
    return catchingOutOfMemory([&]() -> Result<EvaluationPtr> {
        return Evaluating(worksheet, options, std::exchange(cache_, {}), control).run(cache_);
    });
}

}  // namespace stridescope
