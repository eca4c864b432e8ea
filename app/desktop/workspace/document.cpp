#include "app/desktop/workspace/document.h"

#include "engine/core/limits.h"
#include "engine/session/relocation.h"
#include "engine/syntax/line_splitting.h"

namespace stridescope {
namespace {

constexpr std::uint64_t kSettingsSubject = 0;
constexpr std::uint64_t kPagesSubject = std::numeric_limits<std::uint64_t>::max();

class ExchangeCommand : public QUndoCommand {
public:
    ExchangeCommand(const QString& title, int mergeKey, std::uint64_t subject, std::function<void()> exchange)
        : QUndoCommand(title), mergeKey_(mergeKey), subject_(subject), exchange_(std::move(exchange)) {}

    void redo() override { exchange_(); }
    void undo() override { exchange_(); }
    int id() const override { return mergeKey_ != 0 ? mergeKey_ : -1; }

    /// This one holds the state from before both, which is all that an undo needs.
    bool mergeWith(const QUndoCommand* next) override {
        return static_cast<const ExchangeCommand*>(next)->subject_ == subject_;
    }

private:
    int mergeKey_;
    std::uint64_t subject_;
    std::function<void()> exchange_;
};

bool isBlankLine(const std::string& text) {
    return text.find_first_not_of(" \t\r\n") == std::string::npos;
}

/// One typed line does not overrule a library that was chosen: PyTorch code may well begin by importing NumPy.
Dialect dialectPickedBy(const std::vector<Line>& lines, Dialect current) {
    const Dialect used = libraryUsedBy(lines);
    return used != Dialect::Stridescope && (current == Dialect::Stridescope || lines.size() > 1) ? used : current;
}

}  // namespace

bool Document::changedOnDisk() const {
    const platform::FileStamp now = platform::stampOf(path());
    return !path().empty() && now.exists && now != stamp();
}

void Document::reset(Session session, const SessionFile& file) {
    session_ = std::move(session);
    for (Line& line : session_.worksheet.lines) line.id = ++lastId_;
    file_ = file;
    undoStack_.clear();
    Q_EMIT wasReset();
    Q_EMIT worksheetChanged(0);
    Q_EMIT pagesChanged();
    Q_EMIT pathChanged();
}

Status Document::save(Session session, const std::filesystem::path& path) {
    TRY(writeSession(session, path));
    file_ = {path, platform::stampOf(path), source()};
    undoStack_.setClean();
    session = movedTo(std::move(session), path.parent_path());
    session_.files = std::move(session.files);
    Worksheet& moved = session.worksheet;
    if (moved.folder != worksheet().folder || moved.lines != lines()) {
        session_.worksheet = std::move(moved);
        Q_EMIT worksheetChanged(0);
    }
    Q_EMIT pathChanged();
    return {};
}

void Document::push(const QString& title, int mergeKey, std::uint64_t subject, std::function<void()> exchange) {
    undoStack_.push(new ExchangeCommand(title, mergeKey, subject, std::move(exchange)));
}

Status Document::replace(std::size_t position, std::size_t count, std::string_view text, int mergeKey,
                         bool picksDialect) {
    std::vector<std::string> texts = splitIntoLines(text);
    std::erase_if(texts, isBlankLine);
    TRY(checkLimit("lines", static_cast<Index>(lines().size() - count + texts.size()), limits::kLines));
    Worksheet held{.folder = worksheet().folder};
    for (std::string& each : texts) {
        held.lines.push_back({held.lines.empty() && count > 0 ? lines()[position].id : ++lastId_, std::move(each)});
    }
    if (std::ranges::equal(held.lines, std::span(lines()).subspan(position, count))) return {};

    const bool isRewrite = count == 1 && held.lines.size() == 1;
    const QString title = held.lines.empty() ? tr("delete line")
                          : count > 0        ? tr("edit line")
                                             : (held.lines.size() > 1 ? tr("add lines") : tr("add line"));
    const LineId subject = isRewrite ? held.lines.front().id : 0;
    // A view may drag what another line than its own made, and has to stay where it is meanwhile.
    const bool isDrag = isRewrite && mergeKey != 0;
    held.settings.dialect = picksDialect && lines().empty() ? dialectPickedBy(held.lines, worksheet().settings.dialect)
                                                            : worksheet().settings.dialect;
    push(title, isDrag ? mergeKey : 0, subject, [this, position, count, isDrag, held = std::move(held)]() mutable {
        std::swap(held.settings.dialect, session_.worksheet.settings.dialect);
        // The session may have been saved in another folder since these lines were taken out.
        if (held.folder != worksheet().folder) held = movedTo(std::move(held), worksheet().folder);
        std::vector<Line>& all = session_.worksheet.lines;
        const auto first = all.begin() + static_cast<Index>(position);
        std::vector<Line> taken(first, first + static_cast<Index>(count));
        all.insert(all.erase(first, first + static_cast<Index>(count)), held.lines.begin(), held.lines.end());
        count = std::exchange(held.lines, std::move(taken)).size();
        const std::size_t touched = count > 0 ? position + count - 1 : position;
        Q_EMIT worksheetChanged(all.empty() || isDrag ? 0 : all[std::min(touched, all.size() - 1)].id);
    });
    return {};
}

void Document::rewrite(const QString& title, std::vector<Line> rewritten, std::function<void()> alongside) {
    push(title, 0, 0,
         [this, alongside = std::move(alongside),
          held = Worksheet{std::move(rewritten), {}, worksheet().folder}]() mutable {
             if (held.folder != worksheet().folder) held = movedTo(std::move(held), worksheet().folder);
             std::unordered_map<LineId, std::string*> texts;
             for (Line& line : held.lines) texts[line.id] = &line.text;
             for (Line& line : session_.worksheet.lines) {
                 if (const auto text = texts.find(line.id); text != texts.end()) std::swap(line.text, *text->second);
             }
             alongside();
             Q_EMIT worksheetChanged(0);
         });
}

void Document::move(std::size_t from, std::size_t to) {
    push(tr("move line"), 0, 0, [this, from, to]() mutable {
        std::vector<Line>& all = session_.worksheet.lines;
        Line line = std::move(all[from]);
        all.erase(all.begin() + static_cast<Index>(from));
        all.insert(all.begin() + static_cast<Index>(to), std::move(line));
        std::swap(from, to);
        Q_EMIT worksheetChanged(all[from].id);
    });
}

void Document::setSettings(const Settings& settings, int mergeKey) {
    if (settings == worksheet().settings) return;
    const bool isDialect = settings.dialect != worksheet().settings.dialect;
    push(isDialect ? tr("change dialect") : tr("change settings"), mergeKey, kSettingsSubject,
         [this, held = settings]() mutable {
             std::swap(held, session_.worksheet.settings);
             Q_EMIT worksheetChanged(0);
         });
}

void Document::setDialect(Dialect dialect) {
    Settings settings = worksheet().settings;
    settings.dialect = dialect;
    setSettings(settings);
}

void Document::setPages(std::string pages, int mergeKey) {
    if (pages == session_.pages) return;
    push(tr("edit lesson"), mergeKey, kPagesSubject, [this, held = std::move(pages)]() mutable {
        std::swap(held, session_.pages);
        Q_EMIT pagesChanged();
    });
}

}  // namespace stridescope
