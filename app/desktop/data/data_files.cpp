#include "app/desktop/data/data_files.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QFileDialog>
#include <QMenu>
#include <QRegularExpression>
#include <map>
#include <unordered_set>

#include "app/desktop/forms/forms.h"
#include "app/desktop/frame/dialogs.h"
#include "app/desktop/hand_over/inbox.h"
#include "app/desktop/sessions/recent_files.h"
#include "engine/functions/functions.h"
#include "engine/io/file_formats.h"
#include "engine/io/raw_file.h"
#include "engine/syntax/load_line.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"
#include "engine/worksheet/builtin_names.h"
#include "widgets/common/boxes.h"
#include "widgets/common/qt_text.h"
#include "widgets/files/assumption_bar.h"

namespace stridescope {
namespace {

constexpr std::size_t kMaxLoadedUnasked = 16;

/// A name for a line, from that of a file or member. It hides no function, constant or other line.
std::string nameFrom(const std::string& label, std::unordered_set<std::string>& taken) {
    static const QRegularExpression kOthers("[^A-Za-z0-9]+");
    std::string stem = qText(label).split(kOthers, Qt::SkipEmptyParts).join(u'_').right(48).toStdString();
    if (stem.empty()) stem = "data";
    if (!isValidName(stem) || findFunction(stem) || builtinConstant(stem, {}) || isModule(stem)) stem = "t_" + stem;
    std::string name = stem;
    for (int suffix = 2; !taken.insert(name).second; ++suffix) name = fmt::format("{}_{}", stem, suffix);
    return name;
}

/// The first word of each line: the results, which know the names, may not be there yet.
std::unordered_set<std::string> leadingWords(const std::vector<Line>& lines) {
    std::unordered_set<std::string> words;
    for (const Line& line : lines) words.insert(line.text.substr(0, line.text.find_first_of(" =,[")));
    return words;
}

}  // namespace

DataFiles::DataFiles(Workspace& workspace, Frame& frame)
    : workspace_(workspace), dock_(frame.filesDock()), inputCheck_(workspace, frame.dataBar()) {
    auto* assumptions = new AssumptionBar(selection_);
    connect(assumptions, &AssumptionBar::rewriteRequested, this,
            [this](LineId line, const QString& text) { workspace_.rewriteLine(line, text); });
    // It speaks of the chosen line, which a preview covers.
    auto* ofLine = new QWidget;
    ofLine->setLayout(makeColumn({assumptions}));
    static_cast<QBoxLayout*>(workspace.tabs().layout())->insertWidget(1, ofLine);
    connect(&workspace.tabs(), &ViewTabs::currentChanged, ofLine,
            [ofLine, &tabs = workspace.tabs()] { ofLine->setVisible(!tabs.isPreviewing()); });
    connect(&workspace.worksheet(), &WorksheetPanel::cellsPasted, this,
            [this](const QString& text) { matrixPaste_.paste(text); });

    dock_.setWidget(browser_);
    connect(dock_.toggleViewAction(), &QAction::triggered, this, [this](bool isShown) {
        if (isShown) browser_->setFocus();
    });
    connect(browser_, &FileBrowser::closeRequested, &dock_, &QWidget::hide);
    connect(browser_, &FileBrowser::loadRequested, this, &DataFiles::load);
    connect(&workspace.runner(), &Runner::reloading, browser_, &FileBrowser::reload);
    connect(&selection_, &Selection::operationChanged, this, [this] {
        if (!selection_.tensor() || selection_.line()->text.find("load_raw") != std::string::npos) return;
        for (const std::filesystem::path& path : selection_.line()->files) browser_->offer(absolutePathOf(qPath(path)));
    });
    connectPreview();
}

void DataFiles::connectPreview() {
    connect(browser_, &FileBrowser::previewRequested, this, [this](const FileListing& listing, std::size_t member) {
        const std::shared_ptr<const FileOutline>& outline = *listing.outline;
        const std::string& name = outline->file().members()[member].name;
        std::unordered_set<std::string> taken;
        preview_.show(listing.path, name, nameFrom(name, taken),
                      [this, path = listing.path, outline, member] { load(path, outline->file(), {member}); });
    });
    connect(browser_, &FileBrowser::listedAgain, &preview_, &FilePreview::reload);
    connect(browser_, &FileBrowser::previewDismissed, &preview_, &FilePreview::close);
}

void DataFiles::addOpenActions(QMenu& menu) {
    menu.addAction(tr("Open &folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this, [this] {
        const QString path = QFileDialog::getExistingDirectory(&workspace_.window(), tr("Open a folder of .npy files"),
                                                               recent::folder());
        if (!path.isEmpty()) open(path);
    });
    menu.addAction(tr("Open raw &bytes…"), this, [this] {
        const QString path = QFileDialog::getOpenFileName(&workspace_.window(), tr("Open raw bytes"), recent::folder());
        if (!path.isEmpty()) openRaw(path);
    });
    menu.addAction(tr("&Paste as tensor"), Qt::CTRL | Qt::SHIFT | Qt::Key_V, this,
                   [this] { matrixPaste_.paste(QApplication::clipboard()->text()); });
    QAction* reload = menu.addAction(tr("Re&load files when they change"), &liveFiles_, &LiveFiles::setReloadsUnasked);
    reload->setCheckable(true);
    reload->setChecked(liveFiles_.reloadsUnasked());
}

void DataFiles::addSaveAction(QMenu& menu) {
    QAction* save = menu.addAction(tr("Save &tensor as…"), this, &DataFiles::saveChosen);
    save->setEnabled(false);
    connect(&selection_, &Selection::operationChanged, this,
            [this, save] { save->setEnabled(selection_.tensor() != nullptr); });
}

void DataFiles::open(const QString& path) {
    toOpen_ << path;
    if (toOpen_.size() == 1) openNext();
}

void DataFiles::openNext() {
    opening_.start(
        [path = absolutePathOf(toOpen_.front())](RunControl& control) -> Result<std::optional<FileListing>> {
            return io::mayBeRaw(path) ? std::nullopt : std::optional(FileListing::read(path, control));
        },
        [this](const Result<std::optional<FileListing>>& listing) {
            workspace_.succeeded(listing.and_then([this](const std::optional<FileListing>& found) {
                if (!found) openRaw(toOpen_.front());
                return found ? take(*found, 1) : Status();
            }));
            toOpen_.pop_front();
            if (!toOpen_.isEmpty()) openNext();
        });
}

void DataFiles::openRaw(const QString& path) {
    LineForm* form = makeRawForm(workspace_.formContext(), path, pathAsWritten(pathOf(path)));
    workspace_.openForm(form);
    connect(form, &QDialog::accepted, this, [this, path] { showOpened(path); });
}

Status DataFiles::openNow(const QString& path, bool loadsUnasked) {
    RunControl control;
    return take(FileListing::read(absolutePathOf(path), control), loadsUnasked ? kMaxLoadedUnasked : 1);
}

Status DataFiles::take(const FileListing& listing, std::size_t maxLoaded) {
    const FileOutline& outline = *TRY(listing.outline);
    const std::vector<int> all = outline.matching({});
    if (all.empty()) return fail(FailureKind::FileError, "{} holds no tensors.", listing.path.string());
    std::vector<std::size_t> members;
    for (const int member : all) {
        // The failure of a lone tensor has no list to be shown in, so it gets a line.
        if (members.size() < maxLoaded && (all.size() == 1 || !outline.memberAt(member)->failure))
            members.push_back(member);
    }
    load(listing.path, outline.file(), members);
    if (all.size() == 1) return {};
    browser_->present(listing);
    dock_.show();
    browser_->setFocus();
    return {};
}

void DataFiles::load(const std::filesystem::path& path, const io::TensorFile& file,
                     const std::vector<std::size_t>& members) {
    preview_.close();
    Document& document = workspace_.document();
    std::unordered_set<std::string> taken = leadingWords(document.lines());
    for (const LineResultPtr& line : selection_.evaluation()->lines())
        taken.insert(line->names.begin(), line->names.end());
    const std::string source = pathAsWritten(path);
    std::map<std::optional<std::string>, LineId> loadedAt;
    for (const LineResultPtr& line : selection_.evaluation()->lines()) {
        const bool onlyLoads = line->operations.size() == 1 && !line->files.empty();
        const std::optional<LoadCall> call = onlyLoads ? LoadCall::in(line->text) : std::nullopt;
        if (call && call->path == source) loadedAt[call->member] = line->id;
    }

    // A folder may gain files, and a dict that is sent again tensors, so their members are always named.
    std::error_code error;
    const bool isNamed = file.members().size() > 1 || std::filesystem::is_directory(path, error) || Inbox::holds(path);
    std::string text;
    for (const std::size_t member : members) {
        const std::string& name = file.members()[member].name;
        if (const auto line = loadedAt.find(isNamed ? std::optional(name) : std::nullopt); line != loadedAt.end()) {
            if (member == members.back()) selection_.choose(line->second);
            continue;
        }
        text += fmt::format("{} = load({}{})\n", nameFrom(name, taken), quotedText(source),
                            isNamed ? ", " + quotedText(name) : "");
    }
    if (text.empty() || workspace_.succeeded(document.replace(document.lines().size(), 0, text)))
        showOpened(qPath(path));
}

std::string DataFiles::pathAsWritten(const std::filesystem::path& path) const {
    const std::filesystem::path absolute = absolutePathOf(qPath(path));
    const std::filesystem::path relative =
        absolute.lexically_relative(absolutePathOf(qPath(workspace_.document().worksheet().folder)));
    return relative.native().starts_with("..") ? absolute : relative;
}

void DataFiles::showOpened(const QString& path) {
    recent::add(path);
    workspace_.tabs().showView("values");
}

void DataFiles::saveChosen() {
    if (!selection_.tensor()) return;
    if (saving_.isRunning()) return reportFailure(workspace_.window(), tr("Another tensor is still being saved."));
    const Tensor tensor = *selection_.tensor();
    const std::vector<std::string>& names = selection_.line()->names;
    const std::string name = names.empty() ? "tensor" : names.front();
    QStringList filters;
    for (const std::string& filter : io::saveFilters()) filters << qText(filter);
    const QString path = askWhereToSave(workspace_.window(), tr("Save tensor"),
                                        qPath(workspace_.document().worksheet().folder / (name + ".npy")), filters);
    if (path.isEmpty()) return;
    saving_.start(
        [tensor, name, path, guard = workspace_.outputGuard()](RunControl& control) mutable -> Status {
            TRY(guard.claimTensors(pathOf(path), {{name, tensor}}));
            const HeldTensor held = TRY(hold(tensor, control));
            return io::saveTensors(pathOf(path), {{name, held}}, control);
        },
        [this, path](const Status& status) {
            if (workspace_.succeeded(status)) workspace_.say(tr("Saved %1").arg(QFileInfo(path).fileName()));
        });
}

bool DataFiles::mayClose() const {
    return !saving_.isRunning() ||
           ask(workspace_.window(), tr("A tensor is still being saved. Close without that file?"),
               QMessageBox::Close | QMessageBox::Cancel) == QMessageBox::Close;
}

}  // namespace stridescope
