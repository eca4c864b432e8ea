#pragma once

#include "engine/platform/file_stamp.h"
#include "engine/session/session.h"

namespace stridescope {

/// The data files of an evaluation, as they are on the disk.
struct SurveyedData {
    struct File {
        /// Its fingerprint; empty if it is missing or cannot be read.
        std::optional<io::Fingerprint> print;
        bool isMissing = false;
        /// The lines that load it, in order.
        std::vector<LineId> lines;
    };

    /// Keyed by their paths as the lines give them, or else as a saved session would.
    std::map<std::string, File> files;
    /// False if a line failed before it named its files.
    bool isComplete = false;

    /// Updates a session's records with these fingerprints. Where a file could not be read, its earlier record stays.
    DataRecords recordsAfter(DataRecords earlier) const;
};

/// Fingerprints the files that an evaluation loads, and the `compared` ones, whose paths are absolute. It reads a file
/// again only if that has changed. Not thread-safe.
class DataSurvey {
public:
    SurveyedData of(const Evaluation& evaluation, const std::filesystem::path& folder, const RunControl& control,
                    const std::vector<std::filesystem::path>& compared = {});

private:
    std::map<std::string, std::pair<platform::FileStamp, io::Fingerprint>> known_;
};

}  // namespace stridescope
