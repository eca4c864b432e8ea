#include "engine/functions/table/pointwise_emitters.h"
#include "engine/ops/access.h"
#include "engine/ops/pointwise.h"
#include "engine/python/promotion.h"

#include <algorithm>

namespace stridescope::table {

namespace {

/// Whether a zero may be among the cells. It looks only at a few, so that code for a large tensor comes at once.
bool mayHoldZero(const Tensor& tensor) {
    constexpr Index kMaxLookedAt = 4096;
    for (Index flat = 0; flat < tensor.count(); ++flat) {
        if (flat == kMaxLookedAt || valueAtFlat(tensor, flat).value.value_or(Scalar()).isZero()) return true;
    }
    return false;
}

Term emitClampWithBothBounds(Site& site) {
    Writer& writer = site.writer;
    const DType dtype = workingTypeOf(site);
    if (!writer.isTorch()) {
        // ml_dtypes clips in float32.
        const Term clipped = site.format("np.clip({x}, {min}, {max})");
        return python::isNarrowFloat(dtype) ? writer.cast(clipped, site.result().dtype) : clipped;
    }
    // PyTorch takes two numbers or two tensors.
    site["x"] = writer.asTensor(site["x"], dtype);
    Term& number = site[site["min"].number() != nullptr ? "min" : "max"];
    if ((site["min"].number() == nullptr) != (site["max"].number() == nullptr)) number = writer.asTensor(number, dtype);
    return site.format("{x}.clamp({min}, {max})");
}

}  // namespace

DType workingTypeOf(const Site& site) {
    const DType dtype = site.result().node->as<recipe::Pointwise>()->operandType;
    return site.writer.isTorch() && python::isWideUnsigned(dtype) ? DType::Int64 : dtype;
}

Emitter promoting(Emitter emitter, std::size_t (*prepare)(Site&)) {
    return [emitter = std::move(emitter), prepare](Site& site) -> std::optional<Term> {
        if (site.operation == nullptr) return std::nullopt;
        if (site.writer.isTorch() && site.result().node->as<recipe::Pointwise>()->operandType == DType::UInt64)
            return site.decline("PyTorch does not compute in uint64.");
        if (std::ranges::all_of(site.operands, [&](const std::string& role) { return site[role].number() != nullptr; }))
            site.tensorOperand(site.operands.size() - 1);
        std::vector<Term*> operands;
        operands.reserve(site.operands.size());
        for (std::size_t k = 0; k < site.operands.size(); ++k)
            operands.push_back(site.operand(k).number() != nullptr ? &site.operand(k) : &site.tensorOperand(k));
        if (prepare != nullptr) operands.erase(operands.begin(), operands.begin() + prepare(site));
        if (!site.followsLibrary) python::promote(site.writer, operands, workingTypeOf(site), site.call.rules.typing);
        const std::optional<Term> term = emitter.termAt(site);
        const DType result = site.result().dtype;
        const bool isWidened = site.writer.isTorch()
                                   ? python::isWideUnsigned(result)
                                   : isFloat(result) && workingTypeOf(site) == DType::Float32 && sizeOf(result) == 2;
        return term && isWidened ? site.writer.cast(*term, result) : term;
    };
}

std::optional<Term> emitByName(Site& site) {
    const auto named =
        std::ranges::find(site.call.function->signatures, site.writer.isTorch() ? "torch" : "np", &Signature::home);
    if (named == site.call.function->signatures.end()) return std::nullopt;
    std::vector<Term> operands;
    operands.reserve(site.operands.size());
    for (std::size_t k = 0; k < site.operands.size(); ++k)
        operands.push_back(site.writer.asTensor(site.operand(k), workingTypeOf(site)));
    return site.writer.call(named->name, python::sequenceTerm(std::move(operands)).loose());
}

Term emitOperator(Site& site, std::string_view sign) {
    return site.operands.size() == 1 ? python::prefixTerm(sign, site.operand(0))
                                     : python::infixTerm(site.operand(0), sign, site.operand(1));
}

Term emitDivide(Site& site, std::string_view sign) {
    const bool isInexact = site.writer.isTorch() && site["a"].number() != nullptr && site["a"].text != "1";
    return isInexact ? site.format("torch.div({a}, {b})") : emitOperator(site, sign);
}

Term emitWholeDivision(Site& site, std::string_view sign) {
    using python::infixTerm;
    const DType dtype = workingTypeOf(site);
    if (!site.writer.isTorch() || site.followsLibrary) return emitOperator(site, sign);
    if (isFloat(dtype) && sign == "%") {
        // In PyTorch a zero remainder has the sign of the dividend.
        site["b"] = site.writer.reusable(site["b"]);
        return emitOperator(site, sign).method("copysign", site["b"].text);
    }
    if (!isInteger(dtype) || !mayHoldZero(site.operation->operands.back().tensor)) return emitOperator(site, sign);
    const Term a = site.writer.asTensor(site["a"], dtype);
    const Term b = site.writer.reusable(site.writer.asTensor(site["b"], dtype));
    const Term zero{"0"};
    return infixTerm(sign == "%" ? a : infixTerm(a, "*", infixTerm(b, "!=", zero)), sign,
                     infixTerm(b, "+", infixTerm(b, "==", zero)));
}

std::optional<Term> emitFmod(Site& site) {
    const DType dtype = workingTypeOf(site);
    if (!site.writer.isTorch() || site.followsLibrary || !isInteger(dtype) ||
        !mayHoldZero(site.operation->operands.back().tensor))
        return emitByName(site);
    const Term a = site.writer.asTensor(site.operand(0), dtype);
    const Term b = site.writer.reusable(site.writer.asTensor(site.operand(1), dtype));
    return a.method("fmod", fmt::format("{0} + ({0} == 0)", b.text));
}

std::optional<Term> emitSign(Site& site) {
    const DType dtype = workingTypeOf(site);
    if (dtype == DType::Bool) return site.writer.copy(site["x"]);
    if (!site.writer.isTorch() || !isFloat(dtype) || site.followsLibrary) return emitByName(site);
    const std::string sign = site.writer.define("sign", "    return torch.where(x.isnan(), x, x.sign())");
    return Term{fmt::format("{}({})", sign, site.writer.asTensor(site["x"], dtype).text)};
}

Term emitPower(Site& site, std::string_view sign) {
    const Term power = emitOperator(site, sign);
    return !site.writer.isTorch() && site["a"].dtype() == DType::Bool ? site.writer.cast(power, site.result().dtype)
                                                                      : power;
}

Emitter extremum(std::string_view name, std::string_view bound) {
    return [name, bound](Site& site) {
        Writer& writer = site.writer;
        Term a = site.operand(0);
        Term b = site.operand(1);
        if (writer.isTorch() && a.number() != nullptr) std::swap(a, b);
        if (writer.isTorch() && b.number() != nullptr) {
            if (workingTypeOf(site) != DType::Bool) return a.method("clamp", fmt::format("{}={}", bound, b.text));
            b = writer.asTensor(b, DType::Bool);
        }
        return writer.call(name, a.text + ", " + b.text);
    };
}

std::optional<Term> emitClamp(Site& site) {
    if (site.operation == nullptr) return std::nullopt;
    const std::vector<Operand>& operands = site.operation->operands;
    if (operands.size() == 3) return promoting(emitClampWithBothBounds).termAt(site);
    return promoting(site.operands.back() == "min" ? extremum("maximum", "min") : extremum("minimum", "max"))
        .termAt(site);
}

Term emitUnchanged(Site& site) {
    return site.writer.copy(site["x"]);
}

bool isOfBools(Site& site) {
    return workingTypeOf(site) == DType::Bool;
}

Term emitNumPyRelu(Site& site) {
    const DType dtype = workingTypeOf(site);
    return site.writer.call(
        "maximum", site["x"].text + (python::isNarrowFloat(dtype) ? ", " + site.writer.dtype(dtype) + "(0)" : ", 0"));
}

Emitter helper(const char* name, std::string_view formula) {
    return [name, formula](Site& site) {
        Writer& writer = site.writer;
        writer.module(Library::NumPy);
        if (formula.find("math.") != std::string_view::npos) writer.require("import math");
        const std::string defined = writer.define(
            name, fmt::format("    wide = x.astype(np.float64)\n    return ({}).astype(x.dtype)", formula));
        return Term{fmt::format("{}({})", defined, writer.asTensor(site["x"], workingTypeOf(site)).text)};
    };
}

std::size_t prepareMask(Site& site) {
    Term& mask = site["mask"];
    if (mask.number() != nullptr || site.writer.isTorch() || python::isNarrowFloat(mask.dtype()))
        mask = site.writer.asTensor(mask, DType::Bool);
    return 1;
}

std::size_t prepareMaskedFill(Site& site) {
    Term& value = site["value"];
    const DType own = site["x"].dtype();
    const DType working = workingTypeOf(site);
    if (value.number() == nullptr) {
        value = site.writer.asTensor(value, own);
    } else if (!isFloat(working) && value.dtype() != (working == DType::Bool ? DType::Bool : DType::Int64)) {
        value = python::numberTerm(value.number()->as(site.result().dtype));
    } else if (isFloat8(own)) {
        value = python::numberTerm(value.number()->as(own).as(working));
    }
    return prepareMask(site);
}

Term emitMaskedFill(Site& site) {
    const bool hasMethod = site.writer.isTorch() && site["value"].number() != nullptr && site["x"].number() == nullptr;
    return site.format(hasMethod ? "{x}.masked_fill({mask}, {value})" : "xp.where({mask}, {value}, {x})");
}

}  // namespace stridescope::table
