#include "engine/worksheet/loop_lowering.h"

#include <algorithm>
#include <array>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/ops/copy.h"
#include "engine/ops/loop_runner.h"
#include "engine/ops/views.h"
#include "engine/syntax/loop_syntax.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

std::span<const Expression> subscriptItemsOf(const Expression& subscript) {
    const Expression& index = subscript.children.back();
    return index.kind == Expression::Kind::Tuple ? std::span(index.children) : std::span(&index, 1);
}

/// Whether its brackets could hold nothing but integers.
bool mayNameCell(const Expression& expression) {
    using Kind = Expression::Kind;
    return expression.kind == Kind::Subscript &&
           std::ranges::none_of(subscriptItemsOf(expression), [](const Expression& item) {
               return item.kind == Kind::Slice || item.kind == Kind::Ellipsis || item.kind == Kind::List ||
                      item.kind == Kind::Starred || (item.kind == Kind::Name && item.text == "None");
           });
}

/// The code of a text on one line, without its comments.
std::string onOneLine(std::string_view text) {
    std::string line;
    int end = 0;
    for (const Token& token : tokenize(text)) {
        if (token.span.first > end && !line.ends_with(' ')) line += ' ';
        if (token.kind != TokenKind::Comment && token.text != "\\") line += token.text;
        end = token.span.end;
    }
    return line;
}

}  // namespace

LoopLowering::LoopLowering(Interpreter& interpreter, const Statement& block)
    : interpreter_(interpreter), context_(interpreter.context_), block_(block), extents_(block.loops.size(), 1) {}

Failed LoopLowering::notOffered(TextSpan span, std::string_view construct, std::string_view advice) const {
    return notOfferedInLoop(interpreter_.text_, span, construct, advice);
}

Result<Argument> LoopLowering::run() {
    TRY(findTarget());
    const std::vector<std::string> names = counterNamesOf(interpreter_.text_);
    for (const LoopHead& head : block_.loops) TRY(addLoop(head));
    for (LoopCounter& counter : statement_.counters) {
        counter.values.shape = extents_;
        counter.id = static_cast<int>(std::ranges::find(names, counter.name) - names.begin());
    }
    const WrittenCell target = TRY(cellOf(block_.target));
    const Value& into = target.tensor.value;
    if (into.as<Tensor>()->storageId() != target_)
        return notOffered(block_.target.span, "A write to a copy, which no name would see,", "Give it a name first.");
    if (into.as<Tensor>()->node->plan())
        return notOffered(block_.target.span, "A banded target", "Join its bands with gather() first.");
    if (into.isReadOnly || into.isNumPyScalar()) {
        return notOffered(
            block_.target.span,
            into.isReadOnly ? "A write to a view that can only be read" : "A write to a scalar of NumPy's",
            "Write to an array, such as np.zeros(()).");
    }

    // Python evaluates the subscripts of `+=` first, and those of `=` last.
    const StepValue before = block_.sign.empty() ? StepValue{target.tensor} : addRead(target);
    std::optional<ops::LoopAccess> written = block_.sign.empty() ? std::nullopt : std::optional(reads_.back());
    TRY(findLeaves(block_.value));
    if (!written) written = accessOf(target);
    TRY(checkLimit("cells in one statement", std::ssize(reads_), limits::kStatementTerms));

    const std::array kept{context_.operations.size(), context_.calls.size()};
    Result<StepExpression> value = statementValue(before);
    for (const Operation& dropped : std::span(context_.operations).subspan(kept[0])) {
        for (const std::string& difference : dropped.differences) {
            if (std::ranges::count(differences_, difference) == 0) differences_.push_back(difference);
        }
    }
    context_.operations.resize(kept[0]);
    context_.calls.resize(kept[1]);
    statement_.value = TRY(std::move(value));
    if (!context_.seeds.empty() || !context_.written.empty()) {
        return notOffered(block_.value.span, context_.seeds.empty() ? "A second write" : "Drawing random numbers",
                          "Do that on a line of its own, above the block.");
    }
    statement_.text = fragments();
    return finish(target, *written);
}

Status LoopLowering::findTarget() {
    const Expression& root = rootOf(block_.target);
    const Argument named = TRY(interpreter_.evaluate(root));
    const auto* tensor = named.value.as<Tensor>();
    if (tensor == nullptr || std::ranges::count(block_.loops, root.text, &LoopHead::counter) > 0) {
        return notOffered(root.span, fmt::format("Assigning to {}, which is no tensor,", root.text),
                          fmt::format("Make it one above the block, as in {} = zeros(()).", root.text));
    }
    interpreter_.targets_.push_back(target_ = tensor->storageId());
    return {};
}

Result<LoopLowering::WrittenCell> LoopLowering::cellOf(const Expression& expression) {
    std::vector<const Expression*> brackets;
    const Expression* base = &expression;
    for (; mayNameCell(*base); base = &base->children.front()) brackets.insert(brackets.begin(), base);
    const bool isFlatIndex = isFlat(*base);
    if (isFlatIndex) base = &base->children.front();
    if (mentionsCounter(*base) || (brackets.empty() && expression.kind != Expression::Kind::Name))
        return notOffered(base->span, "A slice or a tensor that changes with the counters",
                          "Name one cell, as in a[i, j].");

    WrittenCell cell{&expression, TRY(interpreter_.evaluate(*base))};
    while (cell.tensor.value.as<Sequence>() != nullptr && !brackets.empty() &&
           !varies(brackets.front()->children.back())) {
        cell.tensor = TRY(interpreter_.evaluate(*brackets.front()));
        brackets.erase(brackets.begin());
    }
    auto* tensor = std::get_if<Tensor>(&cell.tensor.value.content);
    if (tensor == nullptr) {
        return notOffered(base->span, fmt::format("An index into {}", cell.tensor.value.kindName()),
                          "Make it a tensor above the block.");
    }
    if (tensor->storageId() != target_ && mentionsTarget(*base) && &expression != &block_.target)
        return notOffered(base->span, "Reading another cell of the target", "Read from a copy with a name of its own.");
    if (tensor->storageId() != target_) *tensor = ops::gathered(*tensor);
    if (isFlatIndex) {
        *tensor = TRY(ops::viewAs(*tensor, {tensor->count()}));
        cell.tensor.label += ".flat";
    }
    Index given = 0;
    for (const Expression* bracket : brackets) given += std::ssize(subscriptItemsOf(*bracket));
    if (given != tensor->rank()) {
        return notOffered(expression.span,
                          fmt::format("{}, with {} for {},", interpreter_.labelOf(expression.span),
                                      countText(given, "index", "indices"), countText(tensor->rank(), "axis", "axes")),
                          "A step names one cell of each tensor.");
    }
    for (const Expression* bracket : brackets) {
        for (const Expression& item : subscriptItemsOf(*bracket)) TRY(addSubscript(cell, item));
    }
    cell.tensor.derivation = TRY(context_.derivationOf(cell.tensor));
    return cell;
}

Status LoopLowering::addSubscript(WrittenCell& cell, const Expression& item) {
    const auto axis = static_cast<int>(cell.positions.size());
    if (item.kind == Expression::Kind::Subscript && mentionsCounter(item)) {
        WrittenCell& index = cell.indices.emplace_back(TRY(cellOf(item)));
        index.axis = axis;
        if (!index.indices.empty())
            return notOffered(item.span, "An index that is itself looked up",
                              "Look it up above the block, as in p[q].");
        cell.positions.push_back(constantOf(0));
        return {};
    }
    Layout& position = cell.positions.emplace_back(TRY(affineOf(item)));
    position.shape = extents_;
    // What is negative at every step counts from the end.
    const Index extent = cell.tensor.value.as<Tensor>()->shape()[axis];
    if (const Reach reach = reachOf(position); reach.highest < 0 && position.offset >= -extent)
        position.offset += extent;
    return {};
}

ops::LoopAccess LoopLowering::accessOf(const WrittenCell& cell) {
    ops::LoopAccess access{cell.tensor.label, *cell.tensor.value.as<Tensor>()};
    access.subscripts.reserve(cell.positions.size());
    for (const Layout& position : cell.positions) access.subscripts.push_back({position});
    for (const WrittenCell& index : cell.indices) {
        addRead(index);
        access.subscripts[index.axis].read = static_cast<int>(reads_.size()) - 1;
    }
    return access;
}

StepValue LoopLowering::addRead(const WrittenCell& cell) {
    ops::LoopAccess access = accessOf(cell);
    const StepExpression leaf{StepExpression::Kind::Read, access.tensor.dtype, static_cast<int>(reads_.size())};
    reads_.push_back(std::move(access));
    derivations_.push_back(cell.tensor.derivation);
    StepValue value = StepValue::standingFor(leaf, cell.tensor.value.library);
    value.argument.span = cell.whole->span;
    value.argument.label = interpreter_.labelOf(cell.whole->span);
    return value;
}

Status LoopLowering::findLeaves(const Expression& expression) {
    const auto read = [&](const WrittenCell& cell) -> Status {
        leaves_[&expression] = addRead(cell);
        marks_.push_back({expression.span, {.read = static_cast<int>(reads_.size()) - 1}});
        return {};
    };
    if (const std::optional<int> loop = counterOf(expression)) {
        StepValue& value = leaves_[&expression] =
            StepValue::standingFor({StepExpression::Kind::Counter, DType::Int64, *loop}, Dialect::Stridescope);
        const Reach reach = reachOf(statement_.counters[*loop].values);
        value.lowest = static_cast<double>(reach.lowest);
        value.highest = static_cast<double>(reach.highest);
        value.argument.label = expression.text;
        marks_.push_back({expression.span, {expression.text, std::nullopt, loop}});
        return {};
    }
    const bool isSubscript = expression.kind == Expression::Kind::Subscript;
    if (varies(expression)) {
        if (isSubscript || expression.kind == Expression::Kind::Name) return read(TRY(cellOf(expression)));
        for (const Expression& child : expression.children) {
            const bool isCallee = expression.kind == Expression::Kind::Call && &child == expression.children.data();
            for (const Expression& part : isCallee ? std::span(child.children) : std::span(&child, 1))
                TRY(findLeaves(part));
        }
        return {};
    }
    if (isSubscript && expression.children.front().kind == Expression::Kind::Name) {
        if (const Result<WrittenCell> cell = cellOf(expression)) return read(*cell);
    }
    Argument constant = TRY(interpreter_.evaluate(expression));
    const auto* tensor = constant.value.as<Tensor>();
    if (tensor == nullptr) {
        leaves_[&expression] = StepValue::constant(std::move(constant));
        return {};
    }
    if (tensor->rank() > 0) {
        return notOffered(expression.span,
                          fmt::format("{}, a whole tensor of shape {},", constant.label, tupleText(tensor->shape())),
                          "A step names one cell of each tensor.");
    }
    constant.derivation = TRY(context_.derivationOf(constant));
    return read({&expression, std::move(constant)});
}

std::vector<LoopStatement::Fragment> LoopLowering::fragments() const {
    const Expression& value = block_.value;
    const bool bindsTighter = (block_.sign == "+" || block_.sign == "-") && value.text.find_first_of("*/%") == 0;
    const bool needsBrackets = !block_.sign.empty() && value.children.size() > 1 && !bindsTighter &&
                               (value.kind == Expression::Kind::Operator || value.kind == Expression::Kind::Comparison);
    std::vector<LoopStatement::Fragment> all;
    if (!block_.sign.empty()) {
        const auto target =
            std::ranges::find(reads_, target_, [](const auto& read) { return read.tensor.storageId(); });
        all = {{.read = static_cast<int>(target - reads_.begin())},
               {fmt::format(" {} {}", block_.sign, needsBrackets ? "(" : "")}};
    }
    int end = value.span.first;
    for (const auto& [span, fragment] : marks_) {
        all.push_back({onOneLine(interpreter_.text_.substr(end, span.first - end))});
        all.push_back(fragment);
        end = span.end;
    }
    all.push_back({onOneLine(interpreter_.text_.substr(end, value.span.end - end)) + (needsBrackets ? ")" : "")});
    return all;
}

Result<Argument> LoopLowering::finish(const WrittenCell& target, const ops::LoopAccess& written) {
    const Tensor result = TRY(ops::loop(std::move(statement_), reads_, written, context_.control));
    Operation operation{.kind = OperationKind::Loop,
                        .name = "for",
                        .span = {block_.loops.front().span.first, block_.value.span.end},
                        .label = written.label,
                        .result = result};
    operation.differences = std::move(differences_);
    operation.operands.reserve(reads_.size());
    for (const ops::LoopAccess& read : reads_) {
        operation.operands.push_back({read.label, read.tensor});
        const std::vector<Tensor>& sources = read.tensor.node->operands();
        if (!sources.empty() && sources.front().plan() && !read.tensor.node->record())
            operation.notes.push_back(fmt::format("{} is banded, so it is gathered first.", read.label));
    }
    if (!LoopRunner::kernelOf(*result.node).isCompiled()) operation.notes.emplace_back(kInterpretedNote);
    Status runs = result.node->checkAccesses();
    if (!runs) {
        Failure& failure = runs.error();
        const int culprit = failure.access ? failure.access->operand : -1;
        const auto mark =
            std::ranges::find_if(marks_, [&](const auto& marked) { return marked.second.read >= culprit; });
        const bool isTarget =
            culprit < 0 || mark == marks_.end() || (!block_.sign.empty() && culprit <= std::ssize(target.indices));
        failure.operation = operation.name;
        failure.span = isTarget ? block_.target.span : mark->first;
        operation.failure = failure;
    }
    TRY(context_.keep(std::move(operation)));
    TRY(runs);
    context_.written.push_back(result.node);

    Argument named = TRY(interpreter_.evaluate(rootOf(block_.target)));
    derivations_.push_back(target.tensor.derivation);
    named.derivation = TRY(context_.keep(Derivation{.kind = Derivation::Kind::Sequence, .parts = derivations_}));
    return named;
}

}  // namespace stridescope
