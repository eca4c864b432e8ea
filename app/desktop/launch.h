#pragma once

#include <QSize>
#include <QStringList>

#include "app/desktop/frame/appearance.h"
#include "engine/core/dialect.h"
#include "engine/core/failure.h"

namespace stridescope {

class MainWindow;

/// What the command line asks for.
struct Launch {
    QStringList files;
    QStringList lines;
    QString name;
    std::optional<Dialect> dialect;
    std::optional<Index> line;
    std::optional<Index> node;
    QString view;
    bool allowsRounding = false;
    bool isPlain = false;
    std::optional<Index> step;
    std::optional<QSize> size;
    std::optional<ThemeChoice> theme;
    bool isPresenting = false;
    QString screenshot;
    QString exportPath;
    QString panel;
    /// The steps and the speed of a GIF.
    std::optional<Index> from, to, every, framesPerSecond;
    /// These count from 1.
    std::optional<Index> lesson, page;
    bool showsAnswer = false;
    /// Whether a failure to start is shown in a message box too.
    bool alerts = false;
    bool inheritsSocket = false;
    bool wantsHelp = false;
    bool wantsVersion = false;

    /// Parses the arguments, of which the first is the program. It needs no QApplication.
    static Result<Launch> parse(const QStringList& arguments);
    static QString helpText();

    /// Whether it does its work without a display, and then exits.
    bool isBatch() const { return !screenshot.isEmpty() || !exportPath.isEmpty() || wantsHelp || wantsVersion; }

    bool exportsWebPage() const;

    /// Opens the files and adds the lines; with neither, and in the default dialect, it opens the worked example.
    Status fill(MainWindow& window) const;
    /// Chooses the line, the view and the step. The lines must have been computed.
    Status point(MainWindow& window) const;
    /// Writes what --export names. The window must be shown.
    Status writeExport(MainWindow& window) const;
};

/// Runs the whole program. It returns 0 if all is well, 1 if a line of a screenshot failed, and 2 for wrong usage or a
/// file that cannot be read or written.
int runDesktop(int argc, char** argv);

}  // namespace stridescope
