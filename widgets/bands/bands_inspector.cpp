#include "widgets/bands/bands_inspector.h"

#include "engine/threading/timeline.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

NoteSection geometryNotes(const BandScene& scene) {
    const Trace& trace = scene.run().trace();
    if (!trace.isCellByCell() || scene.isLoop())
        return {
            QObject::tr("Loops"),
            {NoteRow::code(tupleSpans(trace.shape(), trace.axes())), NoteRow::prose(qCount(trace.total(), "step"))}};
    if (scene.isPartitioned()) {
        const Tensor& result = trace.drawn(scene.run().walked());
        return {
            QObject::tr("Shape"),
            {NoteRow::code(tupleSpans(result.shape(), result.axes)), NoteRow::prose(qCount(trace.total(), "cell"))}};
    }
    const auto [images, channels, height, width] = scene.plan().geometry();
    NoteSection section{QObject::tr("Geometry")};
    section.say(qCount(images, "image") + " × " + qCount(channels, "channel"));
    section.say(QObject::tr("%1 × %2 wide").arg(qCount(height, "row"), qGrouped(width)));
    if (images > 1)
        section.say(QObject::tr("Rows are numbered through all images: %1 in all.").arg(qGrouped(images * height)));
    return section;
}

NoteSection scheduleNotes(const Schedule& schedule, const QString& title) {
    NoteSection section{title};
    const auto tests = schedule.tests();
    const auto verdicts = schedule.verdicts();
    for (std::size_t test = 0; test < tests.size(); ++test) {
        section.rows.push_back({{{tests[test] ? "✓ " : "✗ ", tests[test] ? theme().success : theme().failure, true},
                                 {qText(verdicts[test])}}});
    }
    return section;
}

NoteSection partitionNotes(const BandScene& scene) {
    const RunRecord& record = *scene.run().record();
    const LoopPlan& loop = record.loop;
    const QString pieces =
        loop.isTiled()
            ? QObject::tr("%1 of up to %2 × %3 cells")
                  .arg(qCount(loop.tileCount(), "tile"), qGrouped(loop.tileRows()), qGrouped(loop.tileColumns()))
            : QObject::tr("%1 of up to %2")
                  .arg(qCount(loop.tileCount(), "block"), qCount(loop.tileColumns(), scene.rowName()));
    return {
        QObject::tr("Partition, as it ran"),
        {NoteRow::prose(pieces),
         NoteRow::prose(QObject::tr("%1 on %2")
                            .arg(qCount(record.partition.chunks, "chunk"), qCount(record.timeline.workers, "thread"))),
         NoteRow::prose(QObject::tr("A dense run skips the five tests. It gets as many chunks as pay off."),
                        theme().muted)}};
}

NoteSection blockNotes(const BandScene& scene) {
    const LoopPartition& partition = scene.run().blocks();
    if (partition.blocks() == 1) return {};
    NoteSection section{qCount(partition.blocks(), "block")};
    const Index most = partition.stepsOf(0);
    const Index fewest = partition.stepsOf(partition.blocks() - 1);
    section.say(most == fewest ? QObject::tr("%1 each").arg(qCount(most, "step"))
                               : QObject::tr("%1 or %2 each").arg(qGrouped(most), qCount(fewest, "step")));
    if (partition.rounds() > 1)
        section.say(QObject::tr("The loops around the prange enter it %1 times.").arg(qGrouped(partition.rounds())));
    return section;
}

NoteSection balanceNotes(const BandScene& scene, const Timeline& timeline, const QString& title) {
    const Balance balance = Balance::of(timeline);
    NoteSection section{title};
    section.say(QObject::tr("Busy %1% of the run, idle %2")
                    .arg(qRound(100 * balance.busyShare()))
                    .arg(qText(durationText(balance.idleNs))));
    if (timeline.workers == 1) return section;
    section.say(QObject::tr("Busiest thread %1% over the mean").arg(qRound(100 * balance.imbalance)));
    if (balance.unusedThreads > 0)
        section.say(QObject::tr("%1 without a %2").arg(qCount(balance.unusedThreads, "thread"), scene.taskName()));
    return section;
}

/// The geometry, the five tests or the partition, and the balance of both timelines.
std::vector<NoteSection> runNotesOf(const BandScene& scene) {
    const int predictedWorkers = scene.predictedWorkers();
    const BandRun& run = scene.run();
    const RunRecord* record = run.record();
    std::vector<NoteSection> sections{geometryNotes(scene)};
    if (scene.isPartitioned()) {
        sections.push_back(partitionNotes(scene));
    } else if (scene.isLoop()) {
        sections.push_back(blockNotes(scene));
    } else if (record != nullptr) {
        sections.push_back(scheduleNotes(*record->schedule, record->schedule->isParallel()
                                                                ? QObject::tr("Runs in parallel, because")
                                                                : QObject::tr("Runs on one thread, because")));
    }
    if (!scene.isPartitioned() && !scene.isLoop() && (record == nullptr || predictedWorkers != run.workers())) {
        const Schedule schedule = run.scheduleFor(predictedWorkers, scene.settings().schedule);
        const QString title =
            schedule.isParallel() ? QObject::tr("%1 would share it") : QObject::tr("%1 would not share it");
        sections.push_back(scheduleNotes(schedule, title.arg(qCount(predictedWorkers, "worker"))));
    }
    if (run.workers() != scene.settings().effectiveWorkers()) {
        sections.back().say(
            QObject::tr("Its %1 come from with_workers, not from the setting.").arg(qCount(run.workers(), "worker")),
            theme().muted);
    }
    if (record != nullptr) sections.push_back(balanceNotes(scene, record->timeline, QObject::tr("Balance, measured")));
    sections.push_back(balanceNotes(scene, scene.predicted(), QObject::tr("Balance, predicted")));
    sections.back().say(QObject::tr("No price covers the wait for new pages, or for a core that is busy."),
                        theme().muted);
    if (const Prices& prices = scene.prices(); !scene.isLoop() && prices != scene.settings().schedule.prices) {
        sections.back().say(
            QObject::tr("It takes this machine's prices: %1 ns a byte, %2 ns an operation and %3 a wake-up. "
                        "Those below decide the schedule.")
                .arg(QString::number(prices.nsPerByte, 'g', 2), QString::number(prices.nsPerOperation, 'g', 2),
                     qText(durationText(prices.wakeUpNs))),
            theme().muted);
    }
    return sections;
}

/// How the local index of one cell becomes its flat index, with the real numbers.
NoteSection indexNotesOf(const BandScene& scene, Index position) {
    if (scene.isPartitioned() || scene.isLoop()) return {};
    const BandPlan& plan = scene.plan();
    const auto [images, channels, height, width] = plan.geometry();
    const BandCell cell = plan.cellAtStep(position);
    const auto [first, rows] = plan.leaves()[cell.leaf];
    const Index plane = rows * width;
    return {QObject::tr("Local to flat, in band %1").arg(qGrouped(cell.leaf)),
            {NoteRow::code(QObject::tr("plane %1·%2 = %3").arg(rows).arg(width).arg(plane)),
             NoteRow::code(QObject::tr("local %1 = %2·%3 + %4")
                               .arg(cell.local)
                               .arg(cell.local / plane)
                               .arg(plane)
                               .arg(cell.local % plane)),
             NoteRow::code(QObject::tr("flat  ((%1·%2 + %3)·%4 + %5)·%6 + %7 = %8")
                               .arg(first / height)
                               .arg(channels)
                               .arg(cell.local / plane)
                               .arg(height)
                               .arg(first % height)
                               .arg(width)
                               .arg(cell.local % plane)
                               .arg(plan.flatIndexOf(cell)))}};
}

}  // namespace

BandsInspector::BandsInspector(Selection& selection, QWidget* parent)
    : QWidget(parent), runNotes_(new Notes(selection)), indexNotes_(new Notes(selection)) {
    runNotes_->setObjectName("runNotes");
    indexNotes_->setObjectName("indexNotes");
    QLayout* forms = withMargins(makeColumn({indexForm_, prices_}), {14, 0, 14, 10}, 14);
    setLayout(makeColumn({runNotes_, indexNotes_, forms, BoxPart::space()}, 0));
}

void BandsInspector::setScene(BandScenePtr scene) {
    scene_ = std::move(scene);
    indexForm_->setScene(scene_);
    for (QWidget* part : std::initializer_list<QWidget*>{runNotes_, indexNotes_, indexForm_})
        part->setVisible(scene_ && (part == runNotes_ || !scene_->isLoop()));
    prices_->setVisible(!scene_ || !scene_->isLoop());
}

void BandsInspector::showRun() {
    runNotes_->setSections(runNotesOf(*scene_));
}

void BandsInspector::showFocus() {
    indexNotes_->setSections({indexNotesOf(*scene_, scene_->inFocus())});
}

}  // namespace stridescope
