#pragma once

#include "engine/compare/diagnosis/value_reader.h"

/// The parts of the search for explanations. `explain` in search.h puts them together.
namespace stridescope::explaining {

/// A tensor's cells as doubles, by flat index, for a search that jumps about. A complex cell counts as its magnitude.
/// A small tensor is copied, and a large one is read where it lies. One thread uses it.
class Cells {
public:
    explicit Cells(const HeldTensor& held);

    const SearchedValues& values() const { return values_; }
    const Tensor& tensor() const { return values_.held.tensor; }
    const Shape& shape() const { return tensor().shape(); }
    Index count() const { return count_; }
    /// Row-major, so that they count flat indices.
    const Strides& strides() const { return strides_; }
    /// The axes whose extent is above 1.
    const std::vector<int>& longAxes() const { return longAxes_; }

    /// NaN outside the tensor.
    double operator[](Index flat) {
        if (flat < 0 || flat >= count_) return NAN;
        return copied_ != nullptr ? copied_[flat] : reader_.at(flat);
    }

private:
    SearchedValues values_;
    ValueReader reader_;
    Index count_;
    Strides strides_;
    std::vector<int> longAxes_;
    const double* copied_ = nullptr;
};

/// Draws numbers that look random and are the same in every run.
class Draws {
public:
    Index below(Index end);

private:
    std::uint64_t drawn_ = 0;
};

}  // namespace stridescope::explaining
