#include "engine/compare/pairing/likeness.h"

#include <algorithm>
#include <map>

#include "engine/compare/comparison.h"
#include "engine/compare/diagnosis/diagnosis.h"
#include "engine/compare/pairing/arrangements.h"

namespace stridescope::pairing {
namespace {

/// The samples of sparse or constant tensors fit many views. So many of one part take a pass each.
constexpr std::size_t kMaxViewsOfPart = 6;
/// Bounds the list where many tensors are the same, as fresh norms are.
constexpr std::size_t kMaxTargetsOfView = 32;

using ShapeGroups = std::map<Shape, Positions>;

ShapeGroups groupedByShape(const Members& members) {
    ShapeGroups groups;
    for (const std::size_t position : members.positions) {
        if (members.side.signatures[position]) groups[members.side.shapeOf(position)].push_back(position);
    }
    return groups;
}

/// A view to try on every tensor of one shape, and where its sample lies in them.
struct Trial {
    std::shared_ptr<const PairedView> view;
    SamplePositions sample{};
};

/// The views of one part, or of the whole, that have the shape of these targets.
struct Trials {
    const Positions* targets = nullptr;
    std::vector<Trial> views;
};

std::vector<Trials> trialsFor(const Shape& from, const ShapeGroups& targets, Viewing viewing) {
    std::vector<Shape> shapes;
    for (const auto& [shape, positions] : targets) shapes.push_back(shape);
    const auto viewsOnto = [&](const Shape& to) {
        if (viewing == Viewing::Parts) return partViewsOf(from, to, shapes);
        return viewing == Viewing::Wholes ? wholeViewsOf(from, to) : interleavedViewsOf(from, to);
    };
    std::vector<Trials> all;
    for (const auto& [to, positions] : targets) {
        for (PairedView& view : viewsOnto(to)) {
            if (all.empty() || all.back().targets != &positions || all.back().views.back().view->part != view.part)
                all.push_back({&positions});
            SamplePositions sample = samplePositionsOf(std::max<Index>(countOf(to), 1));
            traceToSource(view, from, sample);
            all.back().views.push_back({std::make_shared<const PairedView>(std::move(view)), sample});
        }
    }
    return all;
}

/// Holds the views of one tensor against the targets. It loads the tensor only if its signature is not enough.
class ViewSearch {
public:
    ViewSearch(const SignedSet& side, std::size_t position, const SignedSet& targets, RunControl& control)
        : side_(side), position_(position), targets_(targets), control_(control) {}

    Status addLikenesses(const Trials& trials, std::vector<Likeness>& found) {
        for (const Trial* trial : TRY(promisingOf(trials))) {
            const Signature signature = TRY(signatureUnder(*trial->view));
            std::vector<Likeness> near;
            for (const std::size_t target : *trials.targets) {
                const double distance = targets_.signatures[target]->distanceTo(signature);
                if (distance < kAlike) near.push_back({distance, position_, target, trial->view});
            }
            keepNearest(near);
            found.insert(found.end(), near.begin(), near.end());
        }
        return {};
    }

private:
    static bool keepsOrder(const PairedView& view) { return !view.part && !view.reorders(); }

    Result<const HeldTensor*> held() {
        if (!held_) held_ = TRY(side_.set->hold(position_, control_));
        return &*held_;
    }

    Result<Signature> signatureUnder(const PairedView& view) {
        if (keepsOrder(view)) return *side_.signatures[position_];
        return signatureOf(TRY(hold(TRY(view.of(TRY(held())->tensor)), control_)), control_);
    }

    /// Picks the views whose samples come about as near to a target as the best one's does.
    Result<std::vector<const Trial*>> promisingOf(const Trials& trials) {
        std::vector<const Trial*> promising;
        std::multimap<double, const Trial*> ranked;
        for (const Trial& trial : trials.views) {
            if (keepsOrder(*trial.view)) {
                promising.push_back(&trial);
                continue;
            }
            const Sample sample(*TRY(held()), trial.sample);
            double nearest = kAlike;
            for (const std::size_t target : *trials.targets)
                nearest = std::min(nearest, targets_.signatures[target]->sample.distanceTo(sample));
            if (nearest < kAlike) ranked.emplace(nearest, &trial);
        }
        for (const auto& [distance, trial] : ranked) {
            if (promising.size() < kMaxViewsOfPart && distance <= 2 * ranked.begin()->first + 0.01)
                promising.push_back(trial);
        }
        return promising;
    }

    /// Of equally near targets it keeps those that lie about as far into their file.
    void keepNearest(std::vector<Likeness>& near) const {
        if (near.size() <= kMaxTargetsOfView) return;
        const auto like = static_cast<Index>(position_ * targets_.signatures.size() / side_.signatures.size());
        std::ranges::partial_sort(near, near.begin() + kMaxTargetsOfView, {}, [&](const Likeness& likeness) {
            return std::pair(likeness.distance, std::abs(static_cast<Index>(likeness.target) - like));
        });
        near.resize(kMaxTargetsOfView);
    }

    const SignedSet& side_;
    std::size_t position_;
    const SignedSet& targets_;
    RunControl& control_;
    std::optional<HeldTensor> held_;
};

Result<bool> haveSameCells(const TensorSet& set, std::size_t first, std::size_t second, RunControl& control) {
    const HeldTensor one = TRY(set.hold(first, control));
    return TRY(compare(one, TRY(set.hold(second, control)), {}, control)).mismatches() == 0;
}

}  // namespace

Result<std::vector<Likeness>> likenessesOf(const Members& viewed, const Members& targets, Viewing viewing,
                                           RunControl& control, const std::function<void()>& onTensor) {
    const ShapeGroups targetGroups = groupedByShape(targets);
    std::vector<Likeness> found;
    for (const auto& [shape, positions] : groupedByShape(viewed)) {
        const std::vector<Trials> all = trialsFor(shape, targetGroups, viewing);
        for (const std::size_t position : positions) {
            ViewSearch search(viewed.side, position, targets.side, control);
            // A tensor that can no longer be read resembles nothing.
            for (const Trials& trials : all) {
                if (control.isCancelled() || !search.addLikenesses(trials, found)) break;
            }
            TRY(control.check());
            onTensor();
        }
    }
    return found;
}

Result<std::optional<Moves>> movesThatOrder(const HeldTensor& reference, const HeldTensor& suspect,
                                            const Signature& ofReference, RunControl& control) {
    const double deviation = ofReference.spread() / std::sqrt(static_cast<double>(ofReference.count));
    const Tolerance usual = ToleranceChoice().forDTypes(reference.tensor.dtype, suspect.tensor.dtype);
    for (const Tolerance& tolerance : {usual, Tolerance{0.016, deviation / 16}}) {
        for (const Fix& fix : TRY(diagnose(reference, suspect, tolerance, control)).fixes) {
            if (!fix.scaling) return fix.moves;
        }
    }
    return std::nullopt;
}

Result<Pairing::Groups> equalTensorsOf(const SignedSet& side, RunControl& control) {
    Pairing::Groups groups;
    std::map<std::tuple<Shape, double, double>, std::vector<std::size_t>> groupsWith;
    for (std::size_t position = 0; position < side.signatures.size(); ++position) {
        const std::optional<Signature>& signature = side.signatures[position];
        if (!signature || signature->count < 2) continue;
        std::vector<std::size_t>& alike = groupsWith[{side.shapeOf(position), signature->least, signature->largest}];
        const auto same = std::ranges::find_if(alike, [&](std::size_t group) {
            const std::size_t first = groups[group].front();
            // The sums of equal tensors differ by rounding if their strides do.
            return side.signatures[first]->distanceTo(*signature) < 1e-9 &&
                   haveSameCells(*side.set, first, position, control).value_or(false);
        });
        TRY(control.check());
        if (same != alike.end()) {
            groups[*same].push_back(position);
        } else {
            alike.push_back(groups.size());
            groups.push_back({position});
        }
    }
    std::erase_if(groups, [](const Positions& group) { return group.size() < 2; });
    return groups;
}

}  // namespace stridescope::pairing
