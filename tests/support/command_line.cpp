#include "tests/support/command_line.h"

#include <sys/resource.h>
#include <unistd.h>

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>
#include <array>

namespace stridescope::testing {

QJsonObject CommandLine::Outcome::json() const {
    return QJsonDocument::fromJson(output.toUtf8()).object();
}

CommandLine::Outcome CommandLine::run(const QStringList& arguments) const {
    QProcess process;
    process.setWorkingDirectory(folder_.path());
    process.setChildProcessModifier([this] {
        const rlimit limit{static_cast<rlim_t>(addressSpace_), static_cast<rlim_t>(addressSpace_)};
        if (addressSpace_ > 0) setrlimit(RLIMIT_AS, &limit);
        if (std::array<int, 2> ends{}; !hasReader_ && pipe(ends.data()) == 0) {
            close(ends[0]);
            for (const int output : {STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], output);
        }
    });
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
