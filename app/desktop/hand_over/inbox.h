#pragma once

#include <QJsonObject>
#include <QLocalServer>
#include <QTimer>
#include <filesystem>

#include "engine/core/failure.h"

namespace stridescope {

/// A window's private folder, and the socket in it, through which the user's other programs hand tensors over. Each
/// connection brings one JSON object, and gets no answer. docs/python.md describes both.
class Inbox : public QObject {
    Q_OBJECT

public:
    Inbox();
    /// Removes the folder with all its data.
    ~Inbox() override;

    /// The folder that holds the inboxes of all this user's windows.
    static std::filesystem::path root();
    /// Whether the file lies in some window's inbox, and so does not outlive that window.
    static bool holds(const std::filesystem::path& file);
    /// Removes the inboxes that crashed windows left.
    static void removeAbandoned();

    /// Makes a new inbox, and listens there.
    Status open();
    /// Takes over the inbox of a socket that is listening already. What was sent to it has waited.
    Status adopt(qintptr socket);
    /// Empty until it is opened.
    const std::filesystem::path& folder() const { return folder_; }

Q_SIGNALS:
    /// Messages come in the order of their connections.
    void received(const QJsonObject& message);
    void refused(const QString& reason);

private:
    void readNext();
    void finishReading();

    QLocalServer server_;
    std::filesystem::path folder_;
    /// The one connection that is being read.
    QLocalSocket* sender_ = nullptr;
    QTimer patience_;
};

}  // namespace stridescope
