#include "app/desktop/frame/dialogs.h"

#include <QApplication>
#include <QFileDialog>
#include <QFormLayout>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QProgressBar>
#include <QPushButton>
#include <QSpinBox>
#include <QTimer>
#include <QTreeWidget>

#include "engine/core/limits.h"
#include "engine/execution/executor.h"
#include "engine/storage/memory.h"
#include "widgets/common/controls.h"
#include "widgets/common/job.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

namespace stridescope {
namespace {

QMessageBox::StandardButton showMessage(QWidget& parent, QMessageBox::Icon icon, const QString& text,
                                        QMessageBox::StandardButtons answers) {
    QMessageBox box(icon, QApplication::applicationDisplayName(), {}, answers, &parent);
    box.setTextFormat(Qt::PlainText);
    box.setText(text);
    // Enter never loses anything.
    if (answers.testFlag(QMessageBox::Cancel) && !answers.testFlag(QMessageBox::Save))
        box.setDefaultButton(QMessageBox::Cancel);
    return static_cast<QMessageBox::StandardButton>(box.exec());
}

/// Its 0 stands for "not set".
QSpinBox* optionalNumber(const QString& name, const QString& unset, int most, int value) {
    auto* box = new QSpinBox;
    box->setAccessibleName(name);
    box->setRange(0, most);
    box->setSpecialValueText(unset);
    box->setValue(value);
    return box;
}

void listShortcuts(QTreeWidgetItem& group, const QList<QAction*>& actions) {
    for (const QAction* action : actions) {
        if (const QMenu* menu = action->menu()) listShortcuts(group, menu->actions());
        if (action->shortcut().isEmpty()) continue;
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts().mid(0, 3)) keys << key.toString(QKeySequence::NativeText);
        new QTreeWidgetItem(&group, {action->text().remove(u'&').remove(u'…'), keys.join(QObject::tr("  or  "))});
    }
}

}  // namespace

void reportFailure(QWidget& parent, const QString& message) {
    showMessage(parent, QMessageBox::Warning, message, QMessageBox::Ok);
}

QMessageBox::StandardButton ask(QWidget& parent, const QString& question, QMessageBox::StandardButtons answers) {
    return showMessage(parent, QMessageBox::Question, question, answers);
}

std::optional<int> askWhich(QWidget& parent, const QString& question, const QString& details,
                            const QStringList& answers) {
    QMessageBox box(QMessageBox::Question, QApplication::applicationDisplayName(), {}, QMessageBox::Cancel, &parent);
    box.setTextFormat(Qt::PlainText);
    // Qt would read an informative text as HTML.
    box.setText(question + "\n\n" + details);
    QList<QAbstractButton*> buttons;
    for (const QString& answer : answers) buttons << box.addButton(answer, QMessageBox::AcceptRole);
    box.setDefaultButton(static_cast<QPushButton*>(buttons.front()));
    box.exec();
    const auto chosen = static_cast<int>(buttons.indexOf(box.clickedButton()));
    return chosen < 0 ? std::nullopt : std::optional(chosen);
}

Status runWithProgress(QWidget& parent, const QString& activity, const std::function<Status(RunControl&)>& work) {
    constexpr int kTicksBeforeShowing = 8;
    QDialog dialog(&parent);
    dialog.setObjectName("progress");
    dialog.setModal(true);
    dialog.setMinimumWidth(theme().px(360));
    auto* bar = new QProgressBar;
    bar->setTextVisible(false);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(makeLabel(activity));
    column->addWidget(bar);
    column->addWidget(closingButtons(dialog, QDialogButtonBox::Cancel));

    std::optional<Status> outcome;
    QEventLoop loop;
    Job job;
    job.start([&work](RunControl& control) { return work(control); },
              [&](Status ended) {
                  outcome = std::move(ended);
                  loop.quit();
              });
    QObject::connect(&dialog, &QDialog::rejected, [&job] { job.interrupt(); });
    QTimer ticker;
    QObject::connect(&ticker, &QTimer::timeout, [&, ticks = 0]() mutable {
        bar->setValue(qRound(job.progress() * bar->maximum()));
        if (++ticks != kTicksBeforeShowing) return;
        dialog.show();
        loop.quit();
    });
    ticker.start(std::chrono::milliseconds(50));
    while (!outcome) loop.exec(dialog.isVisible() ? QEventLoop::AllEvents : QEventLoop::ExcludeUserInputEvents);
    return *outcome;
}

bool mayReplace(QWidget& parent, const QString& path, const QString& question) {
    std::error_code error;
    return !std::filesystem::exists(pathOf(path), error) ||
           ask(parent, question.arg(QFileInfo(path).fileName()), QMessageBox::Yes | QMessageBox::Cancel) ==
               QMessageBox::Yes;
}

QString askWhereToSave(QWidget& parent, const QString& title, const QString& suggestion, const QStringList& filters) {
    QFileDialog dialog(&parent, title, suggestion);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    QString path = dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
    const auto extensionOf = [](const QString& filter) { return filter.section(u'*', -1).chopped(1); };
    const auto fits = [&](const QString& filter) { return path.endsWith(extensionOf(filter), Qt::CaseInsensitive); };
    const bool hasExtension = std::ranges::any_of(filters, fits);
    if (path.isEmpty() || (hasExtension && QFileInfo::exists(path))) return path;

    // The dialog has asked only about the name as typed. With a default suffix, a native one would not ask either.
    if (!hasExtension)
        path += extensionOf(filters.value(filters.indexOf(dialog.selectedNameFilter()), filters.front()));
    return mayReplace(parent, path, QObject::tr("%1 already exists. Replace it?")) ? path : QString();
}

std::optional<Settings> askForSettings(QWidget& parent, Settings settings) {
    constexpr Index kMebibyte = Index{1} << 20;
    constexpr int kMaxMebibytes = std::numeric_limits<int>::max();
    QDialog dialog(&parent);
    dialog.setWindowTitle(QObject::tr("Settings"));
    QSpinBox* workers =
        optionalNumber(QObject::tr("Workers"), QObject::tr("One for each core (%1)").arg(defaultWorkers()),
                       limits::kWorkers, settings.workers.value_or(0));
    const auto limitBefore =
        static_cast<int>(std::min<Index>(ceilDivide(settings.memoryLimit.value_or(0), kMebibyte), kMaxMebibytes));
    QSpinBox* limit = optionalNumber(QObject::tr("Memory limit"),
                                     QObject::tr("Automatic (%1)").arg(qText(bytesText(memory::defaultLimit()))),
                                     kMaxMebibytes, limitBefore);
    limit->setSuffix(QObject::tr(" MiB"));
    limit->setSingleStep(256);
    auto* form = new QFormLayout(&dialog);
    form->addRow(QObject::tr("&Workers"), workers);
    form->addRow(QObject::tr("&Memory for results"), limit);
    form->addRow(makeLabel(QObject::tr("0 leaves the choice to the machine. Neither changes a value.\n"
                                       "They are saved with the session. Results now take %1.")
                               .arg(qText(bytesText(memory::bytesInUse()))),
                           TextRole::Caption));
    form->addRow(closingButtons(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel));
    if (dialog.exec() != QDialog::Accepted) return std::nullopt;

    settings.workers = workers->value() > 0 ? std::optional(workers->value()) : std::nullopt;
    if (limit->value() != limitBefore) {
        settings.memoryLimit = limit->value() > 0 ? std::optional(limit->value() * kMebibyte) : std::nullopt;
    }
    return settings;
}

void showShortcuts(QWidget& parent, const std::vector<ShortcutGroup>& groups) {
    QDialog dialog(&parent);
    dialog.setWindowTitle(QObject::tr("Keyboard shortcuts"));
    auto* sheet = new QTreeWidget;
    sheet->setAccessibleName(dialog.windowTitle());
    sheet->setColumnCount(2);
    sheet->setHeaderHidden(true);
    for (const ShortcutGroup& group : groups) {
        auto item = std::make_unique<QTreeWidgetItem>(QStringList{group.title});
        item->setFont(0, theme().title);
        listShortcuts(*item, group.actions);
        if (item->childCount() > 0) sheet->addTopLevelItem(item.release());
    }
    sheet->expandAll();
    sheet->header()->setSectionResizeMode(0, QHeaderView::ResizeToContents);
    auto* column = new QVBoxLayout(&dialog);
    column->addWidget(sheet);
    column->addWidget(closingButtons(dialog, QDialogButtonBox::Close));
    dialog.resize(theme().px(560), parent.height() * 5 / 6);
    dialog.exec();
}

void showAbout(QWidget& parent) {
    QMessageBox::about(
        &parent, QObject::tr("About Stridescope"),
        QObject::tr("<h3>Stridescope %1</h3>"
                    "<p>Shows how tensors sit in memory and run on threads.</p>"
                    "<p>Built with Qt %2, QCustomPlot, oneTBB and Highway. It is free software under "
                    "the GNU General Public License, version 3 or later, and comes with no warranty.</p>")
            .arg(STRIDESCOPE_VERSION, qVersion()));
}

}  // namespace stridescope
