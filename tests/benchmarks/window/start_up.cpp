#include "tests/benchmarks/window/start_up.h"

#include <benchmark/benchmark.h>

#include <QApplication>
#include <QProcess>
#include <QTimer>
#include <chrono>

#include "app/desktop/launch.h"
#include "app/desktop/main_window.h"
#include "widgets/common/job.h"

namespace stridescope::benchmarks {
namespace {

constexpr const char* kChildVariable = "STRIDESCOPE_TIMES_ITS_START";
constexpr int kStarts = 11;

/// All processes share this clock.
double steadyMs() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Prints when the window was first painted and when its example was all there, and quits.
class FirstPaintWatch : public QObject {
public:
    using QObject::QObject;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::Paint || qobject_cast<MainWindow*>(watched) == nullptr) return false;
        qApp->removeEventFilter(this);
        QTimer::singleShot(0, this, [] {
            const double painted = steadyMs();
            if (!waitForJobs(std::chrono::minutes(1))) qFatal("A job never ended");
            QApplication::processEvents();
            fmt::print("{} {}", painted, steadyMs());
            QApplication::exit();
        });
        return false;
    }
};

void timeStarts(benchmark::State& state) {
    std::array<std::vector<double>, 2> times;
    QProcess child;
    child.setEnvironment(QProcess::systemEnvironment() << QString(kChildVariable) + "=1");
    while (state.KeepRunning()) {
        const double began = steadyMs();
        child.start(QApplication::applicationFilePath(), {});
        child.waitForFinished();
        const QList<QByteArray> moments = child.readAllStandardOutput().split(' ');
        if (moments.size() != 2) return state.SkipWithError("The program painted no window");
        for (const int k : {0, 1}) times[k].push_back(moments[k].toDouble() - began);
    }
    for (std::vector<double>& each : times) std::ranges::sort(each);
    state.counters["painted_median_ms"] = times[0][kStarts / 2];
    state.counters["painted_longest_ms"] = times[0].back();
    state.counters["complete_median_ms"] = times[1][kStarts / 2];
}

}  // namespace

void addStartUp() {
    benchmark::RegisterBenchmark("start", timeStarts)->Iterations(kStarts)->Unit(benchmark::kSecond);
}

bool isStartUpChild() {
    return qEnvironmentVariableIsSet(kChildVariable);
}

int runStartUpChild(char** argv) {
    qAddPreRoutine([] { qApp->installEventFilter(new FirstPaintWatch(qApp)); });
    return runDesktop(1, argv);
}

}  // namespace stridescope::benchmarks
