#include "engine/core/text.h"

#include "engine/functions/table/table.h"
#include "engine/ops/promotion.h"
#include "engine/ops/views.h"
#include "engine/values/footprint.h"
#include "engine/values/plain_values.h"
#include "engine/worksheet/interpreter.h"

namespace stridescope {

Result<Value> Interpreter::run(Statement& statement) {
    if (statement.failure) return Failed(*statement.failure);
    if (statement.kind != LineKind::Write) return runBinding(statement);

    const Expression& root = rootOf(statement.target);
    const Argument named = TRY(argumentOf(root));
    if (const auto* tensor = named.value.as<Tensor>()) return runWrite(statement, *tensor);
    if (&root != &statement.target) {
        return fail(FailureKind::TypeMismatch, "{} is {}, and only a tensor can be written to.", named.label,
                    named.value.kindName());
    }
    statement.kind = LineKind::Binding;
    const Argument right = TRY(argumentOf(statement.value));
    return applyOperator(statement.sign, {named, right}, {root.span.first, statement.value.span.end});
}

Result<Value> Interpreter::runBinding(const Statement& statement) {
    const TextSpan span = statement.value.span;
    Result<Value> evaluated = evaluate(statement.value);
    // A run that leaves its storage can still be stepped, under the name that it would have had.
    std::vector<Operation>& operations = context_.operations;
    if (!evaluated && statement.names.size() == 1 && !operations.empty() && operations.back().span == span)
        operations.back().label = statement.names.front();
    Value value = TRY(std::move(evaluated));
    if (!statement.unpacks) {
        TRY(present(value, statement.names.empty() ? labelOf(span) : statement.names.front(), span));
        return value;
    }
    const auto* sequence = value.as<Sequence>();
    if (sequence == nullptr)
        return fail(FailureKind::TypeMismatch, "Several names take a tuple, not {}.", value.kindName());
    if (sequence->items->size() != statement.names.size()) {
        return fail(FailureKind::InvalidArgument, "{} cannot take {}: {}.",
                    countText(std::ssize(statement.names), "name"), countText(std::ssize(*sequence->items), "value"),
                    value.text());
    }
    std::vector<Value> items;
    for (const std::string& name : statement.names) {
        const Value& item = items.emplace_back(current((*sequence->items)[items.size()]));
        TRY(context_.reservation.grow(footprintOf(item)));
        TRY(present(item, name, span));
    }
    return items.size() == 1 ? items.front() : checkedSequence(std::move(items), false);
}

Status Interpreter::present(const Value& value, std::string label, TextSpan span) {
    const auto* tensor = value.as<Tensor>();
    if (tensor == nullptr) return {};
    std::vector<Operation>& operations = context_.operations;
    const Tensor* last = operations.empty() || !operations.back().result ? nullptr : &*operations.back().result;
    if (last == nullptr || last->node != tensor->node || last->layout != tensor->layout ||
        last->dtype != tensor->dtype) {
        TRY(context_.keep({.name = "name", .span = span, .operands = {{labelOf(span), *tensor}}, .result = *tensor}));
    }
    operations.back().label = std::move(label);
    return {};
}

Result<Argument> Interpreter::targetOf(const Expression& expression) {
    context_.isWriteTarget = true;
    Result<Argument> target = argumentOf(expression);
    context_.isWriteTarget = false;
    return target;
}

Result<Value> Interpreter::runWrite(const Statement& statement, const Tensor& named) {
    const Expression& left = statement.target;
    const bool isIndexed = left.kind == Expression::Kind::Subscript;
    Argument target = TRY(targetOf(isIndexed ? baseOf(left) : left));
    const auto* base = target.value.as<Tensor>();
    if (base == nullptr || base->node != named.node) {
        return fail(FailureKind::InvalidArgument,
                    "{} is not a view of {}, so no name would see the write. Give it a name first.", target.label,
                    statement.names.front());
    }

    std::optional<Argument> mask;
    if (isIndexed) {
        Argument index = TRY(argumentOf(left.children.back()));
        // A mask lines up with the first axes, which is not what `x.flat[mask]` means for several of them.
        const bool takesMask = base->rank() == 1 || &baseOf(left) == &left.children.front();
        if (const auto* cells = index.value.as<Tensor>();
            takesMask && cells != nullptr && cells->dtype == DType::Bool) {
            mask = std::move(index);
        } else {
            context_.isWriteTarget = true;
            Result<Value> view = subscript(left, std::move(target), std::move(index));
            context_.isWriteTarget = false;
            target = {TRY(std::move(view)), left.span, labelOf(left.span)};
        }
    }
    const Argument values = TRY(mask ? maskedValuesOf(statement, target, *mask) : rightSideOf(statement, target));
    const Value written =
        TRY(invoke(table::writeFunction(), {target, values}, {left.span.first, statement.value.span.end}));
    context_.operations.back().label = target.label;
    Tensor result = named;
    result.node = written.as<Tensor>()->node;
    return Value{std::move(result)};
}

Result<Argument> Interpreter::rightSideOf(const Statement& statement, const Argument& target) {
    Argument right = TRY(argumentOf(statement.value));
    const DType dtype = target.value.as<Tensor>()->dtype;
    if (statement.sign.empty()) {
        // Straight into the target's dtype: as float32 first, a float64 target would lose digits.
        if (right.value.as<Sequence>() != nullptr) right.value = {TRY(tensorOf(right.value, dtype, 1))};
        return right;
    }
    const TextSpan span{statement.target.span.first, statement.value.span.end};
    const std::string label = fmt::format("{} {} {}", target.label, statement.sign, right.label);
    const Value result = TRY(applyOperator(statement.sign, {target, std::move(right)}, span));
    context_.operations.back().label = label;
    if (const DType computed = result.as<Tensor>()->dtype; !ops::castsInPlace(computed, dtype)) {
        return fail(FailureKind::TypeMismatch,
                    "The result is {}, which {}= cannot put into {}. Write {} = {} for a new tensor.", nameOf(computed),
                    statement.sign, nameOf(dtype), statement.names.front(), label);
    }
    return Argument{result, span, label};
}

// `x[mask] = v` writes select(mask, v, x) over all of x.
Result<Argument> Interpreter::maskedValuesOf(const Statement& statement, const Argument& target, Argument mask) {
    const Tensor& whole = *target.value.as<Tensor>();
    const Tensor cells = *mask.value.as<Tensor>();
    if (cells.rank() > whole.rank() || !std::equal(cells.shape().begin(), cells.shape().end(), whole.shape().begin())) {
        Failed failed = fail(FailureKind::ShapeMismatch, "A mask of shape {} does not match the first axes of {}.",
                             tupleText(cells.shape()), tupleText(whole.shape()));
        failed.value().shapes = {cells.shape(), whole.shape()};
        return failed;
    }
    Shape lined = cells.shape();
    lined.resize(whole.rank(), 1);
    mask.value = {TRY(ops::viewAs(cells, lined))};

    Argument right = TRY(rightSideOf(statement, target));
    const Operation* computed = statement.sign.empty() ? nullptr : &context_.operations.back();
    const Tensor* given = computed != nullptr ? &computed->operands.back().tensor : right.value.as<Tensor>();
    if (given != nullptr && given->count() != 1 && given->rank() > whole.rank() - cells.rank()) {
        return fail(
            FailureKind::InvalidArgument,
            "A value for each chosen cell is not offered. Give one value, or write x[...] = select(mask, y, x).");
    }
    const TextSpan span{statement.target.span.first, statement.value.span.end};
    const std::string label = fmt::format("select({}, {}, {})", mask.label, right.label, target.label);
    Value chosen = TRY(invoke(*findFunction("masked_fill"), {target, std::move(mask), std::move(right)}, span));
    context_.operations.back().label = label;
    return Argument{std::move(chosen), span, label};
}

}  // namespace stridescope
