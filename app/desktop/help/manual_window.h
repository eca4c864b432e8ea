#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QListWidget;

namespace stridescope {

class ManualBrowser;

/// The manual in a window of its own: the list of pages, the page, Back and Find.
class ManualWindow : public QWidget {
public:
    ManualWindow();

    /// Comes to the front, with this page on show.
    void showPage(const QString& page);

private:
    void listPages();
    /// Marks the page on show in the list, and names it in the title.
    void followPage();
    void findText(bool isBackward);

    ManualBrowser* browser_;
    QListWidget* pages_;
    QAction* back_;
    QLineEdit* wanted_;
    QLabel* notFound_;
};

}  // namespace stridescope
