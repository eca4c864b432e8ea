#include "stridescope/difference.h"

#include "engine/api/bridge.h"
#include "engine/compare/report.h"

namespace stridescope {

ArrayDifference differenceOf(const Array& reference, const Array& suspect, const DifferenceOptions& options) {
    StoppableControl control(options.stop);

    const PairReport report = orThrow(reportOn(ArrayAccess::heldBy(reference), ArrayAccess::heldBy(suspect),
                                               {options.relative, options.absolute}, control));

    ArrayDifference difference{.finding = findingText(report)};
    if (const std::string caveat = caveatText(report); !caveat.empty()) difference.finding += " " + caveat;
    if (report.comparison) difference.mismatches = report.comparison->mismatches();
    for (const Fix& fix : report.diagnosis.fixes) difference.fixes.push_back(fix.code());
    return difference;
}

}  // namespace stridescope
