#include "widgets/export/animation.h"

#include <cgif.h>

#include <QScopeGuard>
#include <QWidget>

#include "engine/platform/replace_file.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/scrubber.h"
#include "widgets/common/transport_bar.h"
#include "widgets/common/view.h"
#include "widgets/export/gif_palette.h"

namespace stridescope {
namespace {

constexpr Index kUsualFrames = 120;
constexpr Index kFastestFrameRate = 50;
/// In the hundredths of a second that a GIF counts. The last frame stays longer, so that the loop has an end.
constexpr int kFinalPause = 150;
constexpr Index kPaletteSamples = 5;

Result<Scrubber*> timelineOf(const View& view) {
    if (const TransportBar* bar = transportOf(view)) return &bar->scrubber();
    return fail(FailureKind::InvalidArgument,
                "{} shows no steps to animate. Choose a line that has some, in Steps, Bands or Cache.",
                view.title().toStdString());
}

int writeGifBytes(void* file, const std::uint8_t* bytes, std::size_t count) {
    // A failure to write is replaceFile's to find and explain.
    std::fwrite(bytes, 1, count, static_cast<std::FILE*>(file));
    return 0;
}

Status encodeGif(std::FILE* file, QSize size, GifPalette& palette, const StepRange& range,
                 const std::function<Result<QImage>(Index frame)>& pictureAt) {
    std::vector<std::uint8_t> colours = palette.bytes();
    CGIF_Config config{.pGlobalPalette = colours.data(),
                       .attrFlags = CGIF_ATTR_IS_ANIMATED,
                       .width = static_cast<std::uint16_t>(size.width()),
                       .height = static_cast<std::uint16_t>(size.height()),
                       .numGlobalPaletteEntries = static_cast<std::uint16_t>(colours.size() / 3),
                       .pWriteFn = writeGifBytes,
                       .pContext = file};
    const Failed broken =
        fail(FailureKind::FileError, "A GIF of {} by {} could not be encoded.", size.width(), size.height());
    std::unique_ptr<CGIF, decltype(&cgif_close)> gif(cgif_newgif(&config), cgif_close);
    if (!gif) return broken;
    for (Index frame = 0; frame < range.frames() && std::ferror(file) == 0; ++frame) {
        std::vector<std::uint8_t> pixels = palette.indicesOf(TRY(pictureAt(frame)).copy(QRect({}, size)));
        // At 40 frames a second, delays of 2 and 3 hundredths alternate.
        const auto startOf = [&](Index each) { return 100 * each / range.framesPerSecond; };
        const Index delay = startOf(frame + 1) - startOf(frame) + (frame + 1 == range.frames() ? kFinalPause : 0);
        CGIF_FrameConfig next{.pImageData = pixels.data(),
                              .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                              .delay = static_cast<std::uint16_t>(delay)};
        if (cgif_addframe(gif.get(), &next) != CGIF_OK) return broken;
    }
    return cgif_close(gif.release()) == CGIF_OK ? Status() : broken;
}

}  // namespace

TransportBar* transportOf(const View& view) {
    for (TransportBar* bar : view.findChildren<TransportBar*>()) {
        if (!bar->isVisible()) continue;
        bar->setPlaying(false);
        return bar;
    }
    return nullptr;
}

Result<StepRange> StepRange::allOf(const View& view) {
    StepRange all{0, TRY(timelineOf(view))->last()};
    all.keepShort();
    return all;
}

void StepRange::keepShort() {
    every = std::max<Index>(last - first, 0) / kUsualFrames + 1;
}

Status StepRange::check(const View& view) const {
    const Index steps = TRY(timelineOf(view))->last() + 1;
    if (first < 0 || std::max(first, last) >= steps) {
        return fail(FailureKind::InvalidArgument, "There is no step {}: the steps go from 0 to {}.",
                    groupedText(first < 0 ? first : std::max(first, last)), groupedText(steps - 1));
    }
    if (last < first)
        return fail(FailureKind::InvalidArgument, "The last step, {}, comes before the first, {}.", last, first);
    if (every < 1) return fail(FailureKind::InvalidArgument, "A frame takes 1 step or more, not {}.", every);
    if (framesPerSecond < 1 || framesPerSecond > kFastestFrameRate)
        return fail(FailureKind::InvalidArgument, "A GIF shows 1 to {} frames a second, not {}.", kFastestFrameRate,
                    framesPerSecond);
    if (frames() <= kMaxFrames) return {};
    return fail(FailureKind::LimitExceeded,
                "That is {} frames, and the limit is {}. Take {} steps a frame, or a shorter range.",
                groupedText(frames()), groupedText(kMaxFrames), groupedText((last - first) / kMaxFrames + 1));
}

Status exportAnimation(View& view, const StepRange& range, const QString& path, const ExportProgress& progress) {
    TRY(range.check(view));
    Scrubber& timeline = *TRY(timelineOf(view));
    QWidget& figure = *view.figure();
    const BareFigure bare(figure);
    const auto putBack = qScopeGuard([&, position = timeline.position()] { timeline.moveTo(position); });
    double done = 0;
    const auto pictureAt = [&](Index frame) -> Result<QImage> {
        timeline.moveTo(range.first + frame * range.every);
        TRY(settle(figure, [&] { return !progress || progress(done); }));
        return pictureOf(figure, 1);
    };
    return platform::replaceFile(pathOf(path), [&](std::FILE* file) -> Status {
        // With one palette for all frames, only what changed is stored and nothing flickers.
        std::vector<QImage> samples;
        samples.reserve(kPaletteSamples);
        for (Index k = 0; k < kPaletteSamples; ++k)
            samples.push_back(TRY(pictureAt((range.frames() - 1) * k / (kPaletteSamples - 1))));
        GifPalette palette(samples);
        return encodeGif(file, samples.front().size(), palette, range, [&](Index frame) {
            done = static_cast<double>(frame) / range.frames();
            return pictureAt(frame);
        });
    });
}

}  // namespace stridescope
