#include "engine/core/natural_order.h"

#include <algorithm>

#include "engine/core/text.h"

namespace stridescope {
namespace {

/// Takes the leading digits off the text, and returns them without their leading zeros.
std::string_view takeDigitRun(std::string_view& text) {
    std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

}  // namespace

bool isNaturallyBefore(std::string_view a, std::string_view b) {
    std::string_view restOfA = a;
    std::string_view restOfB = b;
    while (!restOfA.empty() && !restOfB.empty()) {
        if (isAsciiDigit(restOfA[0]) && isAsciiDigit(restOfB[0])) {
            const std::string_view first = takeDigitRun(restOfA);
            const std::string_view second = takeDigitRun(restOfB);
            if (first != second) return first.size() != second.size() ? first.size() < second.size() : first < second;
        } else if (restOfA[0] != restOfB[0]) {
            return restOfA < restOfB;
        } else {
            restOfA.remove_prefix(1);
            restOfB.remove_prefix(1);
        }
    }
    return restOfA.empty() && restOfB.empty() ? a < b : restOfA.empty();
}

}  // namespace stridescope
