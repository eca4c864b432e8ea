#include "widgets/compare/source_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QToolButton>

#include "engine/io/file_formats.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {

SourceBar::SourceBar(QWidget* parent) : QWidget(parent) {
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    for (const int side : {0, 1}) {
        const QString title = side == 0 ? tr("Reference") : tr("Suspect");
        QComboBox* box = boxes_[side] = new QComboBox;
        box->setAccessibleName(title);
        box->setPlaceholderText(tr("Choose…"));
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumWidth(90);
        box->setMaxVisibleItems(24);
        connect(box, &QComboBox::activated, this, [this, side](int at) { activate(side, at); });
        row->addWidget(makeLabel(title, TextRole::Title));
        row->addWidget(box, 1);
    }
    QAction* swap =
        addAction(tr("Swap the reference and the suspect"), this, [this] { Q_EMIT chosen({chosen_[1], chosen_[0]}); });
    swap->setIconText(tr("Swap"));
    row->addWidget(makeButton(swap));
    QAction* whole = addAction(tr("Compare all tensors of the two files that the worksheet loads from"), this,
                               [this] { Q_EMIT chosen(CompareSources(*dumps_)); });
    whole->setIconText(tr("Whole files"));
    row->addWidget(wholeFiles_ = makeButton(whole));
}

void SourceBar::display(const CompareSources& chosen, const Evaluation& evaluation) {
    dumps_ = twoDumpsIn(evaluation);
    wholeFiles_->setVisible(dumps_ && std::ranges::count(chosen, CompareSource::Kind::File, &CompareSource::kind) == 0);
    std::vector<CompareSource> offered = sourcesIn(evaluation);
    for (const CompareSource& source : chosen) {
        if (source.kind != CompareSource::Kind::None && std::ranges::count(offered, source) == 0)
            offered.insert(offered.begin(), source);
    }
    if (chosen == chosen_ && offered == offered_ && boxes_[0]->count() > 0) return;
    chosen_ = chosen;
    offered_ = std::move(offered);
    for (const int side : {0, 1}) fill(side);
}

void SourceBar::fill(int side) {
    QComboBox& box = *boxes_[side];
    box.clear();
    const bool areNamesakes = chosen_[0].title() == chosen_[1].title();
    for (const CompareSource& source : offered_) {
        const bool isFile = source.kind == CompareSource::Kind::File;
        box.addItem(isFile && areNamesakes ? source.text.section(u'/', -2) : source.title());
        if (isFile) box.setItemData(box.count() - 1, plainToolTip(source.text), Qt::ToolTipRole);
    }
    box.addItems({tr("A file…"), tr("A folder of .npy files…")});
    constexpr qsizetype kFewestLetters = 8;
    constexpr qsizetype kMaxLetters = 20;
    box.setMinimumContentsLength(
        static_cast<int>(std::clamp(chosen_[side].title().size(), kFewestLetters, kMaxLetters)));
    const auto at = std::ranges::find(offered_, chosen_[side]);
    box.setCurrentIndex(at == offered_.end() ? -1 : static_cast<int>(at - offered_.begin()));
    box.setToolTip(plainToolTip(chosen_[side].text));
}

void SourceBar::activate(int side, int row) {
    CompareSources next = chosen_;
    next[side] = row < std::ssize(offered_) ? offered_[row] : askFor(side, row > std::ssize(offered_), next[1 - side]);
    if (next[side].kind == CompareSource::Kind::None) return fill(side);
    Q_EMIT chosen(next);
    fill(side);
}

void SourceBar::askForTwoFiles() {
    const CompareSource reference = askFor(0, false, chosen_[0]);
    if (reference.kind == CompareSource::Kind::None) return;
    const CompareSource suspect = askFor(1, false, reference);
    if (suspect.kind != CompareSource::Kind::None) Q_EMIT chosen({reference, suspect});
}

CompareSource SourceBar::askFor(int side, bool isFolder, const CompareSource& near) {
    const QString title = side == 0 ? tr("Choose the reference") : tr("Choose the suspect");
    const QString folder = near.kind == CompareSource::Kind::File ? QFileInfo(near.text).path() : QString();
    const QString path =
        isFolder ? QFileDialog::getExistingDirectory(this, title, folder)
                 : QFileDialog::getOpenFileName(this, title, folder,
                                                tr("Tensors (%1);;All files (*)").arg(qText(io::openPatterns())));
    return path.isEmpty() ? CompareSource() : CompareSource::file(path);
}

}  // namespace stridescope
