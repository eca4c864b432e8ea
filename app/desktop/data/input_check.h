#pragma once

#include "app/desktop/workspace/workspace.h"
#include "engine/session/data_survey.h"

namespace stridescope {

class NoticeBar;

/// Marks the lines whose files are missing, or differ from what the session was saved with, and offers to find those
/// files. It offers that for the files of the Compare tab too.
class InputCheck : public QObject {
public:
    InputCheck(Workspace& workspace, NoticeBar& bar);

    /// Returns the fingerprints that a saved session records.
    DataRecords records() const { return seen_.recordsAfter(expected_); }

private:
    enum class Trouble { Missing, Changed, WrittenAgain };
    struct Finding {
        std::string path;
        Trouble trouble = Trouble::Missing;

        bool operator==(const Finding&) const = default;
    };

    void startAfresh();
    void look();
    void judge();
    std::optional<Trouble> troubleOf(const std::string& path, const SurveyedData::File& file);
    static QString sentenceOf(const Finding& finding);
    void offer(const std::vector<Finding>& findings);
    void find(const std::string& path);

    Workspace& workspace_;
    Document& document_ = workspace_.document();
    const Selection& selection_ = workspace_.selection();
    CompareView& compare_ = workspace_.tabs().compareView();
    NoticeBar& bar_;
    /// What the session recorded, less what was accepted or has been rewritten in front of the user since.
    DataRecords expected_;
    DataRecords firstSeen_;
    SurveyedData seen_;
    /// The findings that the bar last offered, so that a hidden bar does not come back for the same.
    std::vector<Finding> offered_;
    /// Used only by the runs of `looking_`.
    std::shared_ptr<DataSurvey> survey_ = std::make_shared<DataSurvey>();
    Job looking_;
};

}  // namespace stridescope
