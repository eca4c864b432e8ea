#pragma once

#include "widgets/bands/index_form.h"
#include "widgets/bands/price_form.h"
#include "widgets/common/notes.h"

namespace stridescope {

/// The Inspector of the Bands tab: the schedule or partition, the balance, a cell's indices and the prices.
class BandsInspector : public QWidget {
public:
    BandsInspector(Selection& selection, QWidget* parent);

    PriceForm& prices() const { return *prices_; }
    /// Null leaves only the prices. The `show` methods need a scene.
    void setScene(BandScenePtr scene);
    void showRun();
    void showStep() { indexForm_->followStep(); }
    void showFocus();

private:
    BandScenePtr scene_;
    Notes* runNotes_;
    Notes* indexNotes_;
    IndexForm* indexForm_ = new IndexForm;
    PriceForm* prices_ = new PriceForm;
};

}  // namespace stridescope
