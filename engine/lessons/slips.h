#pragma once

#include "engine/lessons/question.h"

/// The answers that students' usual mistakes lead to, the likeliest first. Any of them may happen to be the right one.
namespace stridescope {

/// For the address of a cell of a dense tensor, which the operation made or reads.
std::vector<Slip> addressSlips(const Operation& operation, const Tensor& tensor, const Coordinate& cell);
/// For the value of such a cell.
std::vector<Slip> valueSlips(const Operation& operation, const Tensor& tensor, const Coordinate& cell);

/// For the shape and the strides of the operation's result.
std::vector<Slip> shapeSlips(const Operation& operation);
std::vector<Slip> strideSlips(const Operation& operation);

}  // namespace stridescope
