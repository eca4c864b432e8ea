#include "tests/fuzz/scratch_folder.h"

#include <random>
#include <string>

namespace stridescope::fuzzing {

const std::filesystem::path& scratchFolder() {
    static const struct Folders {
        std::filesystem::path outer =
            std::filesystem::temp_directory_path() / ("stridescope-fuzz-" + std::to_string(std::random_device()()));
        std::filesystem::path inner = outer / "files";

        Folders() { std::filesystem::create_directories(inner); }
        ~Folders() { std::filesystem::remove_all(outer); }
    } kFolders;
    return kFolders.inner;
}

bool mayLeaveFolder(std::string_view text) {
    const auto has = [text](std::string_view part) { return text.find(part) != std::string_view::npos; };
    return has("/") || has("2f") || has("2F");
}

}  // namespace stridescope::fuzzing
