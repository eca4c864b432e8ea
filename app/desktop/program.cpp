#include <QApplication>
#include <QBuffer>
#include <QImageWriter>
#include <QLocale>
#include <QSettings>
#include <QTemporaryDir>
#include <clocale>

#include "app/desktop/frame/desktop_colours.h"
#include "app/desktop/frame/dialogs.h"
#include "app/desktop/launch.h"
#include "app/desktop/main_window.h"
#include "engine/platform/replace_file.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr int kLineFailed = 1;
constexpr int kUnusable = 2;

void complain(const std::string& message) {
    fmt::print(stderr, "stridescope: {}\n", message);
}

/// Without a display, Qt warns of each request that needs a window manager.
void passSeriousMessages(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (type == QtCriticalMsg || type == QtFatalMsg) complain(message.toStdString());
}

bool hasDisplay() {
    return std::ranges::any_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                               [](const char* variable) { return !qEnvironmentVariableIsEmpty(variable); });
}

/// Undoes QApplication's adoption of the user's locale, so that numbers and letters read as on the command line.
void useNeutralLocale() {
    std::setlocale(LC_ALL, "C");
    std::setlocale(LC_CTYPE, "C.UTF-8");
    QLocale::setDefault(QLocale::c());
}

Status writeScreenshot(MainWindow& window, const QString& path) {
    const QByteArray format = suffixOf(path).toUtf8();
    TRY(settle(window));
    QBuffer encoded;
    if (!QImageWriter(&encoded, format).write(window.grab().toImage())) {
        return fail(FailureKind::InvalidArgument, "{} does not end in the extension of an image, such as .png.",
                    pathOf(path).string());
    }
    return platform::replaceFileWith(pathOf(path), encoded.data().toStdString());
}

int reportFailedLines(const Evaluation& evaluation) {
    int status = 0;
    for (const LineResultPtr& line : evaluation.lines()) {
        if (!line->failure || line->failureOrigin != line->id) continue;
        complain(fmt::format("line {}: {}: {}", *evaluation.positionOf(line->id) + 1, nameOf(line->failure->kind),
                             line->failure->message));
        status = kLineFailed;
    }
    return status;
}

Result<int> runBatch(const Launch& launch, MainWindow& window) {
    window.resize(launch.size.value_or(QSize(1440, 900)));
    TRY(launch.fill(window));
    waitForJobs();
    TRY(launch.point(window));
    window.show();
    OutputGuard guard = window.workspace().outputGuard();
    for (const QString& output : {launch.exportPath, launch.screenshot}) {
        if (!output.isEmpty()) TRY(guard.claim(pathOf(output)));
    }
    if (!launch.exportPath.isEmpty()) TRY(launch.writeExport(window));
    if (!launch.screenshot.isEmpty()) TRY(writeScreenshot(window, launch.screenshot));
    // A lesson has lines that are meant to fail, and its pages show that.
    return launch.exportsWebPage() ? 0 : reportFailedLines(*window.workspace().selection().evaluation());
}

Result<int> runOnScreen(const Launch& launch, MainWindow& window) {
    DesktopColours::shared().followPortal();
    window.frame().restore();
    if (launch.size) window.resize(*launch.size);
    if (const Status filled = launch.fill(window); !filled) {
        complain(filled.error().message);
        if (launch.alerts) reportFailure(window, qText(filled.error().message));
        return kUnusable;
    }
    window.workspace().runner().whenUpToDate([&] {
        if (const Status pointed = launch.point(window); !pointed)
            window.workspace().say(qText(pointed.error().message));
    });
    const Status listening = window.handOver().listen(launch.inheritsSocket ? std::optional<qintptr>(0) : std::nullopt);
    if (!listening && launch.inheritsSocket) return Failed(listening.error());
    if (!listening) complain(listening.error().message + " show() and gdb cannot reach this window.");
    window.sessions().startAutosave();
    window.show();
    return QApplication::exec();
}

Result<int> run(const QStringList& arguments, char* program) {
    const Launch launch = TRY(Launch::parse(arguments));
    // A picture neither depends on what the user's own windows remember, nor changes it.
    std::optional<QTemporaryDir> noSettings;
    if (launch.isBatch()) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qInstallMessageHandler(passSeriousMessages);
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, noSettings.emplace().path());
    } else if (!hasDisplay()) {
        return fail(FailureKind::InvalidArgument,
                    "There is no display. --screenshot and --export need none, and neither does stridescope-cli.");
    }
    // Qt gets no flags: it has a --name of its own.
    int count = 1;
    std::array<char*, 2> onlyProgram{program, nullptr};
    const QApplication application(count, onlyProgram.data());
    useNeutralLocale();
    QApplication::setOrganizationName("stridescope");
    QApplication::setApplicationName("stridescope");
    QApplication::setApplicationDisplayName("Stridescope");
    QApplication::setDesktopFileName("stridescope");
    if (launch.wantsHelp || launch.wantsVersion) {
        fmt::print("{}", launch.wantsHelp ? Launch::helpText().toStdString() : "stridescope " STRIDESCOPE_VERSION "\n");
        return 0;
    }

    const Appearance appearance{launch.theme.value_or(Appearance::remembered().choice), launch.isPresenting};
    MainWindow window(appearance);
    // Only now: under a style sheet, Qt restyles a whole tree of widgets each time that it gets a parent.
    appearance.apply();
    return launch.isBatch() ? runBatch(launch, window) : runOnScreen(launch, window);
}

}  // namespace

int runDesktop(int argc, char** argv) {
    QStringList arguments;
    for (const char* argument : std::span(argv, argc)) arguments << qPath(argument);
    const Result<int> status = run(arguments, argv[0]);
    if (!status) complain(status.error().message);
    return status.value_or(kUnusable);
}

}  // namespace stridescope
