// How long a 1440×900 window takes from opening a file of 10 GB until its values are painted. The file is sparse and
// new each time, so none of its pages are cached.

#include <benchmark/benchmark.h>

#include <QApplication>
#include <QElapsedTimer>
#include <QFile>
#include <QTemporaryDir>

#include "app/desktop/main_window.h"
#include "app/desktop/workspace/view_tabs.h"
#include "widgets/common/theme.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::benchmarks {
namespace {

constexpr qint64 kOpenedBytes = 10'000'000'000;

QByteArray npyStart(const char* shape) {
    const QByteArray dictionary = QByteArray("{'descr': '<f4', 'fortran_order': False, 'shape': ") + shape + "}";
    return QByteArray("\x93NUMPY\1\0\x76\0", 10) + dictionary.leftJustified(0x75) + '\n';
}

QByteArray safetensorsStart(int tensors) {
    const qint64 bytes = kOpenedBytes / tensors;
    QByteArrayList entries;
    for (int number = 0; number < tensors; ++number) {
        entries << QStringLiteral(R"("layers.%1.weight":{"dtype":"BF16","shape":[%2,2500],"data_offsets":[%3,%4]})")
                       .arg(number)
                       .arg(bytes / 5000)
                       .arg(number * bytes)
                       .arg((number + 1) * bytes)
                       .toUtf8();
    }
    const QByteArray header = ('{' + entries.join(',') + '}').leftJustified(1 << 17);
    return QByteArray("\0\0\2\0\0\0\0\0", 8) + header;
}

void openTenGigabytes(benchmark::State& state, const char* name, const QByteArray& start) {
    while (state.KeepRunning()) {
        const QTemporaryDir folder;
        QFile file(folder.filePath(name));
        if (!file.open(QIODevice::WriteOnly) || file.write(start) < 0 || !file.resize(start.size() + kOpenedBytes))
            return state.SkipWithError("The file cannot be made");
        file.close();
        MainWindow window;
        window.resize(1440, 900);
        window.show();
        window.workspace().tabs().showView("values");
        waitForJobs();
        const auto* canvas = window.workspace().tabs().current()->findChild<TensorCanvas*>();

        QElapsedTimer timer;
        timer.start();
        window.sessions().open(file.fileName());
        while (!canvas->showsEveryPart()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        QApplication::processEvents();
        state.SetIterationTime(static_cast<double>(timer.nsecsElapsed()) * 1e-9);
    }
}

void addOpening(const char* name, const QByteArray& start) {
    benchmark::RegisterBenchmark(name, openTenGigabytes, name, start)
        ->UseManualTime()
        ->Iterations(5)
        ->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace stridescope::benchmarks

int main(int argc, char** argv) {
    using namespace stridescope::benchmarks;
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    const QTemporaryDir home;
    for (const char* folder : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"})
        qputenv(folder, home.path().toLocal8Bit());
    benchmark::Initialize(&argc, argv);
    const QApplication application(argc, argv);
    stridescope::setTheme(false);
    addOpening("matrix.npy", npyStart("(50000, 50000)"));
    addOpening("stack.npy", npyStart("(100, 25, 1000, 1000)"));
    addOpening("vector.npy", npyStart("(2500000000,)"));
    addOpening("model.safetensors", safetensorsStart(500));
    benchmark::RunSpecifiedBenchmarks();
    stridescope::waitForJobs();
}
