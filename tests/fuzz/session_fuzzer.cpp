#include <fstream>

#include "engine/core/limits.h"
#include "engine/session/session.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/scratch_folder.h"

namespace stridescope::fuzzing {
namespace {

Result<Session> savedAndRead(const Session& session) {
    const std::filesystem::path path = scratchFolder() / "saved.stridescope";
    TRY(writeSession(session, path));
    return readSession(path);
}

void checkSurvivesSaving(const Session& session) {
    const Result<Session> again = savedAndRead(session);
    require(again.has_value(), "a session that opened can be saved and opened again");
    require(again->worksheet.lines == session.worksheet.lines, "lines survive saving");
    require(again->worksheet.settings == session.worksheet.settings, "settings survive saving");
    // The first saving may write a path or a number in another way.
    const Session third = savedAndRead(*again).value();
    require(third.view == again->view && third.pages == again->pages, "the view and the pages survive saving");
}

Result<Session> sessionOfContent(std::string_view content, const std::filesystem::path& path) {
    if (content.starts_with('{')) return parseSession(content, path);
    std::ofstream(path, std::ios::binary) << content;
    return readSession(path);
}

}  // namespace
}  // namespace stridescope::fuzzing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace stridescope;
    using namespace stridescope::fuzzing;
    const std::string_view content = textOf(data, size);
    const Result<Session> session = sessionOfContent(content, scratchFolder() / "input");
    if (!session) {
        require(session.error().message.find("input") != std::string::npos, "a failure names the file");
        return 0;
    }
    require(session->worksheet.settings.check().has_value(), "the settings of a session are valid");
    require(std::ssize(session->worksheet.lines) <= limits::kLines, "a session is within the limit on lines");
    // Saving resolves the folders of the paths in it.
    if (!mayLeaveFolder(content)) checkSurvivesSaving(*session);
    return 0;
}
