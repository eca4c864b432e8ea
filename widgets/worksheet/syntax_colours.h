#pragma once

#include <QTextLayout>
#include <string_view>

#include "engine/core/failure.h"

namespace stridescope {

/// Returns the theme's colours for a line's functions, numbers, strings and comment, by position in its QString.
QList<QTextLayout::FormatRange> syntaxFormats(std::string_view line);

/// Converts a span of bytes to a range of the line's QString, cut to the line.
QTextLayout::FormatRange rangeOf(std::string_view line, TextSpan span, const QTextCharFormat& format);

}  // namespace stridescope
