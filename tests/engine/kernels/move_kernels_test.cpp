#include "engine/kernels/masks.h"
#include "engine/kernels/stream_writer.h"
#include "engine/kernels/transpose.h"
#include "tests/engine/kernels/kernel_checks.h"
#include "tests/support/suite.h"

namespace stridescope::testing {
namespace {

/// An odd address in the middle of random bytes.
const std::byte* noiseToMove() {
    static const CellBytes bytes = packCells(edgeCells(DType::UInt64, 1 << 16));
    return bytes.data() + bytes.size() / 4 + 1;
}

template <typename Check>
void forEachTargetSizeAndCount(const Check& check) {
    forEachTarget([&] {
        for (const int size : {1, 2, 4, 8, 16}) {
            for (const Index count : kAwkwardCounts) check(size, count);
        }
    });
}

/// `move` must copy cell `source(i)` to cell `target(i)` for each i below `count`, and change nothing else.
void checkMove(int size, Index count, Index room, const std::function<Index(Index)>& source,
               const std::function<Index(Index)>& target, const std::function<void(void*)>& move) {
    GuardedOutput expected(room * size, count % 7);
    GuardedOutput actual = expected;
    const std::byte* in = noiseToMove();
    for (Index i = 0; i < count; ++i) std::memcpy(expected.data() + target(i) * size, in + source(i) * size, size);
    move(actual.data());
    QVERIFY2(actual == expected, fmt::format("{} cells of {} bytes in {}", count, size, room).c_str());
}

/// The offsets and the pitch count cells.
void checkTransposeOf(int size, Index rows, const std::vector<Index>& offsets, Index pitch, bool isPacked = false) {
    const auto columns = static_cast<Index>(offsets.size());
    std::vector<Index> byteOffsets = offsets;
    for (Index& offset : byteOffsets) offset *= size;
    kernels::Lookahead ahead;
    ahead.add(noiseToMove(), 1000);
    ahead.spreadOver(500);
    checkMove(
        size, rows * columns, rows * pitch, [&](Index i) { return offsets[i % columns] + i / columns; },
        [&](Index i) { return i / columns * pitch + i % columns; },
        [&](void* out) {
            kernels::transpose({size, noiseToMove(), byteOffsets.data(), rows, columns, static_cast<std::byte*>(out),
                                pitch * size, isPacked},
                               ahead);
        });
}

/// Streams a matrix tile by tile, down each strip of columns.
void streamInTiles(std::byte* out, Index rows, Index rowBytes, Index tileBytes) {
    kernels::StreamWriter writer(4);
    kernels::Lookaheads ahead;
    for (Index column = 0; column < rowBytes; column += tileBytes) {
        for (Index row = 0; row < rows; ++row) {
            const Index first = row * rowBytes + column;
            writer.write(noiseToMove() + first, out + first, std::min(tileBytes, rowBytes - column), row % 4, ahead);
        }
    }
    writer.finish();
}

std::vector<Index> offsetsBy(Index stride, Index count) {
    std::vector<Index> offsets(count);
    for (Index i = 0; i < count; ++i) offsets[i] = i * stride;
    return offsets;
}

}  // namespace

class MoveKernelsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aForcedTargetIsInUseUntilRestored() {
        std::vector<std::string> used;
        forEachTarget([&] { used.push_back(kernels::targetName()); });
        QCOMPARE(used, kernels::availableTargets());
        QCOMPARE(kernels::targetName(), used.front());
    }

    void fill() {
        forEachTargetSizeAndCount([](int size, Index count) {
            checkMove(
                size, count, count, [](Index) { return 0; }, std::identity(),
                [&](void* out) { kernels::fill(size, noiseToMove(), out, count); });
        });
    }

    void gather() {
        forEachTargetSizeAndCount([](int size, Index count) {
            for (const Index stride : {-3, -1, 0, 1, 2, 3, 4, 5}) {
                checkMove(
                    size, count, count, [&](Index i) { return i * stride; }, std::identity(),
                    [&](void* out) { kernels::gather(size, noiseToMove(), stride, out, count); });
            }
        });
    }

    void gatherAt() {
        forEachTargetSizeAndCount([](int size, Index count) {
            std::vector<Index> offsets = offsetsBy(-3, count);
            std::shuffle(offsets.begin(), offsets.end(), std::mt19937(3));
            checkMove(
                size, count, count, [&](Index i) { return offsets[i]; }, std::identity(),
                [&](void* out) { kernels::gatherAt(size, noiseToMove(), offsets.data(), out, count); });
        });
    }

    void scatter() {
        forEachTargetSizeAndCount([](int size, Index count) {
            for (const Index stride : {-2, 1, 3}) {
                const Index first = 2 * count;
                checkMove(
                    size, count, 5 * count, std::identity(), [&](Index i) { return first + i * stride; },
                    [&](void* out) {
                        kernels::scatter(size, noiseToMove(), static_cast<std::byte*>(out) + first * size, stride,
                                         count);
                    });
            }
        });
    }

    void swapBytes() {
        forEachTargetSizeAndCount([](int size, Index count) {
            const Index bytes = count * size;
            checkMove(
                1, bytes, bytes, [&](Index i) { return i ^ (size - 1); }, std::identity(),
                [&](void* out) {
                    std::memcpy(out, noiseToMove(), bytes);
                    kernels::swapBytes(size, out, count);
                });
        });
    }

    void streamedRunsAreJoinedAtEverySeam() {
        forEachTarget([] {
            for (const Index rows : {1, 4, 7}) {
                for (const Index rowBytes : {1, 63, 64, 65, 200, 640, 1001}) {
                    for (const Index tileBytes : {30, 64, 100, 333, 2000}) {
                        checkMove(
                            1, rows * rowBytes, rows * rowBytes, std::identity(), std::identity(),
                            [&](void* out) { streamInTiles(static_cast<std::byte*>(out), rows, rowBytes, tileBytes); });
                    }
                }
            }
        });
    }

    void runsOfAnyLengthAreTurned() {
        for (const int bytes : {3, 5, 6, 7, 9, 12, 17, 31, 32, 33, 64, 100}) {
            for (const Index rows : {1, 2, 9, 33, 70}) {
                checkTransposeOf(bytes, rows, offsetsBy(71, 5), 8);
                checkTransposeOf(bytes, rows, offsetsBy(-rows, 4), 4);
            }
        }
    }

    void transpose() {
        forEachTargetSizeAndCount([](int size, Index columns) {
            if (columns > 65) return;
            for (const Index rows : {0, 1, 3, 5, 8, 16, 19, 37}) {
                checkTransposeOf(size, rows, offsetsBy(41, columns), columns + 3);
                checkTransposeOf(size, rows, offsetsBy(-rows, columns), columns);
            }
        });
    }

    void aMaskIsPackedAndItsCellsAreCompressed() {
        std::mt19937 random(4);
        forEachTargetSizeAndCount([&](int size, Index count) {
            for (const unsigned percent : {0U, 5U, 50U, 100U}) {
                std::array<bool, 200> mask{};
                std::generate_n(mask.begin(), count, [&] { return random() % 100 < percent; });
                std::vector<std::uint64_t> words(ceilDivide(count, 64));
                QCOMPARE(kernels::packBits(mask.data(), count, words.data()), std::ranges::count(mask, true));

                // The cells end with their memory, so that a sanitizer sees a read beyond them.
                const CellBytes cells(noiseToMove(), noiseToMove() + count * size);
                const Index first = count / 9;
                CellBytes expected;
                for (Index k = first; k < count; ++k) {
                    if (mask[k])
                        expected.insert(expected.end(), cells.begin() + k * size, cells.begin() + (k + 1) * size);
                }
                GuardedOutput out(std::ssize(expected) + kernels::kCompressSlack, 0);
                kernels::compress(size, cells.data(), words.data(), first, count, out.data());
                QVERIFY(out.isIntact() && std::equal(expected.begin(), expected.end(), out.data()));
            }
        });
    }

    void channelsAreSplitAndMerged() {
        forEachTargetSizeAndCount([](int size, Index pixels) {
            for (Index channels = 2; channels <= 8; ++channels) {
                checkTransposeOf(size, pixels, offsetsBy(211, channels), channels);
                std::vector<Index> offsets = offsetsBy(channels, pixels);
                checkTransposeOf(size, channels, offsets, pixels + 1);
                checkTransposeOf(size, channels, offsets, pixels, true);
                if (pixels < 8) continue;
                std::swap(offsets[pixels / 2], offsets[pixels / 2 + 1]);
                checkTransposeOf(size, channels, offsets, pixels);
            }
        });
    }
};

STRIDESCOPE_SUITE(MoveKernelsTest);

}  // namespace stridescope::testing

#include "move_kernels_test.moc"
