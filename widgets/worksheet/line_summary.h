#pragma once

#include <QColor>
#include <QString>
#include <QStringList>

#include "engine/worksheet/evaluation.h"

namespace stridescope {

/// What a card says of a line's result.
struct LineSummary {
    /// "new", "view", "copy", "bands", "write", "loop", "not run", "failed", or empty.
    QString badge;
    QColor badgeColour;
    /// "int64 (4, 2, 3) · shares x", or the whole message of a failure.
    QString detail;
    bool isFailure = false;
    /// The line where an inherited failure began; else 0.
    LineId origin = 0;
    /// How a library would answer differently, or which of its meanings was taken.
    QStringList differences;
};

LineSummary summaryOf(const LineResult& line, const Evaluation& evaluation);

/// "float32 (2, 3)"
QString typeAndShape(const Tensor& tensor);

}  // namespace stridescope
