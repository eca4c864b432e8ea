#pragma once

#include "app/desktop/workspace/document.h"
#include "widgets/export/figure.h"

namespace stridescope {

/// Writes the document's pages as one web page, in the light theme. Views of its own draw the figures, so the window's
/// stay as they are. The file is replaced whole or not at all.
/// It returns a sentence on the questions that cannot be asked, or nothing.
Result<QString> exportLesson(const Document& document, const EvaluationPtr& evaluation, const QString& path,
                             const ExportProgress& progress = {});

}  // namespace stridescope
