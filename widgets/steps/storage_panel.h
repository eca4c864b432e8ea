#pragma once

#include "widgets/common/span_line.h"
#include "widgets/common/storage_strip.h"
#include "widgets/steps/moment.h"

namespace stridescope {

/// One participant's storage under its address formula, with the cursor's last and next jump. Of a banded one it
/// shows the buffer of the band that the step is in.
class StoragePanel : public QWidget {
public:
    explicit StoragePanel(Selection& selection, QWidget* parent = nullptr);

    void display(const Moment& moment, int participant);
    /// Puts the formula below the strip, in large type.
    void setPlain(bool isPlain);

    StorageStrip& strip() const { return *strip_; }
    QString title() const { return title_->text(); }
    QString formula() const { return formula_->text(); }

private:
    /// Whether the flat indices of the participant's bands are addresses of its storage, and not cells of its layout.
    bool isInPlace() const;
    /// From an address of the strip to one of the participant's storage.
    Index storageAddressOf(Index address) const;
    std::optional<Index> stripAddressOf(Index storageAddress) const;
    Cell cellAt(Index address) const;
    CellStyle styleAt(Index address) const;
    std::vector<StorageStrip::Arc> arcs() const;
    std::vector<Spans> titles() const;

    Selection& selection_;
    SpanLine* title_ = new SpanLine(&Theme::title, Qt::AlignLeft);
    SpanLine* formula_ = new SpanLine(&Theme::mono, Qt::AlignRight);
    SpanLine* largeFormula_ = new SpanLine(&Theme::monoLarge, Qt::AlignHCenter);
    StorageStrip* strip_ = new StorageStrip(selection_);
    Moment moment_;
    int participant_ = 0;
    Access place_;
};

}  // namespace stridescope
