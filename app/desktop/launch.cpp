#include "app/desktop/launch.h"

#include <QCommandLineParser>
#include <QRegularExpression>

#include "app/desktop/lessons/lesson_export.h"
#include "app/desktop/main_window.h"
#include "engine/io/raw_file.h"
#include "engine/syntax/dialect_hint.h"
#include "widgets/common/qt_text.h"
#include "widgets/compare/compare_view.h"
#include "widgets/lessons/catalogue.h"
#include "widgets/steps/steps_view.h"

namespace stridescope {
namespace {

void declareFlags(QCommandLineParser& parser) {
    parser.setApplicationDescription(
        "Shows how tensors sit in memory and run on threads.\n"
        "Exit status: 0 all is well; 1 a line of a screenshot failed; 2 wrong usage or an unreadable file.");
    parser.addPositionalArgument("FILE", "A session, a pack, a text file of worksheet lines, or a tensor file.",
                                 "[FILE]...");
    parser.addOptions({
        {"e", "A worksheet line, which follows those of the files. May be repeated.", "LINE"},
        {"dialect", "Follow the rules of stridescope, numpy or torch, in place of those of the files.", "DIALECT"},
        {"name", "Choose the line that last binds this name.", "NAME"},
        {"line", "Choose this line, counting from 1.", "N"},
        {"node", "Choose this operation of the line, counting from 0 in the order of evaluation.", "K"},
        {"view", "Show values, layout, steps, bands, cache or compare.", "VIEW"},
        {"drift", "Show the Compare tab, and allow for rounding."},
        {"plain", "Show the Steps tab with only the tensors, their storage and the address formula."},
        {"step", "Go to this step, counting from 0.", "K"},
        {"size", "The size of the window, such as 1440x900.", "WxH"},
        {"theme", "light or dark, in place of the system's.", "THEME"},
        {"present", "Start in presentation mode, with large type."},
        {"screenshot", "Write the window as an image and exit. Needs no display.", "PATH"},
        {"export",
         "Write the view as .png, .svg or .pdf, its steps as .gif, or the lesson as .html, and exit. Needs no display.",
         "PATH"},
        {"panel", "Export only this panel of the view. A wrong name lists the right ones.", "NAME"},
        {"from", "The first step of a GIF. By default that of --step, or 0.", "K"},
        {"to", "The last step of a GIF. By default the last there is.", "K"},
        {"every", "The steps from frame to frame of a GIF. By default as few as give at most 120 frames.", "N"},
        {"fps", "The frames a second of a GIF. By default 2.", "N"},
        {"lesson", "Open this lesson of the Lessons menu, counting from 1.", "N"},
        {"page", "Go to this page of the lesson, counting from 1.", "N"},
        {"answer", "Show the answer to that page's question."},
        {"alert", "If a file cannot be opened, say so in a message box too. For launchers."},
        {"inherit-socket", "Take tensors from the listening socket that is standard input. For show() and gdb."},
        {{"h", "help"}, "Print this help."},
        {"version", "Print the version."},
    });
}

Result<std::optional<Index>> numberFlag(const QCommandLineParser& parser, const char* flag, Index least) {
    if (!parser.isSet(flag)) return std::nullopt;
    bool isNumber = false;
    const Index number = parser.value(flag).toLongLong(&isNumber);
    if (isNumber && number >= least) return number;
    return fail(FailureKind::InvalidArgument, "--{} takes a whole number from {} on, not '{}'.", flag, least,
                parser.value(flag).toStdString());
}

Result<QSize> sizeFlag(const QString& text) {
    constexpr QSize kSmallest(640, 480);
    constexpr QSize kLargest(8192, 8192);
    const QRegularExpressionMatch match = QRegularExpression("^(\\d+)x(\\d+)$").match(text);
    const QSize size(match.captured(1).toInt(), match.captured(2).toInt());
    if (size.expandedTo(kSmallest).boundedTo(kLargest) == size) return size;
    return fail(FailureKind::InvalidArgument, "--size takes WxH from 640x480 to 8192x8192, not '{}'.",
                text.toStdString());
}

bool namesAGif(const QString& path) {
    return path.endsWith(".gif", Qt::CaseInsensitive);
}

Status goToPage(const Launch& launch, LessonPlayer& lessons) {
    const Index pages = std::ssize(lessons.pages());
    if (launch.page > pages)
        return fail(FailureKind::InvalidArgument, "There is no page {}: the session has {}.", *launch.page,
                    countText(pages, "page"));
    if (launch.page) lessons.goTo(*launch.page - 1);
    if (launch.showsAnswer) lessons.showAnswer();
    // Asking for a line or a view, and for no page, is asking for the session without its lesson.
    if (!launch.page && (launch.line || !launch.name.isEmpty() || !launch.view.isEmpty())) lessons.leave();
    return {};
}

Result<LineId> lineAskedFor(const Launch& launch, const Selection& selection) {
    const Evaluation& evaluation = *selection.evaluation();
    if (launch.line) {
        if (*launch.line <= std::ssize(evaluation.lines())) return evaluation.lines()[*launch.line - 1]->id;
        return fail(FailureKind::InvalidArgument, "There is no line {}: the worksheet has {}.", *launch.line,
                    countText(std::ssize(evaluation.lines()), "line"));
    }
    if (launch.name.isEmpty()) return selection.lineId();
    if (const auto binding = evaluation.finalBinding(launch.name.toStdString())) {
        return evaluation.lines()[binding->line]->id;
    }
    return fail(FailureKind::UnknownName, "No line binds '{}'.", launch.name.toStdString());
}

/// Two tensor files with `--view compare` are compared whole, and not loaded into the worksheet. Else it is empty.
QStringList filesToCompare(const Launch& launch) {
    QStringList paths = launch.files;
    paths.removeIf(Sessions::holdsLines);
    return launch.view == "compare" && paths.size() == 2 ? paths : QStringList();
}

}  // namespace

Result<Launch> Launch::parse(const QStringList& arguments) {
    QCommandLineParser parser;
    declareFlags(parser);
    if (!parser.parse(arguments)) return fail(FailureKind::InvalidArgument, "{}", parser.errorText().toStdString());
    Launch launch{parser.positionalArguments(), parser.values("e"), parser.value("name")};
    if (parser.isSet("dialect")) launch.dialect = TRY(parseDialect(parser.value("dialect").toStdString()));
    launch.line = TRY(numberFlag(parser, "line", 1));
    launch.node = TRY(numberFlag(parser, "node", 0));
    launch.step = TRY(numberFlag(parser, "step", 0));
    launch.allowsRounding = parser.isSet("drift");
    launch.isPlain = parser.isSet("plain");
    launch.view = launch.allowsRounding ? "compare" : launch.isPlain ? "steps" : parser.value("view");
    if (launch.isPlain && (launch.allowsRounding || (parser.isSet("view") && parser.value("view") != launch.view)))
        return fail(FailureKind::InvalidArgument, "--plain goes with --view steps.");
    if (parser.isSet("view") && parser.value("view") != launch.view)
        return fail(FailureKind::InvalidArgument, "--drift goes with --view compare.");
    if (parser.isSet("size")) launch.size = TRY(sizeFlag(parser.value("size")));
    if (parser.isSet("theme")) {
        const QString theme = parser.value("theme");
        if (theme != "light" && theme != "dark") {
            return fail(FailureKind::InvalidArgument, "--theme takes light or dark, not '{}'.", theme.toStdString());
        }
        launch.theme = theme == "dark" ? ThemeChoice::Dark : ThemeChoice::Light;
    }
    launch.isPresenting = parser.isSet("present");
    launch.screenshot = parser.value("screenshot");
    launch.exportPath = parser.value("export");
    launch.panel = parser.value("panel");
    if (parser.isSet("panel") &&
        (launch.exportPath.isEmpty() || namesAGif(launch.exportPath) || launch.exportsWebPage()))
        return fail(FailureKind::InvalidArgument, "--panel goes with --export to .png, .svg or .pdf.");
    launch.from = TRY(numberFlag(parser, "from", 0));
    launch.to = TRY(numberFlag(parser, "to", 0));
    launch.every = TRY(numberFlag(parser, "every", 1));
    launch.framesPerSecond = TRY(numberFlag(parser, "fps", 1));
    if ((launch.from || launch.to || launch.every || launch.framesPerSecond) && !namesAGif(launch.exportPath))
        return fail(FailureKind::InvalidArgument, "--from, --to, --every and --fps go with --export NAME.gif.");
    launch.lesson = TRY(numberFlag(parser, "lesson", 1));
    launch.page = TRY(numberFlag(parser, "page", 1));
    launch.showsAnswer = parser.isSet("answer");
    launch.alerts = parser.isSet("alert");
    launch.inheritsSocket = parser.isSet("inherit-socket");
    launch.wantsHelp = parser.isSet("help");
    launch.wantsVersion = parser.isSet("version");
    if (launch.line && !launch.name.isEmpty())
        return fail(FailureKind::InvalidArgument, "Give --name or --line, not both.");
    return launch;
}

bool Launch::exportsWebPage() const {
    return suffixOf(exportPath) == "html" || suffixOf(exportPath) == "htm";
}

QString Launch::helpText() {
    QCommandLineParser parser;
    declareFlags(parser);
    return parser.helpText();
}

Status Launch::fill(MainWindow& window) const {
    if (!view.isEmpty() && !window.workspace().tabs().view(view)) {
        QStringList keys;
        for (const View* each : window.workspace().tabs().views()) keys << each->key();
        return fail(FailureKind::InvalidArgument, "--view takes one of {}, not '{}'.", keys.join(", ").toStdString(),
                    view.toStdString());
    }
    if (lesson > std::ssize(shippedLessons()))
        return fail(FailureKind::InvalidArgument, "There is no lesson {}: they go from 1 to {}.", *lesson,
                    shippedLessons().size());
    if (lesson) window.lessons().openShipped(*lesson - 1);
    const bool bringsNothing = files.isEmpty() && lines.isEmpty() && !lesson && !inheritsSocket;
    if (bringsNothing && dialect.value_or(Dialect::Stridescope) == Dialect::Stridescope)
        window.sessions().show(workedExample());

    QStringList tensorFiles = files;
    tensorFiles.removeIf(Sessions::holdsLines);
    if (files.size() - tensorFiles.size() > (lesson ? 0 : 1)) {
        return fail(FailureKind::InvalidArgument, "Give at most one lesson, session or worksheet file.");
    }
    for (const QString& path : files) {
        if (!tensorFiles.contains(path)) TRY(window.sessions().openLines(path));
    }
    for (const QString& path : filesToCompare(*this)) {
        TRY(io::TensorFile::open(pathOf(path)));
        tensorFiles.removeOne(path);
    }
    for (const QString& path : tensorFiles) {
        const bool mayAsk = !isBatch() && lines.isEmpty() && name.isEmpty();
        if (mayAsk && io::mayBeRaw(pathOf(path))) {
            window.dataFiles().open(path);
        } else {
            TRY(window.dataFiles().openNow(path, !mayAsk));
        }
    }

    // Paths in -e lines start at the working directory, and those of a session at its folder. `pathOf` gives
    // back the bytes of a file name that is not UTF-8.
    Document& document = window.workspace().document();
    if (dialect) document.setDialect(*dialect);
    Worksheet typed{{{0, pathOf(lines.join(u'\n'))}}};
    if (!document.worksheet().folder.empty()) typed = movedTo(std::move(typed), document.worksheet().folder);
    TRY(document.replace(document.lines().size(), 0, typed.lines.front().text));
    // What the command line says can be said again, so closing need not ask about it.
    if (document.path().empty()) document.undoStack().clear();
    return {};
}

Status Launch::point(MainWindow& window) const {
    TRY(goToPage(*this, window.lessons()));
    Selection& selection = window.workspace().selection();
    const LineId chosen = TRY(lineAskedFor(*this, selection));
    if (line || !name.isEmpty()) selection.choose(chosen);
    if (node) {
        const Index operations = selection.line() ? std::ssize(selection.line()->operations) : 0;
        if (*node >= operations) {
            return fail(FailureKind::InvalidArgument, "There is no node {}: the line has {}.", *node,
                        countText(operations, "operation"));
        }
        selection.choose(chosen, static_cast<int>(*node));
    }
    if (const QStringList paths = filesToCompare(*this); !paths.isEmpty()) {
        window.workspace().tabs().compareView().choose({CompareSource::file(paths[0]), CompareSource::file(paths[1])});
    }
    if (allowsRounding) window.workspace().tabs().compareView().allowForRounding(true);
    window.workspace().tabs().showView(view);
    if (isPlain) static_cast<StepsView*>(window.workspace().tabs().view("steps"))->setPlain(true);
    if (step) selection.setStep(*step);
    return {};
}

Status Launch::writeExport(MainWindow& window) const {
    TRY(settle(window));
    if (exportsWebPage()) {
        const QString warning =
            TRY(exportLesson(window.workspace().document(), window.workspace().selection().evaluation(), exportPath));
        if (!warning.isEmpty()) fmt::print(stderr, "stridescope: {}\n", warning.toStdString());
        return {};
    }
    if (!namesAGif(exportPath)) return window.exporter().writeFigure(exportPath, panel);
    View& shown = *TRY(window.exporter().shownView());
    StepRange range = TRY(StepRange::allOf(shown));
    range.first = from.value_or(step.value_or(0));
    range.last = to.value_or(range.last);
    range.keepShort();
    range.every = every.value_or(range.every);
    range.framesPerSecond = framesPerSecond.value_or(range.framesPerSecond);
    return exportAnimation(shown, range, exportPath);
}

}  // namespace stridescope
