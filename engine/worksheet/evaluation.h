#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/functions/bound_call.h"
#include "engine/functions/settings.h"
#include "engine/syntax/parser.h"
#include "engine/values/operation.h"
#include "engine/values/value.h"

namespace stridescope {

/// Identifies a line, also while it is edited and moved.
using LineId = std::uint64_t;

struct Line {
    LineId id = 0;
    std::string text;

    bool operator==(const Line&) const = default;
};

/// Everything that decides what a worksheet computes.
struct Worksheet {
    std::vector<Line> lines;
    Settings settings;
    /// Where relative paths start. If empty, the working directory.
    std::filesystem::path folder;
};

/// The outcome of one line. It is immutable, and the same object for as long as the line need not be computed again.
struct LineResult {
    LineId id = 0;
    std::string text;
    LineKind kind = LineKind::Nothing;
    /// The names that it binds; for a write, the name that it writes through.
    std::vector<std::string> names;
    /// Empty on failure. For a write, the whole named tensor as it is afterwards.
    std::optional<Value> value;
    std::optional<Failure> failure;
    /// The line where the failure began. The failure's span lies in that line's text.
    LineId failureOrigin = 0;
    /// Its operations on tensors in the order of evaluation, so the outermost is last.
    std::vector<Operation> operations;
    /// Its calls of functions, in the same order, and how its value came from them. Empty on failure.
    std::vector<BoundCall> calls;
    DerivationPtr derivation;
    /// The versions that its writes made, in order. Empty on failure.
    std::vector<NodePtr> written;
    /// If it failed in a library's dialect: the storages and the lists that Python might have changed.
    std::vector<StorageId> spoiledStorages;
    std::vector<std::string> spoiledNames;
    /// Each name that it imports, and the dotted name that this stands for.
    std::vector<std::pair<std::string, std::string>> imports;
    /// The seeds of its random values.
    std::vector<std::uint64_t> seeds;
    /// The files that it loaded or looked for.
    std::vector<std::filesystem::path> files;
    /// Set if it failed before it came to a call that loads, so that `files` may lack some.
    bool mayLackFiles = false;
    /// How long it took, with the allocation of the result.
    double seconds = 0;

    /// The value, if that is a tensor.
    const Tensor* tensor() const { return value ? value->as<Tensor>() : nullptr; }
    /// The node of a `for` block that can be stepped, whether or not it ran. Else null.
    const Node* loop() const {
        const bool isBlock = !operations.empty() && operations.back().kind == OperationKind::Loop;
        return isBlock ? operations.back().result->node.get() : nullptr;
    }
    /// What the readers of its files had to guess, in whole sentences.
    std::vector<std::string> assumptions() const;
};

using LineResultPtr = std::shared_ptr<const LineResult>;

/// The results of a worksheet's lines, in order. Immutable, so it can be handed between threads.
class Evaluation {
public:
    /// A name as some line sees it.
    struct Binding {
        std::string name;
        /// The position of the line that bound it.
        std::size_t line = 0;
        /// Its value, with the writes before that point applied. Empty if the line failed.
        std::optional<Value> value;
    };

    Evaluation() = default;
    /// The last `waitingLines` results are left over from an earlier run, while this one is still under way.
    Evaluation(std::vector<LineResultPtr> lines, const Worksheet& worksheet, std::size_t waitingLines = 0);

    const std::vector<LineResultPtr>& lines() const { return lines_; }
    const Settings& settings() const { return settings_; }
    /// Where the relative paths of its lines start.
    const std::filesystem::path& folder() const { return folder_; }

    /// Whether this line has yet to be computed again. Its result is whole, but need not follow from the lines above.
    bool isWaiting(std::size_t position) const { return position + waitingLines_ >= lines_.size(); }

    /// The position of a line, from 0. People count lines from 1.
    std::optional<std::size_t> positionOf(LineId id) const;
    /// The result of a line, or null if there is no such line.
    LineResultPtr find(LineId id) const;

    /// Every name that a line put at this position would see, oldest first.
    std::vector<Binding> bindingsBefore(std::size_t position) const;
    /// The last binding of a name, as it stands at the end. It walks the lines: for many names, use `bindingsBefore`.
    std::optional<Binding> finalBinding(std::string_view name) const;

    /// The first name that was bound to a tensor over this storage, or empty.
    std::string ownerOf(StorageId storage) const;

private:
    std::vector<LineResultPtr> lines_;
    Settings settings_;
    std::filesystem::path folder_;
    std::size_t waitingLines_ = 0;
    std::unordered_map<LineId, std::size_t> positions_;
    std::unordered_map<StorageId, std::string> owners_;
};

using EvaluationPtr = std::shared_ptr<const Evaluation>;

}  // namespace stridescope
