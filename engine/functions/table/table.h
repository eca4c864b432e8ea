#pragma once

#include "engine/functions/call.h"

/// The parts of the table of functions.
namespace stridescope::library {

std::vector<Function> buildFunctions();
std::vector<Function> fileFunctions();
std::vector<Function> viewFunctions();
std::vector<Function> copyFunctions();
std::vector<Function> pointwiseFunctions();
std::vector<Function> askFunctions();

/// What brackets and assignments call. They are not in the table.
const Function& indexFunction();
const Function& flatIndexFunction();
const Function& writeFunction();

inline Result<Value> valueOf(Result<Tensor> tensor) {
    return Value{TRY(std::move(tensor))};
}

}  // namespace stridescope::library
