#pragma once

#include <QAbstractItemView>
#include <QComboBox>
#include <QLabel>

#include "tests/desktop/window_driver.h"
#include "widgets/common/notes.h"
#include "widgets/values/tensor_canvas.h"

namespace stridescope::testing {

/// The window on its Compare tab.
class CompareDriver : public WindowDriver {
public:
    explicit CompareDriver(const QStringList& lines = {}) : WindowDriver(lines) { clickButton("Compare"); }

    QString label(const QString& name) { return find<QLabel>(name)->text(); }
    TensorCanvas& canvas(const QString& side) { return *find<TensorCanvas>("Cells of the " + side); }

    QString notes() {
        QString shown;
        for (const QWidget* part : tabs().current()->inspector()->findChildren<QWidget*>()) {
            if (const auto* found = dynamic_cast<const Notes*>(part)) shown += found->plainText();
        }
        return shown;
    }

    void chooseEntry(const QString& boxName, const QString& text) {
        auto* box = find<QComboBox>(boxName);
        QTest::mouseClick(box, Qt::LeftButton);
        box->view()->setCurrentIndex(box->model()->index(box->findText(text), 0));
        QTest::keyClick(box->view(), Qt::Key_Return);
        settle();
    }

    void enter(const QString& field, const QString& text) {
        QTest::mouseClick(find(field), Qt::LeftButton);
        press("Ctrl+A");
        type(text);
        press("Return");
    }

    /// A reference of four layers, and a port with a transposed weight, a NaN and other names.
    void compareTwoFiles() {
        expectFileDialog(writeTensors("reference.npz", {"net_10 = randn(6, 6, seed=1)", "net_2 = randn(6, 6, seed=2)",
                                                        "net_1 = randn(6, 6, seed=3)", "head = ones(3)"}));
        expectFileDialog(writePort("randn(6, 6, seed=2).T"));
        clickButton("Compare two files");
    }

    QString writePort(const std::string& second) const {
        return writeTensors("port.safetensors",
                            {"net_1 = randn(6, 6, seed=3)", "net_2 = " + second, "tail = ones(3)",
                             "net_10 = where(arange(36).reshape(6, 6) == 8, nan, randn(6, 6, seed=1))"});
    }
};

}  // namespace stridescope::testing
