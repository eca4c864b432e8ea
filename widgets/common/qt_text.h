#pragma once

#include <QFileInfo>
#include <QString>
#include <filesystem>
#include <string_view>

#include "engine/core/text.h"

/// Conversions between the engine's UTF-8 and Qt's strings.
namespace stridescope {

inline QString qText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// "1,048,576"
inline QString qGrouped(Index value) {
    return qText(groupedText(value));
}

/// "1 cell", "1,024 cells"
inline QString qCount(Index count, std::string_view noun) {
    return qText(countText(count, noun));
}

/// "(2, 3)"
inline QString qTuple(std::span<const Index> values) {
    return qText(tupleText(values));
}

/// Cuts a text to at most this many characters, of which the last is then an ellipsis.
inline QString ellipsized(const QString& text, qsizetype longest) {
    return text.size() > longest ? text.left(longest - 1) + u'…' : text;
}

/// Converts a path to a string and back without loss, also if it is not UTF-8. Qt's own file classes cannot open such
/// a path, so pass `pathOf` to the standard library instead.
QString qPath(const std::filesystem::path& path);
std::filesystem::path pathOf(const QString& path);
/// Returns the absolute path, with no "." or ".." and no slash at the end.
std::filesystem::path absolutePathOf(const QString& path);

/// Returns the extension in lower case and without its dot.
inline QString suffixOf(const QString& path) {
    return QFileInfo(path).suffix().toLower();
}

}  // namespace stridescope
