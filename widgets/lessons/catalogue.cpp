#include "widgets/lessons/catalogue.h"

#include <QDir>

#include "widgets/common/qt_text.h"
#include "widgets/lessons/page.h"

namespace stridescope {

const std::vector<ShippedLesson>& shippedLessons() {
    static const std::vector<ShippedLesson> kLessons = [] {
        std::vector<ShippedLesson> lessons;
        for (const QFileInfo& entry : QDir(":/lessons").entryInfoList(QDir::Files, QDir::Name)) {
            QFile file(entry.filePath());
            file.open(QIODevice::ReadOnly);
            Session session = parseSession(file.readAll().toStdString(), pathOf(entry.fileName())).value();
            lessons.push_back({pagesFromJson(session.pages).front().title, std::move(session)});
        }
        return lessons;
    }();
    return kLessons;
}

}  // namespace stridescope
