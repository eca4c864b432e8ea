#include "app/desktop/tensor_files.h"

#include <QDir>
#include <QRegularExpression>
#include <numeric>
#include <unordered_set>

#include "app/desktop/dialogs.h"
#include "app/desktop/member_picker.h"
#include "engine/worksheet/builtin_names.h"
#include "engine/worksheet/functions.h"
#include "engine/worksheet/tokens.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

constexpr std::size_t kMostLoadedUnasked = 16;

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

/// Relative, if the file lies in or below the folder.
std::string pathAsWritten(const std::filesystem::path& path, const std::filesystem::path& folder) {
    const QString absolute = QDir::cleanPath(QDir().absoluteFilePath(qPath(path)));
    const QString relative = QDir(qPath(folder)).relativeFilePath(absolute);
    return (relative.startsWith("..") ? absolute : relative).toStdString();
}

}  // namespace

TensorFiles::TensorFiles(Document& document, const Selection& selection, QWidget& window)
    : document_(document), selection_(selection), window_(window) {}

void TensorFiles::open(const QString& path) {
    toOpen_ << path;
    if (toOpen_.size() == 1) openNext();
}

void TensorFiles::openNext() {
    const std::filesystem::path path = pathOf(toOpen_.front());
    opening_.start([path](RunControl&) { return io::TensorFile::open(path); },
                   [this, path](const Result<std::shared_ptr<const io::TensorFile>>& file) {
                       const Status added = file.and_then([&](const auto& held) { return add(path, held, true); });
                       if (!added) Q_EMIT failed(qText(added.error().message));
                       toOpen_.pop_front();
                       if (!toOpen_.isEmpty()) openNext();
                   });
}

Status TensorFiles::add(const std::filesystem::path& path, const std::shared_ptr<const io::TensorFile>& file,
                        bool mayAsk) {
    const std::vector<io::Member>& members = file->members();
    if (members.empty()) return fail(FailureKind::FileError, "{} holds no tensors.", path.string());
    std::vector<std::size_t> chosen(std::min(members.size(), kMostLoadedUnasked));
    std::iota(chosen.begin(), chosen.end(), 0);
    if (members.size() > 1 && mayAsk) {
        MemberPicker picker(file, qPath(path.filename()), &window_);
        if (picker.exec() != QDialog::Accepted) return {};
        chosen = picker.chosen();
    }

    std::unordered_set<std::string> taken = leadingWords(document_.lines());
    for (const LineResultPtr& line : selection_.evaluation()->lines())
        taken.insert(line->names.begin(), line->names.end());
    const std::string source = quotedText(pathAsWritten(path, document_.worksheet().folder));
    std::string text;
    for (const std::size_t member : chosen) {
        const std::string& name = members[member].name;
        text += fmt::format("{} = load({}{})\n", nameFrom(name, taken), source,
                            members.size() > 1 ? ", " + quotedText(name) : "");
    }
    TRY(document_.replace(document_.lines().size(), 0, text));
    Q_EMIT opened(qPath(path));
    return {};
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
