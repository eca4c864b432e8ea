// How long a 1440×900 window takes to start, and to answer one step, scrub, hover or zoom, for 24 steps and for 10^9.
#include <benchmark/benchmark.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QMouseEvent>
#include <QTemporaryDir>

#include "app/desktop/main_window.h"
#include "app/desktop/workspace/view_tabs.h"
#include "tests/benchmarks/window/start_up.h"
#include "widgets/common/job.h"
#include "widgets/common/theme.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::benchmarks {
namespace {

constexpr int kFrames = 100;

void settleWindow() {
    if (!waitForJobs(std::chrono::minutes(2))) qFatal("A job never ended");
}

using Lines = std::vector<std::string>;

/// Each of these has a last line of `rows * columns * depth` steps.
Lines broadcastOf(int rows, int columns, int depth) {
    return {fmt::format("x = rand({}, {}, {}, dtype=float16)", rows, columns, depth), "y = x.permute(2, 0, 1)",
            fmt::format("z = y + arange({}, dtype=float16)", columns)};
}

Lines productOf(int rows, int columns, int depth) {
    return {fmt::format("a = rand({}, {})", rows, depth), fmt::format("b = rand({}, {})", depth, columns), "c = a @ b"};
}

Lines loopsOf(int rows, int columns, int depth) {
    Lines lines = productOf(rows, columns, depth);
    lines.back() = fmt::format("c = zeros({}, {})", rows, columns);
    lines.push_back(
        fmt::format("for i in range({}):\n for k in range({}):\n  for j in range({}):\n   c[i, j] += a[i, k] * b[k, j]",
                    rows, depth, columns));
    return lines;
}

std::unique_ptr<MainWindow> windowOn(const Lines& lines) {
    auto window = std::make_unique<MainWindow>();
    Session session;
    for (const std::string& text : lines) session.worksheet.lines.push_back({session.worksheet.lines.size() + 1, text});
    window->sessions().show(std::move(session));
    window->resize(1440, 900);
    window->show();
    settleWindow();
    return window;
}

/// A point that wanders over the upper part of the view, where the cells are.
QPoint pointerOf(const QWidget& view, int frame) {
    return {view.width() * (30 + frame * 7 % 45) / 100, view.height() * (18 + frame * 3 % 20) / 100};
}

using Gesture = void (*)(MainWindow& window, int frame);

void stepOnce(MainWindow& window, int frame) {
    window.workspace().selection().setStep(frame % 24);
}

void scrub(MainWindow& window, int frame) {
    window.workspace().selection().setStep(window.workspace().selection().trace()->total() * (frame * 37 % 100) / 100);
}

template <typename MakeEvent>
void sendAtPointer(MainWindow& window, int frame, const MakeEvent& makeEvent) {
    QWidget& view = *window.workspace().tabs().current();
    const QPoint point = pointerOf(view, frame);
    QWidget* target = view.childAt(point) != nullptr ? view.childAt(point) : &view;
    auto event = makeEvent(QPointF(target->mapFrom(&view, point)), QPointF(view.mapToGlobal(point)));
    QApplication::sendEvent(target, &event);
}

void hover(MainWindow& window, int frame) {
    sendAtPointer(window, frame, [](QPointF local, QPointF global) {
        return QMouseEvent(QEvent::MouseMove, local, global, Qt::NoButton, Qt::NoButton, Qt::NoModifier);
    });
}

/// In and out between the limits, so that every frame has something to paint.
void zoom(MainWindow& window, int /*frame*/) {
    static int turn = 120;
    const auto* canvas = window.workspace().tabs().current()->findChild<TensorCanvas*>();
    const double before = canvas->grid().zoom();
    for (int attempt = 0; attempt < 2 && canvas->grid().zoom() == before; ++attempt) {
        if (attempt > 0) turn = -turn;
        sendAtPointer(window, 0, [](QPointF local, QPointF global) {
            return QWheelEvent(local, global, {}, {0, turn}, Qt::NoButton, Qt::NoModifier, Qt::NoScrollPhase, false);
        });
    }
}

/// From the gesture until its repaint is done. Work that it sends to the background finishes between the frames.
double slowFrameMs(MainWindow& window, const char* view, Gesture gesture) {
    window.workspace().tabs().showView(view);
    settleWindow();
    std::vector<double> times;
    for (int frame = 0; frame < kFrames; ++frame) {
        QElapsedTimer timer;
        timer.start();
        gesture(window, frame);
        QApplication::processEvents();
        times.push_back(static_cast<double>(timer.nsecsElapsed()) * 1e-6);
        settleWindow();
    }
    std::ranges::sort(times);
    return times[kFrames * 95 / 100];
}

struct Subject {
    const char* name = nullptr;
    std::unique_ptr<MainWindow> small;
    std::unique_ptr<MainWindow> large;

    Subject(const char* called, Lines (*linesOf)(int, int, int))
        : name(called), small(windowOn(linesOf(2, 3, 4))), large(windowOn(linesOf(1000, 1000, 1000))) {}

    void add(const char* view, const char* gestureName, Gesture gesture) const {
        const auto measure = [=, this](benchmark::State& state) {
            while (state.KeepRunning()) {
                state.counters["p95_ms_24"] = slowFrameMs(*small, view, gesture);
                state.counters["p95_ms_1e9"] = slowFrameMs(*large, view, gesture);
                state.counters["ratio"] = state.counters["p95_ms_1e9"] / state.counters["p95_ms_24"];
            }
        };
        benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", name, view, gestureName).c_str(), measure)
            ->Iterations(1)
            ->Unit(benchmark::kSecond);
    }
};

}  // namespace
}  // namespace stridescope::benchmarks

int main(int argc, char** argv) {
    using namespace stridescope::benchmarks;
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    if (isStartUpChild()) return runStartUpChild(argv);
    const QTemporaryDir home;
    qputenv("XDG_CONFIG_HOME", home.path().toLocal8Bit());
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    stridescope::setTheme(false);

    addStartUp();
    const std::array subjects{Subject("broadcast", broadcastOf), Subject("product", productOf),
                              Subject("loops", loopsOf)};
    for (const Subject& subject : subjects) {
        for (const char* view : {"steps", "bands", "cache"}) {
            subject.add(view, "step", stepOnce);
            subject.add(view, "scrub", scrub);
        }
        for (const char* view : {"values", "layout", "steps"}) subject.add(view, "hover", hover);
        subject.add("values", "zoom", zoom);
    }
    benchmark::RunSpecifiedBenchmarks();
}
