#pragma once

#include <QFontMetrics>

namespace stridescope {

/// Fits a name such as "model.layers.17.self_attn.q_proj" into a width, and keeps its numbers. The longest words lose
/// their ends, first those in front of the first number, which most names of a file share.
QString shortenedName(const QString& name, const QFontMetrics& metrics, int width);

}  // namespace stridescope
