#pragma once

#include <QWidget>
#include <functional>

class QHBoxLayout;
class QLabel;

namespace stridescope {

/// A strip above the tabs that tells of something and offers what to do, without standing in the way.
class NoticeBar : public QWidget {
public:
    enum class Tone { Offer, Warning };
    struct Choice {
        QString title;
        std::function<void()> run;
    };

    /// `name` is the accessible name of its text. It starts hidden.
    NoticeBar(const QString& name, Tone tone);

    /// The text is shown as it is.
    void present(const QString& text, const std::vector<Choice>& choices);
    /// With a button that hides it.
    void present(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone tone_;
    QLabel* text_;
    QHBoxLayout* buttons_;
};

}  // namespace stridescope
