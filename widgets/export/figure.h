#pragma once

#include <QImage>
#include <QPointer>
#include <QWidget>
#include <functional>

#include "engine/core/failure.h"

namespace stridescope {

/// The pixels of an exported picture for each one on screen: sharp on a projector and on a dense screen.
inline constexpr double kSharpScale = 2;

/// Called now and then during an export, with the share that is done. Returning false cancels the export.
using ExportProgress = std::function<bool(double)>;

/// Hides a figure's controls for as long as it lives, so that the rest of the figure has their room.
class BareFigure {
public:
    explicit BareFigure(QWidget& figure);
    ~BareFigure();
    Q_DISABLE_COPY_MOVE(BareFigure)

private:
    QPointer<QWidget> focus_;
    std::vector<QPointer<QWidget>> hidden_;
};

/// Handles events until the widget has all that it asked its jobs for. Fails only if it is cancelled.
Status settle(QWidget& widget, const std::function<bool()>& keepsGoing = {});

/// Paints the widget and its children as they stand, with `scale` pixels for each of theirs.
QImage pictureOf(QWidget& figure, double scale);

/// The same as an SVG element for a web page.
QString svgElementOf(QWidget& figure, const QString& title, const QString& idPrefix);

/// Writes any widget, without its controls, as the .png, .svg or .pdf that the path ends in, once it has settled. The
/// vector formats keep text as text, that of charts too. The file is replaced whole or not at all.
Status exportFigure(QWidget& figure, const QString& title, const QString& path, const ExportProgress& progress = {});

/// Puts the widget on the clipboard as a picture, without its controls.
Status copyFigure(QWidget& figure, const ExportProgress& progress = {});

}  // namespace stridescope
