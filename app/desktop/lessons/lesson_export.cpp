#include "app/desktop/lessons/lesson_export.h"

#include <QScopeGuard>
#include <QStackedWidget>

#include "app/desktop/workspace/runner.h"
#include "app/desktop/workspace/view_tabs.h"
#include "engine/platform/replace_file.h"
#include "widgets/common/absence_page.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/transport_bar.h"
#include "widgets/export/animation.h"
#include "widgets/lessons/lesson_panel.h"
#include "widgets/lessons/web_page.h"

namespace stridescope {
namespace {

constexpr Index kMaxWebPages = 100;
/// A walk shows all its steps up to the first number, and else the second, evenly spaced.
constexpr Index kMaxWholeWalk = 128;
constexpr Index kSampledSteps = 64;
/// The sizes of a figure for a desktop and for a phone. A view that needs more room takes it.
constexpr QSize kWideFigure(800, 540);
constexpr QSize kNarrowFigure(420, 600);
/// That is too much for one that has only a grid and a storage.
constexpr int kSpareHeight = 120;
constexpr int kInspectorWidth = 310;

/// Returns the positions of the frames, in order. The page's own takes the place of the nearest.
std::vector<Index> framePositions(Index own, Index last) {
    const Index gaps = last < kMaxWholeWalk ? last : kSampledSteps - 1;
    std::vector<Index> positions{0};
    for (Index frame = 1; frame <= gaps; ++frame) positions.push_back(last / gaps * frame + last % gaps * frame / gaps);
    *std::ranges::min_element(positions, {}, [own](Index position) { return std::abs(position - own); }) = own;
    return positions;
}

/// Whether the figure only says why the view has nothing to draw.
bool isAbsence(const QWidget& figure) {
    return dynamic_cast<const AbsencePage*>(&figure) != nullptr;
}

/// A set of views that is never on screen, and draws one page after the other.
class Studio {
public:
    Studio(const Document& document, const EvaluationPtr& evaluation, std::function<bool()> keepsGoing)
        : runner_(document, selection_), keepsGoing_(std::move(keepsGoing)) {
        selection_.setEvaluation(evaluation);
        tabs_.resize(kWideFigure * 2);
        for (QWidget* window : std::initializer_list<QWidget*>{&tabs_, &inspectors_}) {
            window->setAttribute(Qt::WA_DontShowOnScreen);
            window->setAttribute(Qt::WA_QuitOnClose, false);
            window->show();
        }
    }

    Result<WebSection> draw(const Page& page, const QString& idPrefix) {
        const EvaluationPtr evaluation = selection_.evaluation();
        WebSection section{page, linesOf(page, *evaluation)};
        if (page.question) {
            posing_.start([page, evaluation](RunControl& control) { return page.pose(*evaluation, control); },
                          [this](Result<Question> question) { question_ = std::move(question); });
            TRY(settle(tabs_, keepsGoing_));
            section.question = question_;
        }
        const QJsonObject view = page.viewIn(*evaluation, page.question && question_ ? &*question_ : nullptr);
        tabs_.restoreState(view);
        TRY(settle(tabs_, keepsGoing_));
        const LineResultPtr line = selection_.line();
        const bool fails = line && line->failure;
        if (fails) section.failure = QObject::tr("The line fails. %1").arg(qText(line->failure->message));
        if (!tabs_.isCovered() && !(fails && isAbsence(*tabs_.current()->figure()))) {
            TRY(film("wide", kWideFigure, view, idPrefix, section));
            TRY(film("narrow", kNarrowFigure, view, idPrefix, section));
        }
        return section;
    }

private:
    /// Adds a picture to the section's figure, with a frame for each position of the walk. The Inspector is drawn along
    /// with the narrow one.
    Status film(const QString& kind, QSize size, const QJsonObject& view, const QString& idPrefix,
                WebSection& section) {
        View& shown = *tabs_.current();
        QWidget& drawing = *shown.figure();
        QWidget* inspector = size == kNarrowFigure && view["inspector"].toBool() ? shown.inspector() : nullptr;
        if (shown.key() == "values" || shown.state()["plain"].toBool()) size.rheight() -= kSpareHeight;
        if (isAbsence(drawing)) size.rheight() /= 3;
        const BareFigure bare(drawing);
        TRY(settle(drawing, keepsGoing_));
        drawing.setFixedSize(size.expandedTo(drawing.minimumSizeHint()));
        // At this size, the view scrolls to the page's cell anew.
        selection_.pick(std::nullopt);
        tabs_.restoreState(view);
        TRY(settle(drawing, keepsGoing_));

        const TransportBar* transport = transportOf(shown);
        const Index own = transport != nullptr ? transport->position() : 0;
        const Index last = transport != nullptr ? transport->scrubber().last() : 0;
        const std::vector<Index> positions = framePositions(own, last);
        const Index count = std::ssize(positions);
        WebFigure& figure = section.figure;
        figure.shown = std::ranges::find(positions, own) - positions.begin();
        figure.labels.resize(count);
        if (count <= last && shown.key() != "bands")
            figure.caption =
                QObject::tr("The slider shows %1 of the %2 steps.").arg(qGrouped(count), qGrouped(last + 1));

        std::vector<QString> frames(count);
        std::vector<QString> notes(count);
        // The page's own frame comes first: it may show a single access, which moving would end.
        for (Index k = 0; k < count; ++k) {
            const Index frame = (figure.shown + k) % count;
            if (k > 0) transport->scrubber().moveTo(positions[frame]);
            TRY(settle(drawing, keepsGoing_));
            if (transport != nullptr) figure.labels[frame] = transport->label();
            frames[frame] = svgElementOf(drawing, section.page.title, idPrefix + kind);
            if (inspector == nullptr) continue;
            inspector->setFixedSize(kInspectorWidth, std::max(inspector->heightForWidth(kInspectorWidth),
                                                              inspector->minimumSizeHint().height()));
            notes[frame] = svgElementOf(*inspector, QObject::tr("Inspector"), idPrefix + "inspector");
        }
        figure.pictures.push_back({kind, std::move(frames)});
        if (inspector != nullptr) figure.pictures.push_back({"inspector", std::move(notes)});
        return {};
    }

    Selection selection_;
    /// It stores the values of what is chosen.
    Runner runner_;
    QStackedWidget inspectors_;
    ViewTabs tabs_{selection_, inspectors_};
    std::function<bool()> keepsGoing_;
    Result<Question> question_;
    Job posing_;
};

}  // namespace

Result<QString> exportLesson(const Document& document, const EvaluationPtr& evaluation, const QString& path,
                             const ExportProgress& progress) {
    const Pages pages = pagesFromJson(document.pages());
    if (pages.empty()) {
        return fail(
            FailureKind::InvalidArgument,
            "A web page shows a lesson, and this session has no pages. Lessons → Add a page with this view makes one.");
    }
    if (std::ssize(pages) > kMaxWebPages)
        return fail(FailureKind::LimitExceeded, "The lesson has {} pages, and a web page takes {}.", pages.size(),
                    kMaxWebPages);

    const auto restoreTheme =
        qScopeGuard([isDark = theme().isDark, scale = theme().scale] { setTheme(isDark, scale); });
    setTheme(false);
    double done = 0;
    Studio studio(document, evaluation, [&] { return !progress || progress(done); });
    WebPage web(pages.front().title.isEmpty() ? QObject::tr("Lesson") : pages.front().title, std::ssize(pages));
    std::vector<Index> unasked;
    for (const Page& page : pages) {
        const WebSection section = TRY(studio.draw(page, web.idPrefix()));
        web.add(section);
        if (section.question && !*section.question) unasked.push_back(&page - pages.data() + 1);
        done += 1.0 / std::ssize(pages);
    }
    TRY(platform::replaceFileWith(pathOf(path), web.html().toStdString()));
    if (unasked.empty()) return QString();
    return QObject::tr("The question cannot be asked on %1 %2. The web page says why.")
        .arg(unasked.size() == 1 ? QObject::tr("page") : QObject::tr("pages"), qText(listText(unasked)));
}

}  // namespace stridescope
