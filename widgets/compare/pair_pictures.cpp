#include "widgets/compare/pair_pictures.h"

#include <QActionGroup>
#include <QToolButton>
#include <set>

#include "widgets/common/boxes.h"
#include "widgets/common/cell_painting.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/span_line.h"
#include "widgets/values/axis_bar.h"
#include "widgets/values/colour_legend.h"

namespace stridescope {
namespace {

/// The keys in a session, in the order of PairPictures::Shown.
const QStringList kShownKeys{"reference", "suspect", "error", "mismatches", "all"};

/// Shows marked positions as facets if those stay legible, and else moves their slider to the first.
Slicing slicingThatShows(const MarkedPositions& marked, Slicing slicing) {
    constexpr Index kMaxLegibleFacets = 64;
    if (marked.positions.empty() || marked.axis < 0 || marked.axis >= std::ssize(slicing.shape)) return slicing;
    if (slicing.roles[marked.axis] != AxisRole::Slider) return slicing;
    slicing.at[marked.axis] = marked.positions.front();
    const std::optional<Slicing> spread = slicing.with(marked.axis, AxisRole::Facets);
    return spread && spread->extentOf(AxisRole::Facets) <= kMaxLegibleFacets ? *spread : slicing;
}

QString mismatchNoteOf(const std::optional<PairReport>& report) {
    if (!report || !report->comparison) return {};
    return QObject::tr("%1 of %2 differ, with rtol %3 and atol %4")
        .arg(qGrouped(report->comparison->mismatches()), qCount(report->comparison->errors.cells, "cell"))
        .arg(report->tolerance.relative)
        .arg(report->tolerance.absolute);
}

}  // namespace

PairPictures::PairPictures(const QList<QAction*>& commands, QWidget* parent)
    : QWidget(parent),
      canvases_(new LinkedCanvases),
      heading_(new SpanLine(tr("Pair"), &Theme::text, Qt::AlignLeft)),
      readout_(new SpanLine(tr("Readout"), &Theme::monoCaption, Qt::AlignLeft)),
      axisBar_(new AxisBar(this)) {
    QLayout* footer = makeRow({{readout_, 1}});
    for (QAction* command : commands) footer->addWidget(makeButton(command));
    setLayout(withMargins(makeColumn({makeHeader(), {canvases_, 1}, makeLegends(), footer}), {}, 3));

    connect(axisBar_, &AxisBar::changed, this,
            [this](const Slicing& slicing) { canvases_->front().setSlicing(slicing); });
    connect(canvases_, &LinkedCanvases::slicingChanged, this, [this] {
        showAxes();
        showColours();
    });
    connect(canvases_, &LinkedCanvases::readoutChanged, this, &PairPictures::showReadout);
    connect(canvases_, &LinkedCanvases::picked, this, &PairPictures::picked);
    followTheme(this, [this] { showHeading(); });
}

QLayout* PairPictures::makeHeader() {
    QLayout* header = makeRow({{heading_, 1}});
    choices_ = new QActionGroup(this);
    for (const QString& name : {tr("Reference"), tr("Suspect"), tr("Error"), tr("Mismatches"), tr("All three")}) {
        QAction* choice = choices_->addAction(name);
        choice->setCheckable(true);
        choice->setToolTip(tr("Picture: %1").arg(name.toLower()));
        header->addWidget(makeButton(choice));
    }
    connect(choices_, &QActionGroup::triggered, this,
            [this](QAction* choice) { choose(static_cast<Shown>(choices_->actions().indexOf(choice))); });
    return header;
}

QLayout* PairPictures::makeLegends() {
    legendRow_ = makeRow({});
    for (int picture = 0; picture < PairStudy::kPictures; ++picture) {
        ColourLegend* legend = legends_[picture] = new ColourLegend;
        legend->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        legendRow_->addWidget(legend, 1);
        connect(legend, &ColourLegend::rangeChosen, this, [this, picture](const ValueRange& range) {
            chosenRanges_[picture] = range;
            showColours();
        });
    }
    return legendRow_;
}

void PairPictures::display(const PairStudy& study) {
    const PairStudy before = std::exchange(study_, study);
    canvases_->display(study_, before);
    if (!study.report) {
        chosenRanges_ = {};
        revealMarks();
        const bool hasFacets = leader().hasCells() && leader().slicing().extentOf(AxisRole::Facets) > 1;
        suggested_ = hasFacets ? Shown::Error : Shown::AllThree;
    }
    showPictures();
}

void PairPictures::setHeading(const QString& name, const QString& precisions) {
    name_ = name;
    precisions_ = precisions;
    showHeading();
}

void PairPictures::markPositions(int axis, std::vector<Index> positions) {
    MarkedPositions marked{axis, std::move(positions)};
    if (marked == marked_) return;
    marked_ = std::move(marked);
    revealMarks();
}

void PairPictures::revealMarks() {
    for (int picture = 0; picture < PairStudy::kPictures; ++picture) {
        TensorCanvas& canvas = (*canvases_)[picture];
        canvas.setMarkedPositions(canvas.slicing().shape == leader().slicing().shape ? marked_ : MarkedPositions());
    }
    if (leader().hasCells()) leader().setSlicing(slicingThatShows(marked_, leader().slicing()));
}

PairPictures::Shown PairPictures::shown() const {
    const Shown wanted = chosen_.value_or(suggested_);
    const bool needsError = wanted == Shown::Error || wanted == Shown::Mismatches;
    return needsError && !study_.hasError() ? Shown::AllThree : wanted;
}

void PairPictures::choose(Shown shown) {
    chosen_ = shown;
    showPictures();
}

QWidget* PairPictures::axisBar() const {
    return axisBar_;
}

void PairPictures::showPictures() {
    const QList<QAction*> choices = choices_->actions();
    for (const int picture : {PairStudy::Error, PairStudy::Mismatches}) choices[picture]->setEnabled(study_.hasError());
    choices[static_cast<int>(shown())]->setChecked(true);
    std::vector pictures{static_cast<int>(shown())};
    if (shown() == Shown::AllThree) {
        pictures = {PairStudy::Reference, PairStudy::Suspect};
        if (study_.tensors[PairStudy::Error]) pictures.push_back(PairStudy::Error);
    }
    // The legends lie in a row, where two for the sides could be mixed up.
    canvases_->setShown(std::move(pictures), study_.hasError() && study_.scales[0].range == study_.scales[1].range);
    showAxes();
    showColours();
    showHeading();
}

void PairPictures::showAxes() {
    const TensorCanvas& front = canvases_->front();
    axisBar_->setVisible(front.hasCells() && front.tensor()->rank() > (keepsAxisBar_ ? 0 : 2));
    if (front.tensor()) axisBar_->display(front.slicing(), front.tensor()->axes);
}

void PairPictures::showColours() {
    // Pictures that have the reference's range share its legend, and a range that is typed there.
    const auto legendOf = [this](int picture) {
        const bool isOfValues = picture == PairStudy::Suspect || (picture == PairStudy::Error && study_.showsFixed);
        return isOfValues && study_.scales[picture].range == study_.scales[0].range ? 0 : picture;
    };
    std::array<int, PairStudy::kPictures> users{};
    std::array<std::set<ValueMark>, PairStudy::kPictures> marks;
    for (const int picture : canvases_->shown()) {
        TensorCanvas& canvas = (*canvases_)[picture];
        if (!canvas.hasCells()) continue;
        const int legend = legendOf(picture);
        ColourScale scale = study_.scales[picture];
        marks[legend].insert(study_.marks[picture].begin(), study_.marks[picture].end());
        if (chosenRanges_[legend]) {
            scale.range = *chosenRanges_[legend];
            scale.marksClipped = true;
            marks[legend].insert({ValueMark::Below, ValueMark::Above});
        }
        canvas.setColourScale(scale);
        const bool isRgb = canvas.slicing().axisOf(AxisRole::Colour).has_value();
        if (users[legend]++ == 0) legends_[legend]->display(scale, isRgb);
        if (picture == PairStudy::Mismatches)
            legends_[legend]->nameEnds(isRgb ? QStringList() : QStringList{tr("agree"), tr("differ")});
    }
    legends_[PairStudy::Mismatches]->setNote(mismatchNoteOf(study_.report));
    legends_[PairStudy::Error]->setNote(shown() == Shown::Error ? tr("|reference − suspect|") : QString());
    for (int legend = 0; legend < PairStudy::kPictures; ++legend) {
        legends_[legend]->setMarks({marks[legend].begin(), marks[legend].end()});
        legends_[legend]->setVisible(users[legend] > 0);
        legendRow_->setStretch(legend, users[legend]);
    }
}

QString PairPictures::nameOfPicture(int picture) const {
    if (picture == PairStudy::Suspect && study_.isExplained) return tr("Suspect, explained");
    const bool isFixed = picture == PairStudy::Error && study_.showsFixed;
    return isFixed ? tr("Suspect, fixed") : choices_->actions()[picture]->text();
}

void PairPictures::showHeading() {
    const std::optional<Tensor>& a = study_.tensors[PairStudy::Reference];
    const std::optional<Tensor>& b = study_.tensors[PairStudy::Suspect];
    if (!a || !b) return heading_->setSpans({});
    const auto both = [](const QString& first, const QString& second) {
        return first == second ? first : tr("%1 against %2").arg(first, second);
    };
    const QString dtypes = precisions_.isEmpty() ? both(qText(nameOf(a->dtype)), qText(nameOf(b->dtype))) : precisions_;
    const QString shapes = both(qTuple(a->shape()), qTuple(b->shape()));
    const auto wording = [this](QStringList facts) {
        if (!name_.isEmpty()) facts.prepend({});
        return Spans{{name_, theme().muted, true}, {facts.join(QStringLiteral(" · ")), theme().muted}};
    };
    heading_->setWordings({wording({dtypes, shapes}), wording({shapes})});
    for (const int picture : canvases_->shown()) {
        const std::optional<Tensor>& tensor = study_.tensors[picture];
        const Spans name{{nameOfPicture(picture) + "  ", theme().muted, true}};
        canvases_->setTitle(picture, study_.hasError() ? name : name + tupleSpans(tensor->shape(), tensor->axes));
    }
    showReadout();
}

/// Gives the values of the hovered or else the picked cell, after what the pictures have to say of themselves.
void PairPictures::showReadout() {
    constexpr int kBriefCharacters = 7;
    const auto hasHovered = [this](int picture) { return (*canvases_)[picture].hovered().has_value(); };
    const bool isHovering = std::ranges::any_of(canvases_->shown(), hasHovered);
    Spans values;
    Spans brief;
    for (const int picture : {PairStudy::Reference, PairStudy::Suspect, PairStudy::Error}) {
        const TensorCanvas& canvas = (*canvases_)[picture];
        const std::optional<Coordinate> cell = isHovering ? canvas.hovered() : canvas.current();
        const std::optional<Scalar> value = cell ? valueAt(*canvas.tensor(), *cell).value : std::nullopt;
        if (!value) continue;
        if (values.empty()) brief = values = indexSpans({}, *cell, canvas.tensor()->axes);
        const bool isMasked = picture == PairStudy::Error && study_.hasError() && value->toDouble() < 0;
        values.push_back(
            {QStringLiteral("  %1 ").arg(isMasked ? tr("masked") : nameOfPicture(picture).toLower()), theme().muted});
        if (!isMasked) values.push_back({qText(value->text())});
        if (picture == PairStudy::Error) continue;
        brief.push_back({picture == PairStudy::Suspect ? tr(" against ") : QStringLiteral("  "), theme().muted});
        brief.push_back({fittedText(*value, kBriefCharacters)});
    }
    // The last picture is the one that may be only a sample.
    const TensorCanvas& speaker = inFocus().hasFocus() ? inFocus() : (*canvases_)[canvases_->shown().back()];
    const QString caption = speaker.caption();
    const Spans said{{caption.isEmpty() || values.empty() ? caption : caption + "  ", theme().muted}};
    const Spans needed = speaker.quality() == TileStore::Quality::Exact && !values.empty() ? Spans() : said;
    readout_->setWordings({said + values, needed + values, needed + brief});
}

CanvasState PairPictures::state() const {
    return {leader().slicing(),
            leader().viewport(),
            {.range = chosenRanges_[PairStudy::Reference]},
            chosen_ ? kShownKeys[static_cast<int>(*chosen_)] : QString()};
}

void PairPictures::restoreState(CanvasState state) {
    const qsizetype shown = kShownKeys.indexOf(state.shown);
    chosen_ = shown < 0 ? std::nullopt : std::optional(static_cast<Shown>(shown));
    chosenRanges_[PairStudy::Reference] = state.colours.range;
    showPictures();
    if (!leader().tensor()) return;
    state.slicing.shape = leader().tensor()->shape();
    state.viewport.digits = leader().viewport().digits;
    leader().setSlicing(state.slicing);
    leader().setViewport(state.viewport);
}

}  // namespace stridescope
