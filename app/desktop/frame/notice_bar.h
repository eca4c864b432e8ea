#pragma once

#include <QWidget>
#include <functional>

class QHBoxLayout;
class QLabel;

namespace stridescope {

/// A strip above the tabs with a message and buttons, which does not block the window as a dialog would.
class NoticeBar : public QWidget {
public:
    enum class Tone { Offer, Warning };
    struct Choice {
        QString title;
        std::function<void()> run;
    };

    /// `name` is the accessible name of its text. It starts hidden.
    NoticeBar(const QString& name, Tone tone);

    /// Shows the bar with this plain text and a button for each choice.
    void present(const QString& text, const std::vector<Choice>& choices);
    /// Shows the bar with one button, which hides it.
    void present(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone tone_;
    QLabel* text_;
    QHBoxLayout* buttons_;
};

}  // namespace stridescope
