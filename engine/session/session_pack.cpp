#include "engine/session/session_pack.h"

#include <algorithm>
#include <set>

#include "engine/core/limits.h"
#include "engine/io/file_tree.h"
#include "engine/io/readers.h"
#include "engine/io/zip_reader.h"
#include "engine/io/zip_writer.h"
#include "engine/platform/replace_file.h"
#include "engine/session/relocation.h"
#include "engine/worksheet/evaluator.h"

namespace stridescope {
namespace {

constexpr std::string_view kPackedSessionName = "session.stridescope";

Result<Worksheet> withAllPathsWrittenOut(Worksheet worksheet, RunControl& control) {
    if (std::ranges::none_of(worksheet.lines, computesAPath, &Line::text)) return worksheet;
    const EvaluationPtr evaluation = TRY(Evaluator().evaluate(worksheet, control, {.materializes = false}));
    TRY(control.check());
    for (std::size_t k = 0; k < worksheet.lines.size(); ++k) {
        std::string& text = worksheet.lines[k].text;
        text = withPathsWrittenOut(*evaluation->lines()[k], worksheet.folder);
        if (computesAPath(text)) {
            return fail(FailureKind::FileError,
                        "Line {} does not show which file it loads, so that cannot be packed. Write its path out.",
                        k + 1);
        }
    }
    return worksheet;
}

Result<PackPlan::Input> packInputAt(const std::filesystem::path& path, const RunControl& control) {
    PackPlan::Input input{path};
    for (const std::filesystem::path& part : TRY(io::partsOf(path))) {
        TRY(control.check());
        input.parts.emplace_back(part, TRY(io::bytesOfFile(part)));
    }
    return input;
}

/// Where in the pack the files of each folder go: "data", "data2", ... Those that come from the pack that is being
/// replaced stay where they are, since lines that are open name them.
std::map<std::filesystem::path, std::filesystem::path> packedFoldersOf(const PackPlan& plan,
                                                                       const std::filesystem::path& pack) {
    std::map<std::filesystem::path, std::filesystem::path> places;
    std::set<std::filesystem::path> taken;
    std::error_code ignored;
    const std::filesystem::path replaced = std::filesystem::weakly_canonical(realPathOf(pack), ignored);
    for (const PackPlan::Input& input : plan.inputs) {
        const std::filesystem::path inside = input.path.parent_path().lexically_relative(replaced);
        if (inside.empty() || *inside.begin() == "..") continue;
        places.emplace(input.path.parent_path(), inside);
        taken.insert(*inside.begin());
    }
    Index number = 0;
    for (const PackPlan::Input& input : plan.inputs) {
        while (!places.contains(input.path.parent_path())) {
            const std::string name = ++number == 1 ? "data" : fmt::format("data{}", number);
            if (!taken.contains(name)) places.emplace(input.path.parent_path(), name);
        }
    }
    return places;
}

io::ZipInput::Blocks blocksOfFile(const std::filesystem::path& path, Index bytes, RunControl& control) {
    return [path, bytes, &control, content = io::contentOf(path),
            done = std::size_t{0}]() mutable -> Result<std::string_view> {
        constexpr std::size_t kBlockBytes = std::size_t{1} << 20;
        TRY(control.check());
        const BufferPtr file = TRY(content);
        TRY(file->checkIntact());
        if (std::ssize(file->bytes()) != bytes)
            return fail(FailureKind::FileError, "{} changed while it was being packed.", path.string());
        const std::string_view block = io::textOf(*file).substr(done, kBlockBytes);
        done += block.size();
        control.advance(std::ssize(block));
        return block;
    };
}

}  // namespace

Index PackPlan::Input::bytes() const {
    Index sum = 0;
    for (const auto& part : parts) sum += part.second;
    return sum;
}

Index PackPlan::bytes() const {
    Index sum = 0;
    for (const Input& input : inputs) sum += input.bytes();
    return sum;
}

Result<PackPlan> planPack(const Session& session, RunControl& control) {
    PackPlan plan{{TRY(withAllPathsWrittenOut(session.worksheet, control)), session.view, session.pages}};
    std::set<std::filesystem::path> seen;
    Status outcome;
    const PathChange collect = [&](const std::string& written) {
        const std::filesystem::path path = realPathOf(session.worksheet.folder / written);
        if (outcome && seen.insert(path).second)
            outcome =
                packInputAt(path, control).map([&](PackPlan::Input input) { plan.inputs.push_back(std::move(input)); });
        return written;
    };
    const auto blame = [&](const std::string& user) -> Status {
        if (outcome || outcome.error().kind == FailureKind::Cancelled) return outcome;
        return fail(outcome.error().kind, "The data of {} cannot be packed. {}", user, outcome.error().message);
    };
    for (std::size_t k = 0; k < plan.session.worksheet.lines.size(); ++k) {
        withPaths(plan.session.worksheet.lines[k].text, collect);
        TRY(blame(fmt::format("line {}", k + 1)));
    }
    withViewPaths(plan.session, collect);
    TRY(blame("the Compare tab"));
    return plan;
}

Status writePack(const PackPlan& plan, const std::filesystem::path& path, RunControl& control) {
    TRY(checkNotNewer(path));
    const std::map<std::filesystem::path, std::filesystem::path> places = packedFoldersOf(plan, path);
    std::map<std::filesystem::path, std::string> packedNames;
    std::set<std::string> names;
    std::vector<io::ZipInput> entries(1);
    for (const PackPlan::Input& input : plan.inputs) {
        const std::filesystem::path folder = input.path.parent_path();
        const auto nameOf = [&](const std::filesystem::path& file) {
            return (places.at(folder) / file.lexically_relative(folder)).lexically_normal().generic_string();
        };
        packedNames[input.path] = nameOf(input.path);
        for (const auto& part : input.parts) {
            if (!names.insert(nameOf(part.first)).second) continue;
            entries.push_back({nameOf(part.first), part.second,
                               [&part, &control] { return blocksOfFile(part.first, part.second, control); }});
        }
    }
    TRY(io::located(checkLimit("files", std::ssize(entries), limits::kMembers), path));

    const PathChange intoPack = [&](const std::string& written) {
        const auto packed = packedNames.find(realPathOf(plan.session.worksheet.folder / written));
        return packed == packedNames.end() ? written : packed->second;
    };
    Session packed = withViewPaths(plan.session, intoPack);
    for (Line& line : packed.worksheet.lines) line.text = withPaths(line.text, intoPack);
    const std::string text = TRY(io::located(sessionText(packed), path));
    entries.front() = {std::string(kPackedSessionName), std::ssize(text), [&text] {
                           return [rest = std::string_view(text)]() mutable -> Result<std::string_view> {
                               return std::exchange(rest, {});
                           };
                       }};
    control.beginWork(plan.bytes());
    return platform::replaceFile(path, [&](std::FILE* out) { return io::located(io::writeZip(out, entries), path); });
}

bool beginsAsPack(std::string_view content) {
    return content.starts_with("PK\3\4");
}

Result<std::string> sessionTextOfPack(const BufferPtr& content) {
    const std::unique_ptr<io::ZipReader> reader = TRY(io::ZipReader::open(content));
    for (Index index = 0; index < reader->count(); ++index) {
        if (reader->nameAt(index) != kPackedSessionName) continue;
        const Index bytes = TRY(reader->entryAt(index)).bytes;
        TRY(checkLimit("bytes", bytes, limits::kSessionBytes));
        return reader->readStart(index, bytes);
    }
    return fail(FailureKind::FileError, "It is an archive with no {} in it. A .npz file is read with load(path).",
                kPackedSessionName);
}

}  // namespace stridescope
