#pragma once

#include <QJsonArray>
#include <QJsonObject>
#include <QTemporaryDir>

namespace stridescope::testing {

/// The real stridescope-cli, run inside a scratch folder.
class CommandLine {
public:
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
    QTemporaryDir folder_;
};

}  // namespace stridescope::testing
