// The program that test_gdb.py stops. Most tensors hold 0, 1, 2, ... in the order of its storage.

#include <Eigen/Core>
#include <array>
#include <complex>
#include <cstdint>
#include <numeric>
#include <opencv2/core.hpp>
#include <vector>

// The names, and the fields that describe a layout, are ggml's.
// NOLINTBEGIN(readability-identifier-naming, modernize-avoid-c-arrays, performance-enum-size)
enum ggml_type { GGML_TYPE_F32 = 0, GGML_TYPE_Q4_0 = 2 };

struct ggml_tensor {
    ggml_type type;
    std::int64_t ne[4];
    std::size_t nb[4];
    ggml_tensor* view_src;
    void* data;
};

struct Tensors {
    float plain[2][3] = {{0, 1, 2}, {3, 4, 5}};
    // NOLINTEND(readability-identifier-naming, modernize-avoid-c-arrays, performance-enum-size)
    std::array<std::array<std::uint8_t, 2>, 2> nested{{{0, 1}, {2, 3}}};
    std::array<std::complex<float>, 2> complex{{{0, 1}, {2, 3}}};
    std::vector<float> vector = std::vector<float>(24);
    std::vector<std::array<std::int16_t, 2>> pairs{{0, 1}, {2, 3}};
    /// More than gdb fetches as one value.
    std::array<std::array<float, 200>, 200> large{};
    std::vector<double> empty;
    std::vector<bool> bits{true};
    std::vector<std::vector<int>> ragged{{1}};
    const float* pointer = vector.data();
    const float* null = nullptr;
    int rows = 4;

    Eigen::MatrixXd byColumns = Eigen::VectorXd::LinSpaced(12, 0, 11).reshaped(3, 4);
    Eigen::Matrix<int, 2, 3, Eigen::RowMajor> byRows{{0, 1, 2}, {3, 4, 5}};
    Eigen::Array<Eigen::half, Eigen::Dynamic, 1> halves = Eigen::Array2f(0, 1).cast<Eigen::half>();
    Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, 4, Eigen::RowMajor>> map{vector.data(), 2, 4};
    Eigen::Map<Eigen::MatrixXf, 0, Eigen::Stride<Eigen::Dynamic, 2>> gaps{vector.data(), 2, 3, {7, 2}};
    Eigen::Map<Eigen::VectorXf, 0, Eigen::InnerStride<3>> thirds{vector.data(), 3};
    Eigen::Map<Eigen::MatrixXf, 0, Eigen::OuterStride<>> broadcast{vector.data(), 2, 3, Eigen::OuterStride<>(0)};
    std::vector<Eigen::Vector3f> points{{0, 1, 2}, {3, 4, 5}};
    Eigen::Block<Eigen::MatrixXd> block = byColumns.block(1, 1, 2, 3);
    Eigen::MatrixXd::RowXpr row = byColumns.row(2);
    Eigen::VectorBlock<Eigen::MatrixXd::RowXpr> segment = row.segment(1, 2);
    Eigen::Transpose<Eigen::MatrixXd> transposed = byColumns.transpose();
    Eigen::Ref<const Eigen::MatrixXd> ref = block;

    cv::Mat_<cv::Vec3f> image = cv::Mat(2, 4, CV_32FC3, vector.data());
    cv::Mat region = image(cv::Rect(1, 0, 2, 2));

    ggml_tensor source{GGML_TYPE_F32, {4, 6, 1, 1}, {4, 16, 96, 96}, nullptr, vector.data()};
    ggml_tensor permuted{GGML_TYPE_F32, {2, 4, 1, 1}, {16, 4, 96, 96}, &source, &vector[8]};
    ggml_tensor quantised{GGML_TYPE_Q4_0, {32, 1, 1, 1}, {18, 18, 18, 18}, nullptr, vector.data()};
};

[[gnu::noinline]] void stop(const Tensors& t) {
    asm volatile("" : : "r"(&t) : "memory");
}

[[gnu::noinline]] void stopWithAnother(const Tensors& t) {
    asm volatile("" : : "r"(&t) : "memory");
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() {
    Tensors t;
    std::iota(t.vector.begin(), t.vector.end(), 0.0F);
    for (int round = 1; round <= 3; ++round) {
        stop(t);
        t.plain[1][1] = 100.0F * static_cast<float>(round);
    }
    stopWithAnother(t);
}
