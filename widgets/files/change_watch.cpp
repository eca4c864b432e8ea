#include "widgets/files/change_watch.h"

#include <QElapsedTimer>
#include "engine/io/file_tree.h"

namespace stridescope {
namespace {

constexpr int kPauseBetweenLooksMs = 300;

}  // namespace

ChangeWatch::ChangeWatch(std::function<Stamps()> asRead) : asRead_(std::move(asRead)) {
    timer_.setSingleShot(true);
    connect(&timer_, &QTimer::timeout, this, &ChangeWatch::look);
    timer_.start(kPauseBetweenLooksMs);
}

void ChangeWatch::look() {
    // A folder of 100,000 files is looked at less often.
    constexpr qint64 kPausePerLook = 10;
    Stamps stamps = asRead_();
    if (stamps.empty()) return timer_.start(kPauseBetweenLooksMs);
    looking_.start(
        [stamps = std::move(stamps)](RunControl&) mutable {
            QElapsedTimer clock;
            clock.start();
            for (auto& [path, stamp] : stamps) stamp = io::dataStampOf(path);
            return std::pair(std::move(stamps), clock.elapsed());
        },
        [this](const std::pair<Stamps, qint64>& seen) {
            timer_.start(static_cast<int>(kPauseBetweenLooksMs + kPausePerLook * seen.second));
            compare(seen.first);
        });
}

void ChangeWatch::compare(const Stamps& now) {
    constexpr int kMaxLooksToWait = 8;
    const Stamps asRead = asRead_();
    std::erase_if(watched_, [&](const auto& entry) { return !now.contains(entry.first); });
    for (const auto& [path, stamp] : now) {
        Watched& file = watched_[path];
        const bool isAtRest = std::exchange(file.lastSeen, stamp) == stamp;
        if (!asRead.contains(path) || asRead.at(path) == stamp || file.reported == stamp) {
            file.looks = 0;
        } else if (++file.looks >= (isAtRest ? 2 : kMaxLooksToWait)) {
            file = {stamp, stamp};
            Q_EMIT changed(path, stamp.exists);
        }
    }
}

}  // namespace stridescope
