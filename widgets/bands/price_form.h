#pragma once

#include <QPushButton>
#include <QWidget>
#include <array>

#include "engine/bands/schedule.h"
#include "widgets/common/job.h"
#include "widgets/common/problem_label.h"

class QLineEdit;

namespace stridescope {

/// A form for the schedule's four prices, which can be typed, measured on this machine or reset.
class PriceForm : public QWidget {
    Q_OBJECT

public:
    explicit PriceForm(QWidget* parent = nullptr);

    void setPrices(const Prices& prices);

Q_SIGNALS:
    void edited(const stridescope::Prices& prices);

private:
    struct Field {
        QLineEdit* edit = nullptr;
        QLabel* problem = nullptr;
    };

    void display();
    void commit(std::size_t field);
    void measure();

    Prices prices_;
    std::array<Field, 4> fields_;
    QPushButton* measure_ = new QPushButton(tr("Measure"));
    QLabel* problem_ = makeProblemLabel();
    Job job_{Job::Priority::Background};
};

}  // namespace stridescope
