#include "app/desktop/sessions/autosave.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>
#include <mutex>

#include "engine/core/limits.h"
#include "engine/platform/replace_file.h"
#include "engine/session/relocation.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

/// One file: a line of JSON that says where the work belongs, then the session. Any thread may call.
class Autosave::Copy {
public:
    explicit Copy(const QString& name) : path_(QDir(folder()).filePath(name + ".unsaved")), lock_(path_ + ".lock") {
        // Age alone frees no lock whose process lives. It frees those of other machines that share the home folder.
        lock_.setStaleLockTime(std::chrono::seconds(5));
    }

    bool tryLock() { return lock_.isLocked() || lock_.tryLock(0); }

    Status write(const UnsavedWork& work) {
        const QJsonObject place{{"folder", qPath(realFolder(work.session.worksheet.folder))},
                                {"path", qPath(work.file.path)},
                                {"bytes", qint64{work.file.stamp.bytes}},
                                {"digest", QString::number(work.file.stamp.digest)}};
        const std::string text =
            QJsonDocument(place).toJson(QJsonDocument::Compact).toStdString() + "\n" + TRY(sessionText(work.session));
        const std::scoped_lock guard(mutex_);
        if (isRemoved_) return {};
        const QString parent = QFileInfo(path_).path();
        if (QDir().mkpath(parent))
            QFile::setPermissions(parent, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
        if (!tryLock()) return fail(FailureKind::FileError, "Nothing can be written in {}.", parent.toStdString());
        return platform::replaceFileWith(pathOf(path_), text);
    }

    /// Empty if it cannot be read, as when a newer version wrote it.
    std::optional<UnsavedWork> read() const {
        QFile file(path_);
        if (!file.open(QIODevice::ReadOnly) || file.size() > 2 * limits::kSessionBytes) return std::nullopt;
        const QJsonObject place = QJsonDocument::fromJson(file.readLine()).object();
        Result<Session> session =
            parseSession(file.readAll().toStdString(), pathOf(place["folder"].toString()) / "unsaved");
        if (!session) return std::nullopt;
        return UnsavedWork{*std::move(session),
                           {pathOf(place["path"].toString()),
                            {true, place["bytes"].toInteger(), place["digest"].toString().toULongLong()}},
                           QFileInfo(file).lastModified()};
    }

    /// For good: a write that is on its way does not bring it back.
    void remove() {
        const std::scoped_lock guard(mutex_);
        isRemoved_ = true;
        QFile::remove(path_);
        lock_.unlock();
    }

private:
    QString path_;
    QLockFile lock_;
    std::mutex mutex_;
    bool isRemoved_ = false;
};

QString Autosave::folder() {
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/stridescope/unsaved";
}

bool Autosave::hasCopies() {
    return !QDir(folder()).entryList({"*.unsaved"}, QDir::Files).isEmpty();
}

void Autosave::start() {
    if (std::exchange(isStarted_, true)) return;
    due_.setSingleShot(true);
    connect(&due_, &QTimer::timeout, this, &Autosave::write, Qt::UniqueConnection);
}

void Autosave::stop() {
    follow(false);
    releaseClaimed();
    isStarted_ = false;
}

void Autosave::follow(bool hasUnsavedWork) {
    if (!hasUnsavedWork) {
        due_.stop();
        writing_.cancel();
        if (own_) std::exchange(own_, nullptr)->remove();
    } else if (isStarted_ && !due_.isActive()) {
        due_.start(std::chrono::milliseconds(700));
    }
}

void Autosave::write() {
    if (!own_) own_ = std::make_shared<Copy>(QUuid::createUuid().toString(QUuid::Id128));
    writing_.start([copy = own_, work = current_()](RunControl&) { return copy->write(work); },
                   [this](const Status& written) {
                       if (!std::exchange(hasFailed_, !written) && !written)
                           Q_EMIT failed(qText(written.error().message));
                   });
}

std::optional<UnsavedWork> Autosave::claim() {
    releaseClaimed();
    // A lock with no copy is visited too, which clears it away.
    for (const QFileInfo& file :
         QDir(folder()).entryInfoList({"*.unsaved", "*.unsaved.lock"}, QDir::Files, QDir::Time)) {
        auto copy = std::make_shared<Copy>(file.baseName());
        std::optional<UnsavedWork> work = copy->tryLock() ? copy->read() : std::nullopt;
        if (!work) continue;
        claimed_ = std::move(copy);
        return work;
    }
    return std::nullopt;
}

void Autosave::adoptClaimed() {
    follow(false);
    own_ = std::exchange(claimed_, nullptr);
}

void Autosave::removeClaimed() {
    if (claimed_) std::exchange(claimed_, nullptr)->remove();
}

void Autosave::releaseClaimed() {
    claimed_.reset();
}

}  // namespace stridescope
