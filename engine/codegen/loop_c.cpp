#include "engine/codegen/loop_c.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <set>

#include "engine/core/text.h"
#include "engine/functions/functions.h"
#include "engine/ops/loop.h"
#include "engine/platform/replace_file.h"
#include "engine/syntax/tokens.h"

namespace stridescope {
namespace {

Result<std::string> cTypeOf(DType dtype) {
    if (isInteger(dtype)) return fmt::format("{}_t", nameOf(dtype));
    if (dtype == DType::Bool) return "bool";
    if (dtype == DType::Float32 || dtype == DType::Float64) return dtype == DType::Float32 ? "float" : "double";
    return fail(FailureKind::InvalidArgument, "C has no {}.", nameOf(dtype));
}

/// Keeps a name that cannot be a keyword, a function of <math.h> or a macro, and marks any other.
std::string cNameOf(const std::string& name) {
    static const std::set<std::string_view> kShortWords{"do",  "int", "for", "asm", "exp", "log", "sin",
                                                        "cos", "tan", "pow", "erf", "NAN", "if"};
    const bool isPlain =
        std::ranges::all_of(name, [](char letter) { return isAsciiLetter(letter) || isAsciiDigit(letter); });
    return isPlain && name.size() <= 3 && !kShortWords.contains(name) ? name : name + "_";
}

class CEmitter {
public:
    CEmitter(const Node& node, const Operation& operation)
        : node_(node), operation_(operation), statement_(node.as<recipe::Loop>()->statement) {
        for (LoopCounter& counter : statement_.counters) names_.insert(counter.name = cNameOf(counter.name));
    }

    Result<std::string> code() {
        const std::string assignment = TRY(assignmentText());
        std::string loops;
        std::string margin = "    ";
        for (int loop = 0; loop < std::ssize(statement_.counters); ++loop) {
            const auto [start, stop, step] = statement_.rangeOf(loop);
            const std::string& name = statement_.counters[loop].name;
            if (statement_.parallelLoop == loop) loops += margin + "#pragma omp parallel for schedule(static)\n";
            const bool descends = step.starts_with('-');
            const char sign = descends ? '-' : '+';
            const std::string size = step.substr(descends ? 1 : 0);
            loops += fmt::format(
                "{0}for (int64_t {1} = {2}; {1} {3} {4}; {5})\n", margin, name, start, descends ? '>' : '<', stop,
                size == "1" ? fmt::format("{0}{0}{1}", sign, name) : fmt::format("{} {}= {}", name, sign, size));
            margin += "    ";
        }
        return fmt::format(
            "// For the same bits, compile with -ffp-contract=off -fwrapv{}.\n"
            "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n{}{}void loops({}) {{\n{}{}{};\n}}\n",
            statement_.parallelLoop ? ", and for the threads with -fopenmp" : "", fmt::join(helpers_, ""), remarks_,
            fmt::join(parameters_, ", "), loops, margin, assignment);
    }

private:
    Result<std::string> assignmentText() {
        using enum kernels::Op;
        const std::string target = TRY(cellOf(static_cast<int>(node_.operands().size())));
        const StepExpression& value = statement_.value;
        // `t = t + (a * b)` is `t += a * b`, unless a cast lies between.
        const bool isArithmetic = value.op == Add || value.op == Subtract || value.op == Multiply || value.op == Divide;
        const StepExpression* first = isArithmetic && sizeOf(value.dtype) >= 4 ? &value.operands.front() : nullptr;
        if (first == nullptr || first->kind != StepExpression::Kind::Read || first->dtype != value.operandType ||
            TRY(cellOf(first->index)) != target)
            return fmt::format("{} = {}", target, withoutBrackets(TRY(textOf(value))));
        return fmt::format("{} {}= {}", target, findFunction(nameOf(*value.op))->sign,
                           withoutBrackets(TRY(typed(value.operands.back(), value.operandType))));
    }

    /// Every operation is put in brackets, so a text that starts with one is bracketed as a whole, unless it is a cast.
    static std::string withoutBrackets(const std::string& text) {
        int depth = 0;
        const auto closed =
            std::ranges::find_if(text, [&](char letter) { return (depth += (letter == '(') - (letter == ')')) == 0; });
        return text.starts_with('(') && closed + 1 == text.end() ? text.substr(1, text.size() - 2) : text;
    }

    Result<std::string> cellOf(int participant) {
        const LoopNest& nest = node_.nest();
        const bool writes = participant == std::ssize(nest.reads);
        const Port& port = nest.portOf(participant);
        const Tensor& tensor = writes ? *operation_.result : node_.operands()[participant];
        std::string& pointer = pointers_[{tensor.storageId(), tensor.dtype}];
        if (pointer.empty()) {
            const std::string& label = writes ? operation_.label : operation_.operands[participant].label;
            const std::string_view first = tokenAt(label, 0).text;
            const bool isView = isValidName(first) && label.find('(') == std::string::npos && tensor.rank() > 0;
            pointer = isValidName(label) || isView ? cNameOf(std::string(first)) : "in";
            while (!names_.insert(pointer).second) pointer += '_';
            parameters_.push_back(fmt::format("{}{} *{}", writes ? "" : "const ", TRY(cTypeOf(tensor.dtype)), pointer));
            std::string shown = label;
            std::ranges::replace_if(shown, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
            remarks_ += fmt::format("// {} points to {}. In them, {} has shape {} and strides {}.\n", pointer,
                                    countText(tensor.storageCount(), "cell"), shown, tupleText(tensor.shape()),
                                    tupleText(tensor.layout.strides));
        }
        // The port's own layout drops the loops of one step, whose counters the text should still show.
        Layout addresses{nest.extents, Strides(nest.extents.size()), port.layout.offset};
        for (std::size_t axis = 0; axis < port.subscripts.size(); ++axis) {
            for (std::size_t loop = 0; loop < nest.extents.size(); ++loop)
                addresses.strides[loop] += port.subscripts[axis].strides[loop] * tensor.layout.strides[axis];
        }
        std::string address = statement_.textOf(std::move(addresses));
        for (const Lookup& lookup : port.lookups) {
            const std::string index = TRY(cellOf(lookup.port));
            const std::string term = lookup.stride == 1 ? index : fmt::format("{} * (int64_t){}", lookup.stride, index);
            address = address == "0" ? term : fmt::format("{} + {}", address, term);
        }
        return fmt::format("{}[{}]", pointer, address);
    }

    static std::string numberText(const Scalar& number) {
        if (number.isNan()) return "NAN";
        if (number.isInfinite()) return number.toDouble() < 0 ? "(-INFINITY)" : "INFINITY";
        if (number.dtype() == DType::Bool) return number.isZero() ? "false" : "true";
        if (number == Scalar(std::numeric_limits<Index>::min())) return "INT64_MIN";
        const std::string text = number.text() + (number.dtype() == DType::Float32                ? "f"
                                                  : kindOf(number.dtype()) == DTypeKind::Unsigned ? "u"
                                                                                                  : "");
        return text.starts_with('-') ? "(" + text + ")" : text;
    }

    Result<std::string> typed(const StepExpression& expression, DType dtype) {
        const std::string text = TRY(textOf(expression));
        return expression.dtype == dtype ? text : fmt::format("({}){}", TRY(cTypeOf(dtype)), text);
    }

    Result<std::string> textOf(const StepExpression& expression) {
        TRY(cTypeOf(expression.dtype));
        switch (expression.kind) {
            case StepExpression::Kind::Read: return cellOf(expression.index);
            case StepExpression::Kind::Counter: return statement_.counters[expression.index].name;
            case StepExpression::Kind::Number: return numberText(expression.number);
            case StepExpression::Kind::Computed: break;
        }
        if (!expression.op) return typed(expression.operands.front(), expression.dtype);
        const DType type = expression.operandType;
        const std::string pattern = TRY(patternOf(*expression.op, type));
        std::array<std::string, 3> operands;
        for (std::size_t k = 0; k < expression.operands.size(); ++k) {
            const StepExpression& operand = expression.operands[k];
            if (operand.dtype == DType::UInt64 && type == DType::Int64)
                return fail(FailureKind::InvalidArgument, "C does not compare uint64 with a signed integer exactly.");
            operands[k] = TRY(typed(operand, expression.op == kernels::Op::Select && k == 0 ? DType::Bool : type));
            // A whole number is an int, unless the operand beside it is wider.
            const bool isBesideCell =
                expression.operands.size() == 2 && expression.operands[1 - k].kind != StepExpression::Kind::Number;
            if (operand.kind == StepExpression::Kind::Number && isInteger(type) && sizeOf(type) == 8 && !isBesideCell)
                operands[k] = fmt::format("({}){}", TRY(cTypeOf(type)), operands[k]);
        }
        const std::string text = fmt::format(fmt::runtime(pattern), operands[0], operands[1], operands[2],
                                             fmt::arg("f", type == DType::Float32 ? "f" : ""));
        // C computes in int what is narrower.
        const bool isNarrow = sizeOf(expression.dtype) < 4 && !kernels::isComparison(*expression.op);
        return isNarrow ? fmt::format("({}){}", TRY(cTypeOf(expression.dtype)), text) : text;
    }

    Result<std::string> patternOf(kernels::Op op, DType type) {
        using enum kernels::Op;
        static const std::map<kernels::Op, std::string> kOfAny{
            {Add, "({0} + {1})"},         {Subtract, "({0} - {1})"},      {Multiply, "({0} * {1})"},
            {Divide, "({0} / {1})"},      {And, "({0} & {1})"},           {Or, "({0} | {1})"},
            {Xor, "({0} ^ {1})"},         {Less, "({0} < {1})"},          {LessEqual, "({0} <= {1})"},
            {Greater, "({0} > {1})"},     {GreaterEqual, "({0} >= {1})"}, {Equal, "({0} == {1})"},
            {NotEqual, "({0} != {1})"},   {LogicalAnd, "({0} && {1})"},   {LogicalOr, "({0} || {1})"},
            {LogicalXor, "({0} != {1})"}, {LogicalNot, "(!{0})"},         {Negate, "(-{0})"},
            {Square, "({0} * {0})"},      {Select, "({0} ? {1} : {2})"}};
        static const std::map<kernels::Op, std::string> kOfFloats{
            {Power, "pow{f}({0}, {1})"},   {Fmod, "fmod{f}({0}, {1})"}, {Atan2, "atan2{f}({0}, {1})"},
            {Hypot, "hypot{f}({0}, {1})"}, {Abs, "fabs{f}({0})"},       {Round, "rint{f}({0})"},
            {Asin, "asin{f}({0})"},        {Acos, "acos{f}({0})"},      {Atan, "atan{f}({0})"},
            {Rsqrt, "(1 / sqrt{f}({0}))"}, {Reciprocal, "(1 / {0})"},   {Sigmoid, "(1 / (1 + exp{f}(-{0})))"},
            {IsNan, "isnan({0})"},         {IsInf, "isinf({0})"},       {IsFinite, "isfinite({0})"}};
        static const std::set<kernels::Op> kOfSameName{Sqrt, Exp,  Log,   Sin,  Cos,   Tanh,  Floor, Ceil, Trunc,
                                                       Erf,  Exp2, Expm1, Log2, Log10, Log1p, Tan,   Sinh, Cosh};
        if (kOfAny.contains(op)) return kOfAny.at(op);
        if (isFloat(type) && kOfFloats.contains(op)) return kOfFloats.at(op);
        if (isFloat(type) && kOfSameName.contains(op)) return std::string(nameOf(op)) + "{f}({0})";
        if (op == Invert) return type == DType::Bool ? "(!{0})" : "(~{0})";
        if (op == Abs) return "({0} < 0 ? -{0} : {0})";
        const auto helper = [&](kernels::Op defined, std::string_view body) -> Result<std::string> {
            std::string name = fmt::format("{}_{}", nameOf(defined), nameOf(type));
            helpers_.insert(
                fmt::format("static {0} {1}({0} a, {0} b) {{ return {2}; }}\n\n", TRY(cTypeOf(type)), name, body));
            return name;
        };
        const auto extreme = [&](kernels::Op which) {
            return helper(which, fmt::format("a {} b{} ? a : b", which == Maximum ? '>' : '<',
                                             isFloat(type) ? " || isnan(a)" : ""));
        };
        if (op == Maximum || op == Minimum) return TRY(extreme(op)) + "({0}, {1})";
        if (op == Relu) return TRY(extreme(Maximum)) + "({0}, 0)";
        if (op == Clamp)
            return fmt::format("{}({{2}}, {}({{1}}, {{0}}))", TRY(extreme(Minimum)), TRY(extreme(Maximum)));
        if (op == FloorDivide && isInteger(type))
            return TRY(helper(op, "b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0))")) + "({0}, {1})";
        if (op == Remainder && isInteger(type))
            return TRY(helper(op, "b == 0 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)")) + "({0}, {1})";
        return fail(FailureKind::InvalidArgument, "C has no {} of {} that means the same.", nameOf(op), nameOf(type));
    }

    const Node& node_;
    const Operation& operation_;
    LoopStatement statement_;
    std::set<std::string> names_;
    std::map<std::pair<StorageId, DType>, std::string> pointers_;
    std::vector<std::string> parameters_;
    std::string remarks_;
    std::set<std::string> helpers_;
};

}  // namespace

Result<std::string> cCodeOf(const LineResult& line) {
    if (line.loop() == nullptr && line.failure) return Failed(*line.failure);
    if (line.loop() == nullptr) return fail(FailureKind::InvalidArgument, "Only a for block can be written as C.");
    TRY(line.loop()->checkAccesses());
    return CEmitter(*line.loop(), line.operations.back()).code();
}

Status saveCCode(const std::string& code, const std::filesystem::path& path, OutputGuard guard) {
    TRY(guard.claim(path));
    return platform::replaceFile(path, [&](std::FILE* file) {
        std::fputs(code.c_str(), file);
        return Status();
    });
}

}  // namespace stridescope
