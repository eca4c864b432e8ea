#pragma once

#include <optional>
#include <string>

#include "engine/core/dtype.h"
#include "engine/core/index.h"

namespace stridescope {

/// One operation that moves cells and changes none.
struct Move {
    enum class Kind { Reshape, Permute, Flip };

    Kind kind = Kind::Reshape;
    /// The shape, or the axes.
    std::vector<Index> arguments;

    Shape shapeAfter(const Shape& before) const;
    /// The move that takes this one back.
    Move inverse(const Shape& before) const;

    bool operator==(const Move&) const = default;
};

using Moves = std::vector<Move>;

/// A product with, or a quotient by, a constant.
struct Scaling {
    double number = 1;
    bool divides = false;
    /// float32 or float64. The suspect is cast to it first, so that nothing wraps or rounds coarsely.
    DType dtype = DType::Float32;

    /// Rounds just as the fix's expression does.
    double applyTo(double value) const {
        if (dtype == DType::Float64) return divides ? value / number : value * number;
        const auto narrow = static_cast<float>(value);
        return divides ? narrow / static_cast<float>(number) : narrow * static_cast<float>(number);
    }

    bool operator==(const Scaling&) const = default;
};

/// The dtype to scale in: float32, unless either dtype has values that it cannot hold.
DType scalingDTypeFor(DType reference, DType suspect);

enum class Notation { Worksheet, NumPy, PyTorch };

/// What turns the suspect into the reference.
struct Fix {
    Moves moves;
    std::optional<Scaling> scaling;
    DType suspectDType = DType::Float32;
    /// The mistake that it undoes, as a sentence.
    std::string why;

    /// An expression over the suspect, which goes by `name`.
    std::string code(Notation notation = Notation::Worksheet, std::string_view name = "b") const;

    bool operator==(const Fix&) const = default;
};

/// Writes the moves as calls that follow an expression.
std::string codeAfter(const Moves& moves, std::string_view expression, Notation notation = Notation::Worksheet);

inline Shape withoutUnitAxes(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

/// Every permutation with every flip of the axes longer than 1, except that which moves nothing. None unless there are
/// two to five such axes.
std::vector<Moves> rearrangementsOf(const Shape& shape);

}  // namespace stridescope
