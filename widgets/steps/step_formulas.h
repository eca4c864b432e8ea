#pragma once

#include "widgets/common/spans.h"
#include "widgets/steps/moment.h"

/// A step as formulas with its real numbers. Each comes in several wordings, from the fullest to the shortest.
namespace stridescope {

/// "y[1,1,2]", by the participant's own coordinate. A plain number, or a tensor of rank 0, has no index.
Spans cellName(const Moment& moment, int participant);

/// "z[1,1,2] = y[1,1,2] + b[2] = 21 + 300 = 321". A value that is yet to be read or written is a question mark.
std::vector<Spans> equationOf(const Moment& moment);

/// The running result with its terms: "so far 1·7 + 2·9 = 25   to come + 3·11". The operation must have one.
std::vector<Spans> termsOf(const Moment& moment);

/// "address = 0 + 1·1 + 1·12 + 2·4 = 21"
std::vector<Spans> addressFormulaOf(const Moment& moment, int participant);

}  // namespace stridescope
