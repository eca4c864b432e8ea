#pragma once

#include <cstdint>
#include <vector>

/// The same work in Eigen's Tensor module, on its thread pool, over row-major arrays and into memory that exists.
namespace stridescope::benchmarks::eigen {

/// Elements of 4 bytes at rank 2 to 6, of 2 bytes at rank 2, and of 1 byte at rank 3.
void permute(int elementSize, const void* in, const std::vector<std::int64_t>& shape, const std::vector<int>& axes,
             void* out);

/// The inputs and the output of a case, with the shapes that layouts_benchmark.cpp gives it.
struct Arrays {
    std::vector<const void*> in;
    void* out = nullptr;
};

void add(const Arrays& arrays);
void bias(const Arrays& arrays);
void narrow(const Arrays& arrays);
void addTransposed(const Arrays& arrays);
void exp(const Arrays& arrays);
void select(const Arrays& arrays);
void selectBroadcast(const Arrays& arrays);
void normalise(const Arrays& arrays);
void gate(const Arrays& arrays);
void sumRows(const Arrays& arrays);
void sumColumns(const Arrays& arrays);
void squaredError(const Arrays& arrays);
void squareProduct(const Arrays& arrays);
void linear(const Arrays& arrays);

}  // namespace stridescope::benchmarks::eigen
