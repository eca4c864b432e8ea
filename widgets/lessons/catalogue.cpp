#include "widgets/lessons/catalogue.h"

#include <QDir>

#include "widgets/common/qt_text.h"
#include "widgets/lessons/page.h"

namespace stridescope {
namespace {

Session shippedSession(const QFileInfo& resource) {
    QFile file(resource.filePath());
    file.open(QIODevice::ReadOnly);
    return parseSession(file.readAll().toStdString(), pathOf(resource.fileName())).value();
}

}  // namespace

Session workedExample() {
    return shippedSession(QFileInfo(":/example.stridescope"));
}

const std::vector<ShippedLesson>& shippedLessons() {
    static const std::vector<ShippedLesson> kLessons = [] {
        std::vector<ShippedLesson> lessons;
        for (const QFileInfo& entry : QDir(":/lessons").entryInfoList(QDir::Files, QDir::Name)) {
            Session session = shippedSession(entry);
            lessons.push_back({pagesFromJson(session.pages).front().title, std::move(session)});
        }
        return lessons;
    }();
    return kLessons;
}

}  // namespace stridescope
