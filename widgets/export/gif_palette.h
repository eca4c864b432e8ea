#pragma once

#include <QHash>
#include <QImage>
#include <vector>

namespace stridescope {

/// Up to 255 colours that stand for some pictures. The commonest are kept exactly, so flat areas are never dithered.
/// All pictures are of Format_RGB32.
class GifPalette {
public:
    explicit GifPalette(const std::vector<QImage>& samples);

    /// Returns the red, green and blue of each colour.
    std::vector<std::uint8_t> bytes() const;
    /// Returns the index of the nearest colour for each pixel, row by row.
    std::vector<std::uint8_t> indicesOf(const QImage& picture);

private:
    std::uint8_t nearestTo(QRgb colour);

    std::vector<QRgb> colours_;
    QHash<QRgb, std::uint8_t> nearest_;
};

}  // namespace stridescope
