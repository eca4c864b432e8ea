#include "widgets/export/gif_palette.h"

#include <algorithm>

namespace stridescope {
namespace {

/// A GIF has one more, which marks what did not change.
constexpr std::size_t kMaxGifColours = 255;
constexpr std::size_t kMaxColourCandidates = 8192;

int colourDistance(QRgb a, QRgb b) {
    const auto square = [](int difference) { return difference * difference; };
    return 2 * square(qRed(a) - qRed(b)) + 4 * square(qGreen(a) - qGreen(b)) + square(qBlue(a) - qBlue(b));
}

/// Calls `visit(colour, length)` for each run of equal pixels.
template <typename Visit>
void forEachColourRun(const QImage& picture, Visit visit) {
    const auto* pixel = reinterpret_cast<const QRgb*>(picture.constBits());
    const QRgb* const end = pixel + qsizetype{picture.width()} * picture.height();
    while (pixel != end) {
        const QRgb* const start = pixel;
        while (pixel != end && *pixel == *start) ++pixel;
        visit(*start, pixel - start);
    }
}

}  // namespace

GifPalette::GifPalette(const std::vector<QImage>& samples) {
    QHash<QRgb, qsizetype> counts;
    for (const QImage& sample : samples)
        forEachColourRun(sample, [&](QRgb colour, qsizetype length) { counts[colour] += length; });

    struct Candidate {
        qsizetype count = 0;
        QRgb colour = 0;
        int distance = 1 << 20;
    };
    std::vector<Candidate> candidates;
    for (const auto& [colour, count] : counts.asKeyValueRange()) candidates.push_back({count, colour});
    std::ranges::sort(candidates, std::greater(),
                      [](const Candidate& each) { return std::pair(each.count, each.colour); });
    candidates.resize(std::min(candidates.size(), kMaxColourCandidates));

    // Each round adds the colour that is now served worst, counting all its pixels.
    const auto error = [](const Candidate& each) { return each.count * each.distance; };
    while (colours_.size() < std::min(candidates.size(), kMaxGifColours)) {
        const QRgb added = colours_.emplace_back(std::ranges::max_element(candidates, {}, error)->colour);
        for (Candidate& each : candidates) each.distance = std::min(each.distance, colourDistance(each.colour, added));
    }
}

std::vector<std::uint8_t> GifPalette::bytes() const {
    std::vector<std::uint8_t> channels;
    for (const QRgb colour : colours_) {
        for (const int channel : {qRed(colour), qGreen(colour), qBlue(colour)}) channels.push_back(channel);
    }
    return channels;
}

std::vector<std::uint8_t> GifPalette::indicesOf(const QImage& picture) {
    std::vector<std::uint8_t> indices;
    forEachColourRun(picture,
                     [&](QRgb colour, qsizetype length) { indices.insert(indices.end(), length, nearestTo(colour)); });
    return indices;
}

std::uint8_t GifPalette::nearestTo(QRgb colour) {
    if (const auto known = nearest_.constFind(colour); known != nearest_.cend()) return *known;
    const auto best =
        std::ranges::min_element(colours_, {}, [colour](QRgb each) { return colourDistance(each, colour); });
    return nearest_[colour] = static_cast<std::uint8_t>(best - colours_.begin());
}

}  // namespace stridescope
