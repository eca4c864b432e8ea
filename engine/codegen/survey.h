#pragma once

#include "engine/python/options.h"
#include "engine/python/survey.h"
#include "engine/worksheet/evaluation.h"

namespace stridescope::python {

/// Finds out what the lines that succeeded do with each storage.
Survey surveyOf(const Evaluation& evaluation);

}  // namespace stridescope::python
