#include "engine/core/text.h"
#include "engine/functions/patterns/einops_pattern.h"
#include "engine/functions/table/table.h"
#include "engine/values/plain_values.h"

#include <algorithm>

namespace stridescope::table {

namespace {

Result<Value> runEinops(Call& call) {
    const std::string pattern = TRY(call.string("pattern"));
    if (call.value("x").as<Sequence>() != nullptr) TRY(call.replace("x", "np.stack(x)"));
    const Tensor x = TRY(call.input("x"));
    std::map<std::string, Index> lengths;
    for (auto given = call.value("lengths").itemsOrSelf(); !given.empty(); given = given.subspan(2))
        lengths[*given[0].as<std::string>()] = TRY(integerOf(given[1]));
    const EinopsPlan plan = TRY(planEinops(pattern, x.shape(), std::move(lengths)));
    if ((plan.reducedAxes > 0 && call.name() != "reduce") || (!plan.newAxes.empty() && call.name() != "repeat")) {
        return call.at("pattern",
                       fail(FailureKind::InvalidArgument, "An axis stands on the {} side only, which {} does not take.",
                            plan.reducedAxes > 0 && call.name() != "reduce" ? "left" : "right", call.name()));
    }

    // Only the steps that change something are taken.
    std::string text = "x";
    if (plan.elementary != x.shape()) text += fmt::format(".reshape({})", tupleText(plan.elementary));
    if (!std::ranges::is_sorted(plan.order)) text += fmt::format(".permute({})", tupleOfAxes(plan.order).text());
    if (call.name() == "reduce") TRY(call.choice("reduction", {"min", "max", "sum", "mean", "prod", "any", "all"}));
    if (plan.reducedAxes > 0) {
        const std::string reduction = TRY(call.string("reduction"));
        if (reduction == "mean" && !isFloat(x.dtype) && call.library() != Dialect::Stridescope)
            return fail(FailureKind::InvalidArgument, "einops has no mean of {}. Cast it to a float first.",
                        nameOf(x.dtype));
        Permutation last = identityPermutation(static_cast<int>(plan.order.size()));
        last.erase(last.begin(), last.end() - plan.reducedAxes);
        text += fmt::format(".{}({})", reduction, tupleOfAxes(last).text());
    }
    if (!plan.newAxes.empty()) {
        // NumPy's backend tiles, where PyTorch's broadcasts.
        const bool isOnce = std::ranges::all_of(plan.newAxes, [&](Index axis) { return plan.repeated[axis] == 1; });
        text += fmt::format(".unsqueeze({}).expand({}){}", tupleText(plan.newAxes), tupleText(plan.repeated),
                            call.library() == Dialect::Torch ? ""
                            : isOnce                         ? ".clone()"
                                                             : R"(.copy("C"))");
    }
    if (plan.result != plan.repeated) text += fmt::format(".reshape({})", tupleText(plan.result));
    return call.expand(text);
}

}  // namespace

std::vector<Function> einopsFunctions() {
    using enum FunctionGroup;
    return {
        Function(ViewOrCopy, "einops.rearrange(tensor:x, pattern, **axes_lengths:lengths)",
                 "The reshapes and the permutation that a pattern stands for.",
                 R"(r = rearrange(arange(24).reshape(2, 12), "b (h d) -> h b d", h=3))", runEinops),
        Function(Reduction, "einops.reduce(tensor:x, pattern, reduction, **axes_lengths:lengths)",
                 "The same, and it reduces the axes that the output lacks.",
                 R"(r = reduce(arange(8), "(n 2) -> n", "max"))", runEinops),
        Function(Assemble, "einops.repeat(tensor:x, pattern, **axes_lengths:lengths)",
                 "The same, and it repeats along the axes that the input lacks.",
                 R"py(r = einops.repeat(arange(3), "n -> (n r)", r=2))py", runEinops),
    };
}

}  // namespace stridescope::table
