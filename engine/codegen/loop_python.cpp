#include "engine/codegen/loop_python.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/codegen/expressions.h"
#include "engine/functions/functions.h"
#include "engine/ops/loop.h"
#include "engine/ops/promotion.h"
#include "engine/syntax/tokens.h"
#include "engine/values/plain_values.h"

namespace stridescope::python {
namespace {

class LoopEmitter {
public:
    LoopEmitter(const Node& node, std::vector<Term> tensors, Writer& writer)
        : node_(node), statement_(node.as<recipe::Loop>()->statement), tensors_(std::move(tensors)), writer_(writer) {
        for (LoopCounter& counter : statement_.counters) counter.name = Writer::nameFor(counter.name);
    }

    Result<std::string> code() {
        std::string text;
        std::string margin;
        for (int loop = 0; loop < std::ssize(statement_.counters); ++loop) {
            const auto [start, stop, step] = statement_.rangeOf(loop);
            text += fmt::format("{}for {} in range({}{}{}):{}\n", margin, statement_.counters[loop].name,
                                start == "0" && step == "1" ? "" : start + ", ", stop, step == "1" ? "" : ", " + step,
                                statement_.parallelLoop == loop ? "  # prange" : "");
            margin += "    ";
        }
        const std::string target = cellOf(static_cast<int>(node_.operands().size()));
        const Term value = TRY(termOf(statement_.value));
        const bool updates =
            value.operands.size() == 2 && value.operands.front().text == target && value.level != Level::Comparison;
        return text + margin +
               (updates ? fmt::format("{} {}= {}", target, value.sign, value.operands.back().text)
                        : fmt::format("{} = {}", target, value.text));
    }

private:
    std::string cellOf(int participant) const {
        const LoopNest& nest = node_.nest();
        const Port& port = nest.portOf(participant);
        const bool isTarget = participant == std::ssize(nest.reads) || recipe::Loop::readsTarget(node_, participant);
        const Term& tensor = tensors_[participant];
        const bool isFlat = tensor.tensor()->shape() != port.ownShape;
        if (port.subscripts.empty()) return tensor.text + (isTarget ? "[()]" : "");
        std::vector<std::string> items;
        items.reserve(port.subscripts.size());
        for (const Layout& subscript : port.subscripts) items.push_back(statement_.textOf(subscript));
        // PyTorch would take a uint8 for a mask.
        for (const Lookup& lookup : port.lookups)
            items[lookup.axis] = cellOf(lookup.port) + (writer_.isTorch() ? ".item()" : "");
        return fmt::format("{}{}[{}]", tensor.text, isFlat ? ".reshape(-1)" : "", fmt::join(items, ", "));
    }

    /// Whether Python's own numbers give its value.
    static bool isPlain(const StepExpression& expression) {
        using enum kernels::Op;
        if (expression.kind != StepExpression::Kind::Computed) return expression.kind != StepExpression::Kind::Read;
        const bool isWide = expression.dtype == DType::Int64 || expression.dtype == DType::Float64;
        const bool isExact = expression.op == Add || expression.op == Subtract || expression.op == Multiply;
        const auto isWidePlain = [](const StepExpression& operand) {
            return isPlain(operand) && (operand.dtype == DType::Int64 || operand.dtype == DType::Float64);
        };
        return isWide && isExact && std::ranges::all_of(expression.operands, isWidePlain) &&
               !std::ranges::all_of(expression.operands, isNumber);
    }
    static bool isNumber(const StepExpression& expression) { return expression.kind == StepExpression::Kind::Number; }

    /// As a scalar of the library, in this dtype.
    Result<Term> typed(const StepExpression& expression, DType dtype) {
        Term term = TRY(termOf(expression));
        if (isPlain(expression)) {
            const DType first =
                isNumber(expression) && ops::fitsIn(expression.number, dtype) ? dtype : expression.dtype;
            term = writer_.isTorch() ? writer_.asTensor({term.text}, first)
                                     : Term{fmt::format("{}({})", writer_.dtype(first), term.text)};
            return first == dtype ? term : writer_.cast(term, dtype);
        }
        return expression.dtype == dtype ? term : writer_.cast(term, dtype);
    }

    Result<Term> termOf(const StepExpression& expression) {
        const DType dtype = expression.dtype;
        if (isFloat8(dtype) || (writer_.isTorch() ? isWideUnsigned(dtype) : dtype == DType::BFloat16))
            return fail(FailureKind::InvalidArgument, "{} does not compute in {}.", nameOf(writer_.library()),
                        nameOf(dtype));
        switch (expression.kind) {
            case StepExpression::Kind::Read: return Term{cellOf(expression.index)};
            case StepExpression::Kind::Counter: return Term{statement_.counters[expression.index].name};
            case StepExpression::Kind::Number: {
                // The shortest decimal of a narrow float could round the other way through float64.
                const Scalar& number = expression.number;
                const bool isNarrow = isFloat(dtype) && sizeOf(dtype) < 4;
                return numberTerm(isNarrow ? plainNumberOf(number) : number);
            }
            case StepExpression::Kind::Computed: break;
        }
        return expression.op ? computed(expression) : typed(expression.operands.front(), dtype);
    }

    Result<Term> computed(const StepExpression& expression) {
        using enum kernels::Op;
        const kernels::Op op = *expression.op;
        const std::vector<StepExpression>& operands = expression.operands;
        const std::string_view sign = findFunction(nameOf(op))->sign;
        const DType type = expression.operandType;
        // Beside a scalar of the library, a plain number takes its dtype.
        const bool takesNumbers =
            !sign.empty() && !(writer_.isTorch() && (sizeOf(type) < 4 || op == Divide || op == Power));
        std::vector<Term> terms;
        terms.reserve(operands.size());
        for (const StepExpression& operand : operands) {
            const bool staysPlain =
                isPlain(expression) || (takesNumbers && isNumber(operand) && operand.dtype == type &&
                                        !std::ranges::all_of(operands, isNumber));
            const DType wanted = op == Select && terms.empty() ? DType::Bool : type;
            terms.push_back(TRY(staysPlain ? termOf(operand) : typed(operand, wanted)));
        }
        if (kernels::isComparison(op) && std::ranges::count(operands, DType::UInt64, &StepExpression::dtype) > 0 &&
            type != DType::UInt64)
            return fail(FailureKind::InvalidArgument, "It compares uint64 with a signed integer.");
        if (!sign.empty()) return terms.size() == 1 ? prefixTerm(sign, terms[0]) : infixTerm(terms[0], sign, terms[1]);

        static const std::map<kernels::Op, const char*> kNumPyFormulas{{Relu, "np.maximum({0}, 0)"},
                                                                       {Sigmoid, "(1 / (1 + np.exp(-{0})))"},
                                                                       {Silu, "({0} / (1 + np.exp(-{0})))"},
                                                                       {Rsqrt, "(1 / np.sqrt({0}))"}};
        if (const auto formula = kNumPyFormulas.find(op); formula != kNumPyFormulas.end() && !writer_.isTorch()) {
            writer_.module(Library::NumPy);
            return Term{fmt::format(fmt::runtime(formula->second), terms[0].at(Level::Atom))};
        }
        if ((op == Erf || op == Gelu) && !writer_.isTorch())
            return fail(FailureKind::InvalidArgument, "NumPy has no {}.", nameOf(op));
        if (op == Sign && writer_.isTorch() && isFloat(type))
            return fail(FailureKind::InvalidArgument, "PyTorch's sign of a NaN is 0.");
        const std::string name = op == Select               ? "where"
                                 : op == Clamp              ? "clip"
                                 : op == Silu || op == Gelu ? fmt::format("nn.functional.{}", nameOf(op))
                                                            : std::string(nameOf(op));
        return writer_.call(name, sequenceTerm(std::move(terms)).loose());
    }

    const Node& node_;
    LoopStatement statement_;
    /// Those of the reads, and then the target.
    std::vector<Term> tensors_;
    Writer& writer_;
};

}  // namespace

Result<std::string> loopCodeOf(const LineResult& line, Writer& writer) {
    const Node& node = *line.loop();
    ExpressionEmitter expressions(line, writer);
    std::vector<Term> tensors;
    for (const DerivationPtr& part : line.derivation->parts) {
        Term tensor = TRY(expressions.termOf(*part));
        const bool isCounter =
            std::ranges::count(node.as<recipe::Loop>()->statement.counters, tensor.text, &LoopCounter::name) > 0;
        tensors.push_back(isValidName(tensor.text) && !isCounter ? std::move(tensor)
                                                                 : writer.spilled(std::move(tensor)));
    }
    if (tensors.back().isFlippedCopy)
        return fail(FailureKind::InvalidArgument, "PyTorch's flip copies, so the write would not reach its target.");
    if (writer.survey().names.contains("range"))
        return fail(FailureKind::InvalidArgument, "The worksheet binds the name range.");
    for (const LoopCounter& counter : node.as<recipe::Loop>()->statement.counters)
        writer.state().missingNames.erase(counter.name);
    return LoopEmitter(node, std::move(tensors), writer).code();
}

}  // namespace stridescope::python
