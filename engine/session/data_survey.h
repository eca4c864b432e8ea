#pragma once

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"

namespace stridescope {

/// The data files of an evaluation, as they are on the disk.
struct SurveyedData {
    struct File {
        /// Empty if it is missing or cannot be read.
        std::optional<io::Fingerprint> print;
        bool isMissing = false;
        /// Those that load it, in order.
        std::vector<LineId> lines;
    };

    /// By their paths as the lines give them.
    std::map<std::string, File> files;
    /// False if a line did not come far enough to name its files.
    bool isComplete = false;

    /// What a session is to record now. Where nothing was seen, the earlier records stand.
    DataRecords recordsAfter(DataRecords earlier) const;
};

/// It reads a file again only if that has changed. One thread uses it at a time.
class DataSurvey {
public:
    SurveyedData of(const Evaluation& evaluation, const std::filesystem::path& folder, const RunControl& control);

private:
    std::map<std::string, std::pair<platform::FileStamp, io::Fingerprint>> known_;
};

}  // namespace stridescope
