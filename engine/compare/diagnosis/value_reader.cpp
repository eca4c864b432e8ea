#include "engine/compare/diagnosis/value_reader.h"

#include <algorithm>

namespace stridescope {

ValueReader::ValueReader(const SearchedValues& values)
    : kind_(values.kind), scaling_(values.scaling), plain_(values.held), whole_(values.held), complex_(values.held) {}

std::span<const double> ValueReader::read(Index first, Index count) {
    const auto convert = [&](const auto* numbers, const auto& valueOf) {
        values_.resize(count);
        std::transform(numbers, numbers + count, values_.begin(), valueOf);
        return std::span<const double>(values_);
    };
    if (kind_ == SearchedValues::Kind::Magnitude) {
        return convert(complex_.read(first, count),
                       [](const ComplexNumber& number) { return isNanNumber(number) ? NAN : std::abs(number); });
    }
    if (kind_ == SearchedValues::Kind::Remainder) {
        constexpr std::uint64_t kPrime = (std::uint64_t{1} << 53) - 111;
        return convert(whole_.read(first, count), [](long double number) {
            return static_cast<double>(static_cast<std::uint64_t>(std::abs(number)) % kPrime) * (number < 0 ? -1 : 1);
        });
    }
    const double* numbers = plain_.read(first, count);
    if (!scaling_) return {numbers, static_cast<std::size_t>(count)};
    return convert(numbers, [scaling = *scaling_](double number) { return scaling.applyTo(number); });
}

}  // namespace stridescope
