#include "app/desktop/tensor_files.h"

#include <QDir>
#include <QRegularExpression>
#include <map>
#include <unordered_set>

#include "app/desktop/dialogs.h"
#include "engine/functions/functions.h"
#include "engine/io/raw_file.h"
#include "engine/syntax/load_line.h"
#include "engine/syntax/parser.h"
#include "engine/syntax/tokens.h"
#include "engine/worksheet/builtin_names.h"
#include "widgets/common/qt_text.h"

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

std::filesystem::path absolutePathOf(const QString& path) {
    return pathOf(QDir::cleanPath(QDir().absoluteFilePath(path)));
}

TensorFiles::TensorFiles(Document& document, Selection& selection, QWidget& window)
    : document_(document), selection_(selection), window_(window) {}

void TensorFiles::open(const QString& path) {
    toOpen_ << path;
    if (toOpen_.size() == 1) openNext();
}

void TensorFiles::openNext() {
    opening_.start(
        [path = absolutePathOf(toOpen_.front())](RunControl& control) -> Result<std::optional<FileListing>> {
            return io::mayBeRaw(path) ? std::nullopt : std::optional(FileListing::read(path, control));
        },
        [this](const Result<std::optional<FileListing>>& listing) {
            if (!listing) {
                Q_EMIT failed(qText(listing.error().message));
            } else if (!*listing) {
                Q_EMIT foundBareValues(toOpen_.front());
            } else if (const Status taken = take(**listing, 1); !taken) {
                Q_EMIT failed(qText(taken.error().message));
            }
            toOpen_.pop_front();
            if (!toOpen_.isEmpty()) openNext();
        });
}

Status TensorFiles::openNow(const QString& path, bool loadsUnasked) {
    RunControl control;
    return take(FileListing::read(absolutePathOf(path), control), loadsUnasked ? kMaxLoadedUnasked : 1);
}

Status TensorFiles::take(const FileListing& listing, std::size_t maxLoaded) {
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
    if (all.size() > 1) Q_EMIT listed(listing);
    return {};
}

void TensorFiles::load(const std::filesystem::path& path, const io::TensorFile& file,
                       const std::vector<std::size_t>& members) {
    std::unordered_set<std::string> taken = leadingWords(document_.lines());
    for (const LineResultPtr& line : selection_.evaluation()->lines())
        taken.insert(line->names.begin(), line->names.end());
    const std::string source = pathAsWritten(path);
    std::map<std::optional<std::string>, LineId> loadedAt;
    for (const LineResultPtr& line : selection_.evaluation()->lines()) {
        const bool onlyLoads = line->operations.size() == 1 && !line->files.empty();
        const std::optional<LoadCall> call = onlyLoads ? LoadCall::in(line->text) : std::nullopt;
        if (call && call->path == source) loadedAt[call->member] = line->id;
    }

    // A folder may gain files, so its members are always named.
    const bool isNamed = file.members().size() > 1 || QFileInfo(qPath(path)).isDir();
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
    const Status added = text.empty() ? Status() : document_.replace(document_.lines().size(), 0, text);
    Q_EMIT added ? opened(qPath(path)) : failed(qText(added.error().message));
}

std::string TensorFiles::pathAsWritten(const std::filesystem::path& path) const {
    const QString absolute = qPath(absolutePathOf(qPath(path)));
    const QString relative = QDir(qPath(document_.worksheet().folder)).relativeFilePath(absolute);
    return (relative.startsWith("..") ? absolute : relative).toStdString();
}

void TensorFiles::saveChosen() {
    if (!selection_.tensor()) return;
    if (isSaving()) return Q_EMIT failed(tr("Another tensor is still being saved."));
    const Tensor tensor = *selection_.tensor();
    const std::vector<std::string>& names = selection_.line()->names;
    const std::string name = names.empty() ? "tensor" : names.front();
    const QString path = askWhereToSave(
        window_, tr("Save tensor"), QDir(qPath(document_.worksheet().folder)).filePath(qText(name) + ".npy"),
        {tr("NumPy array (*.npy)"), tr("NumPy archive (*.npz)"), tr("Safetensors (*.safetensors)")});
    if (path.isEmpty()) return;
    saving_.start(
        [tensor, name, path](RunControl& control) -> Status {
            const HeldTensor held = TRY(hold(tensor, control));
            return io::saveTensors(pathOf(path), {{name, held}}, control);
        },
        [this, path](const Status& status) { Q_EMIT status ? saved(path) : failed(qText(status.error().message)); });
}

}  // namespace stridescope
