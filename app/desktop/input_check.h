#pragma once

#include "app/desktop/runner.h"
#include "engine/session/data_survey.h"
#include "widgets/worksheet/card.h"

namespace stridescope {

class CompareView;
class NoticeBar;

/// Looks at the files that the lines load. It marks the lines of those that are missing, or are not what the session
/// was saved with, and offers to find them. It offers that for a missing file of the Compare tab too.
class InputCheck : public QObject {
    Q_OBJECT

public:
    /// It is a child of `bar`, in which it speaks.
    InputCheck(Document& document, const Selection& selection, const Runner& runner, CompareView& compare,
               NoticeBar& bar);

    /// What a save is to record.
    DataRecords records() const { return seen_.recordsAfter(expected_); }

Q_SIGNALS:
    void marksChanged(const stridescope::LineMarks& marks);
    void noticed(const QString& message);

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

    Document& document_;
    const Selection& selection_;
    const Runner& runner_;
    CompareView& compare_;
    NoticeBar& bar_;
    /// What the session recorded, less what was accepted or has been rewritten in front of the user since.
    DataRecords expected_;
    DataRecords firstSeen_;
    SurveyedData seen_;
    /// Those that the bar was last told to show or hide, so that it does not come back for the same.
    std::vector<Finding> offered_;
    /// Only the runs of `looking_` touch it.
    std::shared_ptr<DataSurvey> survey_ = std::make_shared<DataSurvey>();
    Job looking_;
};

}  // namespace stridescope
