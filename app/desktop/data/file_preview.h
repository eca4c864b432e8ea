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

    /// Loads a member in the background, in place of any that is still loading. It is shown as `name`, and `add` gives
    /// it a line.
    void show(const std::filesystem::path& path, const std::string& member, const std::string& name,
              std::function<void()> add);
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
    /// The text that loads the tensor, and how messages name it.
    std::string line_;
    QString title_;
    std::function<void()> add_;
    LineId lastId_ = 0;
    Job loading_;
};

}  // namespace stridescope
