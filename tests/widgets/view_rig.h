#pragma once

#include <QHBoxLayout>
#include <QScrollArea>
#include <QTest>
#include <QToolButton>

#include "tests/support/sheet.h"
#include "widgets/common/job.h"
#include "widgets/common/notes.h"
#include "widgets/common/view.h"

namespace stridescope::testing {

/// One view beside its inspector, in an active window, over a worksheet that takes its edits. The last line is chosen.
template <typename Shown>
class ViewRig {
public:
    ViewRig(std::initializer_list<std::string> lines) : sheet(lines), view(new Shown(selection)) {
        auto* side = new QScrollArea;
        side->setWidgetResizable(true);
        side->setFixedWidth(300);
        side->setWidget(view->inspector());
        auto* row = new QHBoxLayout(&window);
        row->setContentsMargins({});
        row->addWidget(view);
        row->addWidget(side);
        QObject::connect(view, &View::lineRequested, [this](const QString& text, LineId after) { add(text, after); });
        QObject::connect(view, &View::rewriteRequested, [this](LineId id, const QString& text) {
            std::ranges::find(sheet.worksheet().lines, id, &Line::id)->text = text.toStdString();
            publish();
        });
        publish();
        selection.choose(sheet.last().id);
        window.resize(1110, 780);
        window.show();
        window.activateWindow();
        if (!QTest::qWaitForWindowActive(&window)) qFatal("The window never became active");
        view->setFocus();
    }

    template <typename Widget>
    Widget& child(const QString& name = {}) const {
        return *view->template findChild<Widget*>(name);
    }
    Notes& notes() const { return *static_cast<Notes*>(view->inspector()); }
    QString lineText(int number) const { return QString::fromStdString(sheet.line(number).text); }

    /// Keys go to the widget that has the focus.
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
        QTest::keyClick(window.focusWidget(), key, modifiers);
        QCoreApplication::processEvents();
    }
    void type(const QString& text) {
        QTest::keyClicks(window.focusWidget(), text);
        press(Qt::Key_Return);
    }
    void click(QWidget& widget, const QPoint& point = {}) { QTest::mouseClick(&widget, Qt::LeftButton, {}, point); }
    void clickButton(const QString& text) {
        for (QAbstractButton* button : view->template findChildren<QAbstractButton*>()) {
            if (button->text() == text && button->isVisible()) return click(*button);
        }
        QFAIL(qPrintable("No button says " + text));
    }
    void hover(QWidget& widget, const QPoint& point) {
        QTest::mouseMove(window.windowHandle(), widget.mapTo(&window, point));
    }

    Sheet sheet;
    Selection selection;
    QWidget window;
    Shown* view;

private:
    void add(const QString& text, LineId after) {
        std::vector<Line>& lines = sheet.worksheet().lines;
        const LineId id = std::ranges::max(lines, {}, &Line::id).id + 1;
        lines.insert(after == 0 ? lines.end() : std::ranges::find(lines, after, &Line::id) + 1,
                     {id, text.toStdString()});
        publish();
        selection.choose(id);
    }

    void publish() {
        sheet.evaluate();
        selection.setEvaluation(std::make_shared<const Evaluation>(sheet.evaluation()));
    }
};

}  // namespace stridescope::testing
