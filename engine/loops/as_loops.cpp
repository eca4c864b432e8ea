#include "engine/loops/as_loops.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/core/limits.h"
#include "engine/core/text.h"
#include "engine/functions/functions.h"
#include "engine/kernels/folds.h"
#include "engine/loops/loop_block.h"
#include "engine/ops/node.h"
#include "engine/ops/promotion.h"
#include "engine/python/term.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

/// A cell's subscripts, one for each axis.
using SubscriptTexts = std::vector<std::string>;

class LoopWriter {
public:
    LoopWriter(const Evaluation& evaluation, std::size_t position)
        : line_(*evaluation.lines()[position]),
          dialect_(evaluation.settings().dialect),
          taken_(namesBoundIn(evaluation)) {
        for (const Token& token : tokenize(line_.text)) taken_.emplace(token.text);
    }

    Result<LinesAsLoops> lines(const Operation& operation) {
        const Node& node = *operation.result->node;
        const LoopNest& nest = node.nest();
        const Formula formula = node.recipe().formula();
        const Shape extents = nest.extents.empty() ? Shape{1} : nest.extents;
        TRY(checkLimit("nested loops", std::ssize(extents), limits::kLoops));
        std::string block;
        std::string margin;
        for (const Index extent : extents) {
            block += fmt::format("{}for {} in range({}):\n", margin, counters_.emplace_back(nextCounter()), extent);
            margin += "    ";
        }

        const std::string bound = line_.names.empty() ? freshName("result") : line_.names.front();
        const bool isRead = std::ranges::count(tokenize(line_.text), bound, &Token::text) > 1;
        Tensor result = *operation.result;
        // A running sum in a narrow float would soon stop growing.
        const bool isWidened =
            formula.combiner == kernels::Op::Add && isFloat(result.dtype) && sizeOf(result.dtype) < 4;
        const std::string narrowing =
            fmt::format(".{}({})", dialect_ == Dialect::Torch ? "to" : "astype", qualified(nameOf(result.dtype)));
        if (isWidened) result.dtype = DType::Float32;
        const bool isSeenAsWritten = result.layout == node.layout();
        if (!isSeenAsWritten && !(result.layout.isRowMajor() && node.layout().isRowMajor()))
            return refusal("its result is seen through another layout than the one that writes it");
        const std::string name = isWidened ? freshName(bound + "_sum") : isRead ? freshName(bound + "_new") : bound;
        const std::string target =
            indexed(isSeenAsWritten ? name : fmt::format("{}.reshape({})", name, python::looseIntegers(node.shape())),
                    subscriptsOf(nest.write));
        std::vector<python::Term> reads;
        reads.reserve(nest.reads.size());
        for (int read = 0; read < std::ssize(nest.reads); ++read)
            reads.push_back(TRY(cellOf(operation, read, subscriptsOf(nest.reads[read]))));
        const python::Term value = formula.op ? applied(*formula.op, reads) : reads.front();
        const python::Term folded = formula.combiner ? applied(*formula.combiner, {{target}, value}) : value;
        block += margin + (formula.combiner && !folded.sign.empty()
                               ? fmt::format("{} {}= {}", target, folded.sign, value.text)
                               : fmt::format("{} = {}", target, folded.text));
        LinesAsLoops made{{name + " = " + storageFor(result, formula), std::move(block)}, 1};
        if (name != bound) made.lines.push_back(fmt::format("{} = {}{}", bound, name, isWidened ? narrowing : ""));
        return made;
    }

    static Failed refusal(std::string_view reason) {
        return fail(FailureKind::InvalidArgument, "This line cannot be shown as loops, since {}.", reason);
    }

private:
    std::string freshName(std::string name) {
        while (!taken_.insert(name).second) name += '_';
        return name;
    }

    std::string nextCounter() {
        for (const char letter : std::string_view("ijklmnpqrstuvwxyzabcdefgh")) {
            if (!taken_.contains({letter})) return freshName({letter});
        }
        return freshName("i");
    }

    std::string qualified(std::string_view name) const {
        return fmt::format("{}{}",
                           dialect_ == Dialect::NumPy   ? "np."
                           : dialect_ == Dialect::Torch ? "torch."
                                                        : "",
                           name);
    }

    /// A tensor that holds what the running results start from, with the result's order in memory.
    std::string storageFor(const Tensor& result, const Formula& formula) const {
        const Permutation order =
            result.layout.isRowMajor() ? identityPermutation(result.rank()) : result.layout.axisOrder();
        const Scalar start =
            formula.combiner ? kernels::identityOf(*formula.combiner, formula.computeType()) : Scalar();
        std::string fill = start.isInfinite() ? (start.toDouble() < 0 ? "-" : "") + qualified("inf") : start.text();
        if (isInteger(result.dtype) && !ops::fitsIn(start, result.dtype)) {
            const int bits = 8 * sizeOf(result.dtype) - (kindOf(result.dtype) == DTypeKind::Signed ? 1 : 0);
            const bool isUnsigned = kindOf(result.dtype) == DTypeKind::Unsigned;
            fill = std::to_string(start.toDouble() > 0 ? (Index{1} << bits) - 1 : isUnsigned ? 0 : -(Index{1} << bits));
        }
        std::string storage = fmt::format("{}({}{}, dtype={})", qualified(start.isZero() ? "zeros" : "full"),
                                          tupleText(permuted(result.shape(), order)), start.isZero() ? "" : ", " + fill,
                                          qualified(nameOf(result.dtype)));
        if (std::ranges::is_sorted(order)) return storage;
        const auto inverse = inverted(std::vector<Index>(order.begin(), order.end()));
        return fmt::format("{}.{}({})", storage, dialect_ == Dialect::NumPy ? "transpose" : "permute",
                           python::looseIntegers(inverse));
    }

    SubscriptTexts subscriptsOf(const Port& port) const {
        SubscriptTexts subscripts(port.ownShape.size());
        for (std::size_t loop = 0; loop < port.ownAxes.size(); ++loop) {
            const int axis = port.ownAxes[loop];
            if (axis == Port::kNoAxis || (port.ownShape[axis] == 1 && port.layout.shape[loop] != 1)) continue;
            const Index step = port.ownSteps.empty() ? 1 : port.ownSteps[loop];
            subscripts[axis] += (subscripts[axis].empty() ? "" : " + ") +
                                (step == 1 ? "" : fmt::format("{} * ", step)) + counters_[loop];
        }
        std::ranges::replace(subscripts, std::string(), std::string("0"));
        return subscripts;
    }

    static std::string indexed(const std::string& tensor, const SubscriptTexts& subscripts) {
        return subscripts.empty() ? tensor + "[()]" : fmt::format("{}[{}]", tensor, fmt::join(subscripts, ", "));
    }

    python::Term applied(kernels::Op op, std::vector<python::Term> operands) const {
        using enum kernels::Op;
        if (const std::string_view sign = findFunction(nameOf(op))->sign; !sign.empty())
            return operands.size() == 1 ? python::prefixTerm(sign, operands[0])
                                        : python::infixTerm(operands[0], sign, operands[1]);
        // PyTorch's functions of two operands take no plain numbers.
        for (python::Term& operand : operands) {
            if (dialect_ == Dialect::Torch && operands.size() == 2 && operand.number() != nullptr)
                operand = {fmt::format("torch.tensor({})", operand.text)};
        }
        const bool isOurs = (op >= Sigmoid && op <= Gelu) || op == Rsqrt || op == Erf;
        const std::string_view name = op == Select ? "where" : op == Clamp ? "clip" : nameOf(op);
        return {fmt::format("{}({})", isOurs ? std::string(name) : qualified(name),
                            python::sequenceTerm(std::move(operands)).loose())};
    }

    /// Writes the cell of an operand. The pointwise operations of the line that made it are written out in its place.
    Result<python::Term> cellOf(const Operation& reader, int read, const SubscriptTexts& subscripts) const {
        const auto& [label, tensor] = reader.operands[read];
        const Tensor& actual = reader.result->node->operands()[read];
        if (tensor.isPlainNumber) return python::numberTerm(ops::numberIn(tensor));
        const auto maker = std::ranges::find_if(line_.operations, [&](const Operation& other) {
            return other.result && other.result->node == actual.node && other.result->layout == actual.layout &&
                   (other.kind == OperationKind::Pointwise || other.kind == OperationKind::Select);
        });
        // A product reads each cell many times, so its operands are computed first.
        if (maker != line_.operations.end() && actual.layout == actual.node->layout() &&
            reader.kind != OperationKind::Product) {
            std::vector<python::Term> operands;
            for (int inner = 0; inner < std::ssize(maker->operands); ++inner) {
                const Shape& shape = actual.node->operands()[inner].shape();
                SubscriptTexts own(subscripts.end() - std::ssize(shape), subscripts.end());
                for (std::size_t axis = 0; axis < shape.size(); ++axis) own[axis] = shape[axis] == 1 ? "0" : own[axis];
                operands.push_back(TRY(cellOf(*maker, inner, own)));
            }
            return applied(*actual.node->recipe().formula().op, std::move(operands));
        }
        // A formula's own names and shortened texts mean nothing in the worksheet.
        const Statement parsed = parseLine(label);
        if (parsed.failure || parsed.kind != LineKind::Expression || actual.shape() != tensor.shape() ||
            (!reader.partOf.empty() &&
             line_.text.find(tokenAt(label, label.find_first_not_of('(')).text) == std::string::npos))
            return refusal(fmt::format("it reads {}, which has no name. Give that a line of its own", label));
        const Expression::Kind kind = parsed.value.kind;
        const bool isAtom = kind != Expression::Kind::Operator && kind != Expression::Kind::Comparison &&
                            kind != Expression::Kind::Conditional;
        const std::string whole =
            kind == Expression::Kind::List
                ? fmt::format("{}({})", qualified(dialect_ == Dialect::NumPy ? "array" : "tensor"), label)
            : isAtom ? label
                     : "(" + label + ")";
        return python::Term{subscripts.empty() ? whole : indexed(whole, subscripts)};
    }

    const LineResult& line_;
    Dialect dialect_;
    std::set<std::string> taken_;
    std::vector<std::string> counters_;
};

}  // namespace

Result<LinesAsLoops> asLoops(const Evaluation& evaluation, std::size_t position) {
    using enum OperationKind;
    const LineResult& line = *evaluation.lines()[position];
    if (line.loop() != nullptr) return LoopWriter::refusal("it is a block already");
    if (line.failure) return LoopWriter::refusal("it failed");
    if (line.tensor() == nullptr || line.kind == LineKind::Write || !line.written.empty() || !line.seeds.empty())
        return LoopWriter::refusal(line.seeds.empty() ? "it makes no new tensor" : "it draws random numbers");
    // A product of vectors or batches may end in a view of what it computed.
    const auto maker = std::ranges::find_if(line.operations, [&](const Operation& operation) {
        return operation.kind != View && operation.result->node == line.tensor()->node;
    });
    if (maker == line.operations.end()) return LoopWriter::refusal("a view moves no cells");
    Operation operation = *maker;
    operation.result = *line.tensor();
    const Formula formula = operation.result->node->recipe().formula();
    const bool isOffered = operation.kind == Copy || operation.kind == Pointwise || operation.kind == Select ||
                           operation.kind == Product ||
                           (operation.kind == Reduction && !formula.dividesByCount && !formula.findsPosition);
    if (!isOffered || operation.result->count() != operation.result->node->count() || operation.result->plan())
        return LoopWriter::refusal("it is no dense copy, pointwise line, sum, extreme or product");
    return LoopWriter(evaluation, position).lines(operation);
}

}  // namespace stridescope
