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

    QString pathOf(const QString& name) const { return folder_.filePath(name); }
    void write(const QString& name, const QByteArray& content) const;

private:
    QString program_ = "stridescope-cli";
    QTemporaryDir folder_;
};

}  // namespace stridescope::testing
