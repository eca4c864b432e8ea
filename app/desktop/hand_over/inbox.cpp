#include "app/desktop/hand_over/inbox.h"

#include <unistd.h>

#include <QDir>
#include <QGuiApplication>
#include <QJsonDocument>
#include <QLocalSocket>
#include <QTemporaryDir>
#include <QThread>

#include "engine/session/relocation.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr const char* kSocketName = "socket";
constexpr qint64 kMaxMessageBytes = qint64{16} << 20;
constexpr int kMaxWaitingMessages = 1024;

Status makePrivateRoot() {
    constexpr QFile::Permissions kForOthers =
        QFile::ReadGroup | QFile::WriteGroup | QFile::ExeGroup | QFile::ReadOther | QFile::WriteOther | QFile::ExeOther;
    const QString path = qPath(Inbox::root());
    QDir().mkdir(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    const QFileInfo made(path);
    if (made.isDir() && !made.isSymLink() && made.ownerId() == getuid() && !(made.permissions() & kForOthers))
        return {};
    return fail(FailureKind::FileError, "{} is not a folder that only you can enter.", Inbox::root().string());
}

bool isRefused(const QString& socketPath) {
    QLocalSocket probe;
    probe.connectToServer(socketPath);
    return probe.error() == QLocalSocket::ConnectionRefusedError;
}

}  // namespace

Inbox::Inbox() {
    server_.setListenBacklogSize(kMaxWaitingMessages);
    patience_.setSingleShot(true);
    patience_.setInterval(std::chrono::seconds(5));
    connect(&server_, &QLocalServer::newConnection, this, &Inbox::readNext);
    connect(&patience_, &QTimer::timeout, this, [this] { sender_->abort(); });
    // Senders choose the socket that was touched last.
    connect(qGuiApp, &QGuiApplication::applicationStateChanged, this, [this](Qt::ApplicationState state) {
        std::error_code ignored;
        if (state == Qt::ApplicationActive && !folder_.empty())
            last_write_time(folder_ / kSocketName, std::filesystem::file_time_type::clock::now(), ignored);
    });
}

Inbox::~Inbox() {
    if (sender_) sender_->disconnect(this);
    server_.close();
    std::error_code ignored;
    if (!folder_.empty()) remove_all(folder_, ignored);
}

std::filesystem::path Inbox::root() {
    return realFolder(pathOf(QDir::tempPath())) / fmt::format("stridescope-{}", getuid());
}

bool Inbox::holds(const std::filesystem::path& file) {
    return realPathOf(file).parent_path().parent_path() == root();
}

void Inbox::removeAbandoned() {
    // A socket also refuses in the moment between being made and listening.
    const QDateTime settled = QDateTime::currentDateTime().addSecs(-60);
    for (const QFileInfo& inbox : QDir(qPath(root())).entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot)) {
        QDir folder(inbox.filePath());
        if (inbox.lastModified() < settled && isRefused(folder.filePath(kSocketName))) folder.removeRecursively();
    }
}

Status Inbox::open() {
    TRY(makePrivateRoot());
    QTemporaryDir made(qPath(root() / "XXXXXX"));
    if (!made.isValid() || !server_.listen(made.filePath(kSocketName))) {
        return fail(FailureKind::FileError, "No socket can be made in {}: {}.", root().string(),
                    (made.isValid() ? server_.errorString() : made.errorString()).toStdString());
    }
    made.setAutoRemove(false);
    folder_ = pathOf(made.path());
    return {};
}

Status Inbox::adopt(qintptr socket) {
    TRY(makePrivateRoot());
    if (!server_.listen(socket) || !holds(pathOf(server_.fullServerName()))) {
        server_.close();
        return fail(FailureKind::InvalidArgument, "Standard input is not a socket in a folder of {}.", root().string());
    }
    folder_ = pathOf(server_.fullServerName()).parent_path();
    return {};
}

void Inbox::readNext() {
    if (sender_ || !server_.hasPendingConnections()) return;
    sender_ = server_.nextPendingConnection();
    if (sender_->state() == QLocalSocket::UnconnectedState) return finishReading();
    sender_->setReadBufferSize(kMaxMessageBytes);
    connect(sender_, &QLocalSocket::disconnected, this, &Inbox::finishReading, Qt::QueuedConnection);
    patience_.start();
}

void Inbox::finishReading() {
    patience_.stop();
    // Code that waits in a dialog, such as a save, must find the worksheet as it left it.
    if (QThread::currentThread()->loopLevel() > 1) return QTimer::singleShot(200, this, &Inbox::finishReading);
    const bool isWhole = sender_->isOpen();
    const QByteArray text = isWhole ? sender_->readAll() : QByteArray();
    const QJsonDocument message = QJsonDocument::fromJson(text);
    if (message.isObject()) {
        Q_EMIT received(message.object());
    } else if (!isWhole || !text.isEmpty()) {
        Q_EMIT refused(tr("It is not one JSON object of at most 16 MiB, sent within five seconds."));
    }
    std::exchange(sender_, nullptr)->deleteLater();
    QTimer::singleShot(0, this, &Inbox::readNext);
}

}  // namespace stridescope
