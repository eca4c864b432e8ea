#pragma once

#include <QUrl>
#include <vector>

/// The folder docs/, as it is compiled into the program. A place in it is a relative URL: "steps.md#keys".
namespace stridescope::manual {

/// The page that lists the others.
inline constexpr QStringView kContents = u"README.md";

/// Returns the path of the resource for a place, or an empty one if the manual has no such file. No URL leads out of
/// it.
QString resourceOf(const QUrl& place);

/// Returns a page as Markdown without HTML, or another text file as a block of code.
QString markdownOf(const QUrl& place);

/// Returns the anchor that GitHub gives a heading: "as-written-as-run" for "As written, as run".
QString anchorOf(const QString& heading);

/// A link of the contents, or a heading there, which has no page.
struct Entry {
    QString title;
    QString page;
};

/// Returns the headings of the contents and the link that begins each row, in order.
std::vector<Entry> contents();

}  // namespace stridescope::manual
