#include "app/desktop/help/manual.h"

#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>

namespace stridescope::manual {

QString resourceOf(const QUrl& place) {
    const QString path = ":/docs/" + place.path();
    return place.isRelative() && place.host().isEmpty() && !path.contains("..") && QFileInfo(path).isFile() ? path
                                                                                                            : QString();
}

QString markdownOf(const QUrl& place) {
    QFile file(resourceOf(place));
    if (file.fileName().isEmpty() || !file.open(QIODevice::ReadOnly)) return {};
    QString text = QString::fromUtf8(file.readAll());
    if (!place.path().endsWith(".md")) return QString("# %1\n\n```\n%2```\n").arg(place.path(), text);
    // A cell of a table has no other way to break a line.
    return text.replace("<br>", QString(QChar::LineSeparator));
}

QString anchorOf(const QString& heading) {
    static const QRegularExpression kPunctuation("[^\\w -]", QRegularExpression::UseUnicodePropertiesOption);
    return heading.toLower().remove(kPunctuation).replace(u' ', u'-');
}

std::vector<Entry> contents() {
    static const QRegularExpression kEntry(R"(^(?|## (.+)|\| \[(.+?)\]\((.+?)\)))",
                                           QRegularExpression::MultilineOption);
    std::vector<Entry> entries{{QObject::tr("Contents"), kContents.toString()}};
    for (const QRegularExpressionMatch& match : kEntry.globalMatch(markdownOf(kContents.toString())))
        entries.push_back({match.captured(1), match.captured(2)});
    return entries;
}

}  // namespace stridescope::manual
