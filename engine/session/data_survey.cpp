#include "engine/session/data_survey.h"

#include <algorithm>

#include "engine/io/file_tree.h"
#include "engine/session/relocation.h"

namespace stridescope {

DataRecords SurveyedData::recordsAfter(DataRecords earlier) const {
    if (isComplete) std::erase_if(earlier, [&](const auto& record) { return !files.contains(record.first); });
    for (const auto& [written, file] : files) {
        if (file.print) earlier[written] = *file.print;
    }
    return earlier;
}

SurveyedData DataSurvey::of(const Evaluation& evaluation, const std::filesystem::path& folder,
                            const RunControl& control, const std::vector<std::filesystem::path>& compared) {
    SurveyedData data{.isComplete = true};
    for (const LineResultPtr& line : evaluation.lines()) {
        if (control.isCancelled()) return {};
        if (line->mayLackFiles) data.isComplete = false;
        for (const std::filesystem::path& path : line->files) {
            std::vector<LineId>& lines = data.files[pathAsGiven(path, folder)].lines;
            if (lines.empty() || lines.back() != line->id) lines.push_back(line->id);
        }
    }
    for (const std::filesystem::path& path : compared) {
        const std::filesystem::path real = realPathOf(path);
        if (std::ranges::none_of(data.files, [&](const auto& file) { return realPathOf(folder / file.first) == real; }))
            data.files.try_emplace(real.lexically_relative(realFolder(folder)).generic_string());
    }
    std::erase_if(known_, [&](const auto& entry) { return !data.files.contains(entry.first); });
    for (auto& [written, file] : data.files) {
        if (control.isCancelled()) return {};
        const std::filesystem::path path = folder / written;
        const platform::FileStamp stamp = io::dataStampOf(path);
        if (const auto known = known_.find(written); known != known_.end() && known->second.first == stamp) {
            file.print = known->second.second;
        } else if (const Result<io::Fingerprint> print = io::fingerprintOf(path, control)) {
            file.print = *print;
            known_[written] = {stamp, *print};
        } else {
            file.isMissing = !io::isPresent(path);
        }
    }
    return data;
}

}  // namespace stridescope
