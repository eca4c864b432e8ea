#pragma once

#include <QImage>
#include <functional>

#include "engine/core/failure.h"

class QWidget;

namespace stridescope {

/// Sharp on a projector and on a dense screen.
inline constexpr double kSharpScale = 2;

/// Called now and then during an export, with the share that is done. Answering false cancels it.
using ExportProgress = std::function<bool(double)>;

/// Handles events until the widget has all that it asked its jobs for. Fails only if it is cancelled.
Status settle(QWidget& widget, const std::function<bool()>& keepsGoing = {});

/// The widget and its children as they stand, with `scale` pixels for each of theirs.
QImage pictureOf(QWidget& figure, double scale);

/// Writes any widget as the .png, .svg or .pdf that the path ends in, once it has settled. The vector formats keep
/// text as text, that of charts too. The file is replaced whole or not at all.
Status exportFigure(QWidget& figure, const QString& title, const QString& path, const ExportProgress& progress = {});

Status replaceFileWith(const QString& path, const QByteArray& bytes);

}  // namespace stridescope
