#pragma once

class QString;
class QTextDocument;

namespace stridescope {

/// Fills a document with a page of the manual, in the theme's type and colours. Each heading becomes an anchor.
void typeset(QTextDocument& document, const QString& markdown);

}  // namespace stridescope
