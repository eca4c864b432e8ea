#pragma once

#include "app/desktop/frame/notice_bar.h"
#include "app/desktop/workspace/workspace.h"

namespace stridescope {

/// Shows a tensor of a file in a tab of its own, without a line in the worksheet. The tab closes when the user turns
/// to the worksheet or to another tab.
class FilePreview : public QObject {
public:
    explicit FilePreview(Workspace& workspace);
    ~FilePreview() override;

    /// Loads a member in the background, in place of any that is still loading. `add` gives it a line.
    void show(const std::filesystem::path& path, const std::string& member, std::function<void()> add);
    /// Loads the previewed tensor again, if there is one.
    void reload();
    void close();

private:
    void load();
    void present(const Result<EvaluationPtr>& loaded);
    void say(const QString& text);
    void followTabs();

    Workspace& workspace_;
    Selection selection_;
    /// Made for the first preview.
    std::unique_ptr<View> view_;
    NoticeBar* bar_ = new NoticeBar(tr("Preview"), NoticeBar::Tone::Offer);
    std::filesystem::path path_;
    std::string member_;
    std::function<void()> add_;
    LineId lastId_ = 0;
    Job loading_;
};

}  // namespace stridescope
