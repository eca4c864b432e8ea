#include "widgets/common/short_name.h"

#include <QRegularExpression>
#include <algorithm>

namespace stridescope {

QString shortenedName(const QString& name, const QFontMetrics& metrics, int width) {
    constexpr qsizetype kLongestWord = 24;
    static const QRegularExpression kWord(R"([^\d./]+)");
    static const QRegularExpression kLead(R"(^\D+(?=\d))");
    const auto fits = [&](const QString& text) { return metrics.horizontalAdvance(text) <= width; };
    const auto withWordsCut = [](QString text, qsizetype letters) {
        QRegularExpressionMatch word;
        for (qsizetype from = 0; (word = kWord.match(text, from)).hasMatch();) {
            const qsizetype length = std::min(word.capturedLength(), letters + 1);
            if (length < word.capturedLength())
                text.replace(word.capturedStart() + letters, word.capturedLength() - letters, u'…');
            from = word.capturedStart() + length;
        }
        return text;
    };
    if (fits(name)) return name;
    const QString lead = kLead.match(name).captured();
    const QString rest = name.mid(lead.size());
    for (auto words = kWord.globalMatch(lead); words.hasNext();) {
        if (QString text = u'…' + name.mid(words.next().capturedStart()); fits(text)) return text;
    }
    QString text;
    for (qsizetype letters = kLongestWord; letters > 0; --letters) {
        text = (lead.isEmpty() ? "" : "…") + withWordsCut(rest, letters);
        if (fits(text)) break;
    }
    return metrics.elidedText(text, Qt::ElideRight, width);
}

}  // namespace stridescope
