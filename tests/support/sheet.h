#pragma once

#include <fmt/format.h>

#include <QTest>
#include <string>
#include <vector>

#include "engine/worksheet/evaluator.h"

namespace stridescope::testing {

/// A worksheet, evaluated. Lines count from 1.
class Sheet {
public:
    Sheet(std::initializer_list<std::string> lines, Settings settings = {}) : Sheet(std::vector(lines), settings) {}
    explicit Sheet(const std::vector<std::string>& lines, Settings settings = {});

    Worksheet& worksheet() { return worksheet_; }
    /// Evaluates the worksheet as it is now, and returns the numbers of the lines that were computed.
    std::vector<int> evaluate();

    const Evaluation& evaluation() const { return *evaluation_; }
    const LineResult& line(int number) const { return *evaluation_->lines().at(number - 1); }
    const LineResult& last() const { return *evaluation_->lines().back(); }
    /// As it stands at the end. The name must be bound to a tensor.
    Tensor tensor(const std::string& name) const;

    /// The last line in short: "int64 (2,) 0 1", "(2, 3)" for a plain value, or the kind of its failure.
    std::string outcome() const;

private:
    Worksheet worksheet_;
    Evaluator evaluator_;
    EvaluationPtr evaluation_;
};

/// Computed if need be, and read in bulk, in row-major order.
std::vector<Scalar> cellsOf(const Tensor& tensor);

/// The cells, with spaces between them.
std::string cellsText(const Tensor& tensor);

}  // namespace stridescope::testing

// QCOMPARE finds these by their arguments.
namespace stridescope {

inline char* toString(const Scalar& value) {
    return qstrdup(fmt::format("{} {}", nameOf(value.dtype()), value.text()).c_str());
}

inline char* toString(FailureKind kind) {
    return qstrdup(std::string(nameOf(kind)).c_str());
}

}  // namespace stridescope
