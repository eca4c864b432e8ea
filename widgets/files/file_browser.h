#pragma once

#include <QWidget>

#include "widgets/files/change_watch.h"
#include "widgets/files/file_listing.h"
#include "widgets/files/member_model.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace stridescope {

class MemberTree;

/// The tensors of one file at a time, with their health. It reads the values in the background while it is visible,
/// and starts over when the file changes.
class FileBrowser : public QWidget {
    Q_OBJECT

public:
    FileBrowser();

    /// Lists the tensors of a file. The path is absolute, here and below.
    void present(FileListing listing);
    /// The same, after reading its headers off the GUI thread.
    void read(const std::filesystem::path& path);
    /// Adds a file to those that can be chosen.
    void offer(const std::filesystem::path& path);
    /// Reads the listed file again, whether or not it has changed.
    void reload();

    QSize sizeHint() const override;

Q_SIGNALS:
    void loadRequested(const std::filesystem::path& path, const stridescope::io::TensorFile& file,
                       const std::vector<std::size_t>& members);
    /// The user moved to this tensor in the list.
    void previewRequested(const stridescope::FileListing& listing, std::size_t member);
    /// The user pressed Esc, closed the browser or turned to another file.
    void previewDismissed();
    /// The same file was read again.
    void listedAgain();
    void closeRequested();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QWidget* makeBar();
    void examine();
    void narrow();
    void load();
    void describe();
    QString summary() const;

    std::optional<FileListing> listing_;
    MemberModel* members_;
    MemberTree* tree_;
    QComboBox* files_ = nullptr;
    QLineEdit* search_ = nullptr;
    QCheckBox* onlyUnhealthy_ = nullptr;
    QLabel* summary_ = nullptr;
    QPushButton* load_ = nullptr;
    QLabel* remark_;
    ChangeWatch watch_;
    Job reading_;
    Job examining_{Job::Priority::Background};
};

}  // namespace stridescope
