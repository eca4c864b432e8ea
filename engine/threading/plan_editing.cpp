#include "engine/threading/plan_editing.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/bands/cutting.h"
#include "engine/core/integers.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"
#include "engine/worksheet/builtin_names.h"

namespace stridescope {
namespace {

const Expression* callWithin(const Expression& expression, TextSpan span) {
    if (expression.kind == Expression::Kind::Call && expression.span == span) return &expression;
    for (const Expression& child : expression.children) {
        if (const Expression* call = callWithin(child, span)) return call;
    }
    return nullptr;
}

/// The text between the brackets and commas of the argument list that opens after `from`.
std::vector<TextSpan> argumentSpans(std::string_view line, int from) {
    std::vector<TextSpan> spans;
    int depth = 0;
    for (const Token& token : tokenize(line)) {
        if (token.span.first < from || token.kind != TokenKind::Symbol) continue;
        const bool opens = token.text == "(" || token.text == "[";
        const bool closes = token.text == ")" || token.text == "]";
        if (depth == 1 && (closes || token.text == ",")) spans.back().end = token.span.first;
        if (depth == 1 && closes) break;
        if (depth == 0 ? opens : depth == 1 && token.text == ",") spans.push_back({token.span.end, token.span.end});
        depth = std::max(depth + (opens ? 1 : 0) - (closes ? 1 : 0), 0);
    }
    return spans;
}

/// Whether the call is `x.bands(...)`, not `bands(x, ...)` or `np.bands(x, ...)`. A bound name hides a module.
bool isMethodCall(const Expression& call, const LineResult& line, const Evaluation& evaluation) {
    const Expression& callee = call.children.front();
    if (callee.kind != Expression::Kind::Attribute) return false;
    const auto [first, end] = callee.children.front().span;
    const std::string owner = line.text.substr(first, end - first);
    return !isModule(owner) || std::ranges::count(evaluation.bindingsBefore(*evaluation.positionOf(line.id)), owner,
                                                  &Evaluation::Binding::name) > 0;
}

std::optional<CutCall> cutCallAt(const Evaluation& evaluation, const LineResult& line, TextSpan span) {
    const Statement statement = parseLine(line.text);
    const Expression* call = callWithin(statement.value, span);
    if (call == nullptr || call->children.size() < 2) return std::nullopt;
    const std::vector<TextSpan> arguments = argumentSpans(line.text, call->children.front().span.end);
    CutCall cut{line.id, line.text.substr(0, arguments.front().first), line.text.substr(arguments.back().end)};
    if (isMethodCall(*call, line, evaluation)) return cut;

    const auto named = std::ranges::find(call->children, "x", &Expression::keyword);
    const auto tensor = named == call->children.end() ? call->children.begin() + 1 : named;
    // `*arguments` may hold the cut as well as the tensor.
    if (tensor->kind == Expression::Kind::Starred) return std::nullopt;
    const auto [first, end] = arguments[tensor - call->children.begin() - 1];
    const std::string kept = line.text.substr(first, end - first);
    cut.before += kept.substr(kept.find_first_not_of(' ')) + ", ";
    return cut;
}

}  // namespace

BandRows rowsPerImage(const BandPlan& plan) {
    BandRows rows(plan.leafCount() / plan.geometry().images);
    for (std::size_t leaf = 0; leaf < rows.size(); ++leaf) rows[leaf] = plan.leaves()[leaf].rows;
    return rows;
}

Result<BandRows> withBorderMoved(BandRows rows, Index band, Index newRows) {
    if (band + 1 >= std::ssize(rows)) return fail(FailureKind::InvalidPlan, "The last band ends with its image.");
    const Index both = rows[band] + rows[band + 1];
    rows[band] = std::clamp<Index>(newRows, 1, both - 1);
    rows[band + 1] = both - rows[band];
    return rows;
}

Result<BandRows> withBandSplit(BandRows rows, Index band, std::optional<Index> upperRows) {
    if (rows[band] == 1) return fail(FailureKind::InvalidPlan, "One row is never split.");
    const Index upper = std::clamp<Index>(upperRows.value_or(rows[band] / 2), 1, rows[band] - 1);
    rows[band] -= upper;
    rows.insert(rows.begin() + band, upper);
    return rows;
}

Result<BandRows> withBandsMerged(BandRows rows, Index band) {
    if (rows.size() == 1) return fail(FailureKind::InvalidPlan, "This band is a whole image, and none crosses images.");
    band = std::min(band, std::ssize(rows) - 2);
    rows[band] += rows[band + 1];
    rows.erase(rows.begin() + band + 1);
    return rows;
}

std::string rowsText(const BandRows& rows) {
    return fmt::format("{}", fmt::join(rows, ", "));
}

Result<BandRows> parseRows(std::string_view text, const Shape& shape) {
    const auto rows = integersIn(text);
    if (!rows) return fail(FailureKind::InvalidPlan, "'{}' is not a number of rows.", rows.error());
    TRY(cutByRows(shape, *rows));
    return *rows;
}

std::optional<CutCall> CutCall::find(const Evaluation& evaluation, const BandPlanPtr& plan) {
    if (!plan) return std::nullopt;
    for (const LineResultPtr& line : evaluation.lines()) {
        for (const Operation& operation : line->operations) {
            if (operation.result && operation.result->plan() == plan && operation.name == "bands")
                return cutCallAt(evaluation, *line, operation.span);
        }
    }
    return std::nullopt;
}

std::string CutCall::lineWith(const BandRows& rows) const {
    return fmt::format("{}rows=[{}]{}", before, rowsText(rows), after);
}

}  // namespace stridescope
