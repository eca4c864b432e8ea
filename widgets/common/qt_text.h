#pragma once

#include <QString>
#include <filesystem>
#include <string_view>

#include "engine/core/text.h"

/// Between the engine's UTF-8 and Qt's strings.
namespace stridescope {

inline QString qText(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

/// "1,048,576"
inline QString qGrouped(Index value) {
    return qText(groupedText(value));
}

/// "(2, 3)"
inline QString qTuple(std::span<const Index> values) {
    return qText(tupleText(values));
}

/// Of at most this many characters. What was longer ends in an ellipsis.
inline QString ellipsized(const QString& text, qsizetype longest) {
    return text.size() > longest ? text.left(longest - 1) + u'…' : text;
}

inline QString qPath(const std::filesystem::path& path) {
    return qText(path.native());
}

inline std::filesystem::path pathOf(const QString& path) {
    return path.toStdString();
}

}  // namespace stridescope
