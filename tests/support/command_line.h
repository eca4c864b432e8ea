#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>

namespace stridescope::testing {

/// One of the real programs, run inside a scratch folder.
class CommandLine {
public:
    CommandLine() = default;
    explicit CommandLine(QString program) : program_(std::move(program)) {}

    struct Outcome {
        int status = -1;
        QString output;
        QString messages;

        QJsonObject json() const;
    };

    Outcome run(const QStringList& arguments) const;

    /// For the runs from now on, as `ulimit -v` does.
    void limitAddressSpace(qint64 bytes) { addressSpace_ = bytes; }

    /// Sends the output and the messages of later runs into a pipe whose reader has gone, as after `| head`.
    void closeOutputs() { hasReader_ = false; }

    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    void write(const QString& name, const QByteArray& content) const;

private:
    QString program_ = "stridescope-cli";
    QTemporaryDir folder_;
    qint64 addressSpace_ = 0;
    bool hasReader_ = true;
};

}  // namespace stridescope::testing
