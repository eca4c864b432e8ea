#pragma once

#include <QFontMetrics>

namespace stridescope {

/// Fits a name such as "model.layers.17.self_attn.q_proj" into a width, and keeps its numbers. First the words in front
/// of the first number go, which most names of a file share. Then the longest words lose their ends.
QString shortenedName(const QString& name, const QFontMetrics& metrics, int width);

}  // namespace stridescope
