#pragma once

#include <QTextLayout>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/failure.h"

namespace stridescope {

/// Returns the theme's colours for a line's functions, numbers, strings and comment, by position in its QString.
/// Each of the `counters` of a `for` block has the colour of its position.
QList<QTextLayout::FormatRange> syntaxFormats(std::string_view line, const std::vector<std::string>& counters);

/// Converts a span of bytes to a range of the line's QString, cut to the line.
QTextLayout::FormatRange rangeOf(std::string_view line, TextSpan span, const QTextCharFormat& format);

}  // namespace stridescope
