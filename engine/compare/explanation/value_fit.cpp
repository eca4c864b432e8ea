#include "engine/compare/explanation/value_fit.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/compare/explanation/robust_line.h"
#include "engine/core/decimal.h"

namespace stridescope::explaining {
namespace {

/// Returns the first that fits of `neutral` and the number with 1, 2, ... digits.
template <typename Fits>
std::optional<double> roundest(double number, double neutral, const Fits& fits) {
    if (fits(neutral)) return neutral;
    for (int digits = 1; digits <= 17 && fits(number); ++digits) {
        if (const double rounded = withDigits(number, digits); fits(rounded)) return rounded;
    }
    return std::nullopt;
}

/// Returns the scale and the offset as they are written.
std::pair<double, double> roundestNumbers(const RobustLine& line, bool divides, bool addsFirst, double slack) {
    // Noise in the suspect flattens the least-squares line by about the misfit, which must not show as a scale.
    const double misfit = line.ofReference > 0 ? line.ofErrors / line.ofReference : 0;
    const double allowed = line.ofErrors * (0.05 + 2 * misfit + 20 / line.count) +
                           slack * slack * (line.ofReference + line.count * std::pow(line.meanOfReference, 2));
    const auto scaleOf = [&](double written) { return divides ? 1 / written : written; };
    const double measured = scaleOf(line.scale);
    const auto fitsAlone = [&](double written) { return line.excessOf(scaleOf(written), 0) <= allowed; };
    if (const std::optional<double> alone = roundest(measured, 1, fitsAlone)) return {*alone, 0};

    const auto offsetFor = [&](double scale) { return line.meanOfReference - scale * line.meanOfSuspect; };
    const double written = roundest(measured, 1, [&](double number) {
                               return line.excessOf(scaleOf(number), offsetFor(scaleOf(number))) <= allowed * 0.9;
                           }).value_or(measured);
    const double scale = scaleOf(written);
    const double unit = addsFirst ? scale : 1;
    const auto fits = [&](double offset) { return line.excessOf(scale, offset * unit) <= allowed; };
    return {written, roundest(offsetFor(scale) / unit, 0, fits).value_or(offsetFor(scale) / unit)};
}

bool areAll(const std::vector<double>& numbers, double number) {
    return std::ranges::count(numbers, number) == std::ssize(numbers);
}

/// Whether none is positive, so that they read better after a minus.
bool areNegative(const std::vector<double>& numbers) {
    return std::ranges::max(numbers) <= 0;
}

std::vector<double> negated(std::vector<double> numbers) {
    for (double& number : numbers) number = 0 - number;
    return numbers;
}

}  // namespace

std::optional<ValueFit> ValueFit::unchanged(const std::vector<CellPair>& pairs, double commonest) {
    const RobustLine line = RobustLine::along(pairs, commonest, 1, 0);
    ValueFit fit;
    fit.misfit_ = line.ofErrors == 0 ? 0 : line.ofErrors / line.ofReference;
    return fit.misfit_ <= kMaxMisfit ? std::optional(fit) : std::nullopt;
}

std::optional<ValueFit> ValueFit::of(const std::vector<CellPair>& pairs, double commonest, const Channels& channels,
                                     DType dtype, double slack) {
    constexpr std::size_t kFewestPairs = 3;
    std::vector<std::vector<CellPair>> byChannel(channels.count);
    for (const CellPair& pair : pairs) byChannel[pair.flat / channels.stride % channels.count].push_back(pair);
    ValueFit fit;
    fit.channels_ = channels;
    fit.dtype_ = dtype;
    std::vector<RobustLine> lines;
    Index badLines = 0;
    Curvature curvature;
    for (const std::vector<CellPair>& ofChannel : byChannel) {
        const RobustLine& line = lines.emplace_back(RobustLine::through(ofChannel, commonest));
        const bool isGood = line.count >= kFewestPairs && line.ofErrors < kMaxMisfit * line.ofReference;
        if (!isGood && ++badLines > channels.count / 8) return std::nullopt;
        if (!isGood) continue;
        curvature.add(ofChannel, commonest, line);
        fit.misfit_ += line.ofErrors / line.ofReference / static_cast<double>(channels.count);
        fit.size_ = std::max(fit.size_, std::abs(line.offset) + std::sqrt(line.ofReference / line.count));
    }
    // In so few cells a curve does not show as one, so only a little noise is believed.
    const bool hasShortChannels = std::ssize(pairs) < 32 * channels.count;
    if (curvature.isEvident() || (hasShortChannels && fit.misfit_ > 1e-3)) return std::nullopt;

    std::optional<ValueFit> shortest;
    const auto lengthOf = [](const ValueFit& one) { return one.appliedTo("", one.dtype_).after.size(); };
    for (const Form form : {Form{false, false}, Form{true, false}, Form{false, true}, Form{true, true}}) {
        fit.form_ = form;
        fit.scales_.clear();
        fit.offsets_.clear();
        for (const RobustLine& line : lines) {
            const auto [scale, offset] = line.ofReference > 0 && line.ofErrors < kMaxMisfit * line.ofReference
                                             ? roundestNumbers(line, form.divides, form.addsFirst, slack)
                                             : std::pair(1.0, 0.0);
            fit.scales_.push_back(scale);
            fit.offsets_.push_back(offset);
        }
        // The bracket does not count, so that a zero point shows as one.
        if (!shortest || lengthOf(fit) - (form.addsFirst && !fit.isUnchanged() ? 1 : 0) + (form.divides ? 1 : 0) <
                             lengthOf(*shortest))
            shortest = fit;
    }
    return shortest;
}

bool ValueFit::isUnchanged() const {
    return areAll(scales_, 1) && areAll(offsets_, 0);
}

Regression ValueFit::lineOf(Index channel) const {
    const double scale = form_.divides ? 1 / scales_[channel] : scales_[channel];
    return {scale, offsets_[channel] * (form_.addsFirst ? scale : 1)};
}

std::vector<CellPair> ValueFit::restore(std::vector<CellPair> pairs) const {
    for (CellPair& pair : pairs) {
        const Regression line = lineOf(pair.flat / channels_.stride % channels_.count);
        pair.suspect = pair.suspect * line.scale + line.offset;
    }
    return pairs;
}

Tolerance ValueFit::widen(const Tolerance& tolerance) const {
    if (isUnchanged()) return tolerance;
    const double rounding = dtype_ == DType::Float32 ? 1e-6 : 1e-14;
    return {std::max(tolerance.relative, rounding), std::max(tolerance.absolute, withDigits(rounding * size_, 1))};
}

std::string ValueFit::numbersCode(const std::vector<double>& numbers) const {
    if (areAll(numbers, numbers.front())) return fmt::format("{}", numbers.front());
    std::string code = fmt::format("tensor([{}]{})", fmt::join(numbers, numbers.size() > 8 ? "," : ", "),
                                   dtype_ == DType::Float64 ? ", float64" : "");
    if (channels_.laterAxes == 0) return code;
    return fmt::format("{}[:, {}]", code, fmt::join(std::vector<std::string>(channels_.laterAxes, "None"), ", "));
}

Remedy ValueFit::appliedTo(const std::string& code, DType dtype) const {
    if (isUnchanged()) return {"", code};
    const std::string cast = dtype == dtype_ ? "" : fmt::format(".astype({})", nameOf(dtype_));
    const std::string scaling =
        areAll(scales_, 1) ? "" : fmt::format(" {} {}", form_.divides ? '/' : '*', numbersCode(scales_));
    const std::string adding = areAll(offsets_, 0)     ? ""
                               : areNegative(offsets_) ? " - " + numbersCode(negated(offsets_))
                                                       : " + " + numbersCode(offsets_);
    if (form_.addsFirst && !scaling.empty() && !adding.empty()) return {"(", code + cast + adding + ")" + scaling};
    return {"", code + cast + scaling + adding};
}

std::string ValueFit::numbersText(const std::vector<double>& numbers) const {
    if (areAll(numbers, numbers.front())) return fmt::format("{}", numbers.front());
    if (numbers.size() <= 4) return fmt::format("({}) along axis {}", fmt::join(numbers, ", "), channels_.axis);
    return fmt::format("a number for each position of axis {}", channels_.axis);
}

std::vector<std::string> ValueFit::clauses() const {
    std::vector<std::string> said;
    if (!areAll(offsets_, 0)) {
        said.push_back(areNegative(offsets_) ? "plus " + numbersText(negated(offsets_))
                                             : "minus " + numbersText(offsets_));
    }
    if (areAll(scales_, 1)) return said;
    const std::string scaling =
        areAll(scales_, -1) ? "negated"
                            : fmt::format("{} by {}", form_.divides ? "multiplied" : "divided", numbersText(scales_));
    said.insert(form_.addsFirst ? said.begin() : said.end(), scaling);
    return said;
}

}  // namespace stridescope::explaining
