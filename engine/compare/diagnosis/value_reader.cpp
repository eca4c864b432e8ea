#include "engine/compare/diagnosis/value_reader.h"

#include <algorithm>

namespace stridescope {

std::span<const double> ValueReader::read(Index first, Index count) {
    const auto convert = [&](const auto& numbers, const auto& valueOf) {
        values_.resize(count);
        std::ranges::transform(numbers, values_.begin(), valueOf);
        return std::span<const double>(values_);
    };
    if (kind_ == SearchedValues::Kind::Magnitude) {
        return convert(reader_.read<ComplexNumber>(first, count),
                       [](const ComplexNumber& number) { return isNanNumber(number) ? NAN : std::abs(number); });
    }
    if (kind_ == SearchedValues::Kind::Remainder) {
        constexpr std::uint64_t kPrime = (std::uint64_t{1} << 53) - 111;
        return convert(reader_.read<long double>(first, count), [](long double number) {
            return static_cast<double>(static_cast<std::uint64_t>(std::abs(number)) % kPrime) * (number < 0 ? -1 : 1);
        });
    }
    const std::span<const double> numbers = reader_.read<double>(first, count);
    if (!scaling_) return numbers;
    return convert(numbers, [scaling = *scaling_](double number) { return scaling.applyTo(number); });
}

}  // namespace stridescope
