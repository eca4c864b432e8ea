#pragma once

#include <QApplication>
#include <QHBoxLayout>
#include <QTest>

#include "engine/worksheet/evaluator.h"
#include "widgets/common/notes.h"
#include "widgets/values/tensor_canvas.h"
#include "widgets/values/values_view.h"

namespace stridescope::testing {

/// The Values tab and its Inspector in a window, over a worksheet whose last line is chosen.
struct ValuesBench {
    Selection selection;
    Worksheet worksheet;
    Evaluator evaluator;
    QWidget window;
    ValuesView* view = new ValuesView(selection);
    TensorCanvas* canvas = view->findChild<TensorCanvas*>();

    ValuesBench(std::initializer_list<std::string> lines) {
        auto* row = new QHBoxLayout(&window);
        row->addWidget(view, 1);
        row->addWidget(view->inspector());
        view->inspector()->setFixedWidth(300);
        window.resize(1150, 800);
        window.show();
        QApplication::setActiveWindow(&window);
        QObject::connect(view, &View::lineRequested, [this](const QString& text) { add({text.toStdString()}); });
        add(lines);
    }

    void add(std::initializer_list<std::string> lines) {
        for (const std::string& text : lines) worksheet.lines.push_back({worksheet.lines.size() + 1, text});
        RunControl control;
        selection.setEvaluation(*evaluator.evaluate(worksheet, control));
        selection.choose(worksheet.lines.size());
        waitForJobs();
    }

    template <typename T = QWidget>
    T* part(const QString& name) const {
        for (QWidget* widget : window.findChildren<QWidget*>()) {
            if (widget->accessibleName() == name && dynamic_cast<T*>(widget)) return dynamic_cast<T*>(widget);
        }
        qFatal("No widget is called %s", qPrintable(name));
    }
    QString textOf(const QString& name) const { return part(name)->accessibleDescription(); }
    QPoint pointOf(const Coordinate& cell) const { return canvas->cellRect(cell).center().toPoint(); }
    QColor colourAt(const QPoint& point) const { return canvas->grab().toImage().pixelColor(point); }
    /// Clear of its number and its outline.
    QColor fillOf(const Coordinate& cell) const {
        return colourAt(canvas->cellRect(cell).bottomLeft().toPoint() + QPoint(6, -6));
    }

    void click(const Coordinate& cell, Qt::KeyboardModifiers modifiers = {}) const {
        QTest::mouseClick(canvas, Qt::LeftButton, modifiers, pointOf(cell));
        waitForJobs();
    }
    void clickRow(const QString& notes, const QString& text) const {
        QTest::mouseClick(part(notes), Qt::LeftButton, {}, part<Notes>(notes)->rowRect(text).center());
        waitForJobs();
    }
    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        canvas->setFocus();
        QTest::keyClick(canvas, key, modifiers);
        waitForJobs();
    }
    static void moveMouse(QWidget* widget, const QPoint& to, Qt::MouseButtons buttons = {}) {
        QMouseEvent event(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, buttons, {});
        QApplication::sendEvent(widget, &event);
    }
    static void drag(QWidget* widget, const QPoint& from, const QPoint& to) {
        QTest::mousePress(widget, Qt::LeftButton, {}, from);
        moveMouse(widget, to, Qt::LeftButton);
        QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
        waitForJobs();
    }
    static void type(QWidget* field, const QString& text) {
        QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
        QTest::keyClicks(field, text);
        QTest::keyClick(field, Qt::Key_Return);
        waitForJobs();
    }
};

}  // namespace stridescope::testing
