#include "tests/support/command_line.h"

#include <sys/resource.h>

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>

namespace stridescope::testing {

QJsonObject CommandLine::Outcome::json() const {
    return QJsonDocument::fromJson(output.toUtf8()).object();
}

CommandLine::Outcome CommandLine::run(const QStringList& arguments) const {
    QProcess process;
    process.setWorkingDirectory(folder_.path());
    if (addressSpace_ > 0) {
        process.setChildProcessModifier([bytes = static_cast<rlim_t>(addressSpace_)] {
            const rlimit limit{bytes, bytes};
            setrlimit(RLIMIT_AS, &limit);
        });
    }
    process.start(QCoreApplication::applicationDirPath() + "/../bin/" + program_, arguments);
    if (!process.waitForFinished() || process.exitStatus() != QProcess::NormalExit)
        return {-1, {}, process.errorString()};
    return {process.exitCode(), QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

void CommandLine::write(const QString& name, const QByteArray& content) const {
    QDir().mkpath(QFileInfo(pathOf(name)).path());
    QFile file(pathOf(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size())
        qFatal("Cannot write %s", qPrintable(name));
}

}  // namespace stridescope::testing
