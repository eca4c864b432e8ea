#pragma once

#include <QTextLayout>
#include <unordered_map>

#include "widgets/common/selection.h"
#include "widgets/worksheet/line_summary.h"

namespace stridescope {

enum class LineProgress { Done, Computing, Waiting };

/// A warning about a line that its result does not hold.
struct LineMark {
    /// Replaces the line's own badge.
    QString badge;
    /// Stands below what the card says, unless it is empty.
    QString remark;

    bool operator==(const LineMark&) const = default;
};
using LineMarks = std::unordered_map<LineId, LineMark>;

/// One line of the worksheet, laid out for a width. Its coordinates start at its own top left corner.
class Card {
public:
    /// An operation of the chosen line, which a click chooses.
    struct Chip {
        int operation = 0;
        QString text;
        QRectF area;
        bool hasFailed = false;
    };

    Card(const Line& line, std::size_t position, LineProgress progress, const Selection& selection,
         const LineMarks& marks, int width);

    int height() const { return height_; }
    const LineSummary& summary() const { return summary_; }
    const std::vector<Chip>& chips() const { return chips_; }

    void paint(QPainter& painter, bool hasFocus) const;

    /// Returns the operation of the chip at this point.
    std::optional<int> operationAt(const QPointF& point) const;
    /// Whether the point is on the words that lead to the line where a carried failure began.
    bool isLinkAt(const QPointF& point) const;
    /// The position in the line's QString that is nearest to the point.
    int cursorAt(const QPointF& point) const;

private:
    /// The rows of chips that make up one function, such as softmax. Its name stands at their start.
    struct ChipGroup {
        QString name;
        QRectF area;
    };

    void layOutCode(const Line& line, const LineResult* result, const Operation* inner);
    double layOutChips(const LineResult& result, double top);
    double layOutDetail(double top);
    double layOutDifferences(double top);

    int width_;
    int height_ = 0;
    QString number_;
    bool isChosen_;
    int chosenOperation_;
    LineSummary summary_;
    QTextLayout code_;
    QPointF codeAt_;
    /// The position of the first character shown, in a line too long to show whole.
    int codeOffset_ = 0;
    std::vector<Chip> chips_;
    std::vector<ChipGroup> groups_;
    std::unique_ptr<QTextLayout> detail_;
    QPointF detailAt_;
    QRectF badge_;
    std::unique_ptr<QTextLayout> differences_;
    QPointF differencesAt_;
};

/// The font of worksheet lines, in cards and in the editor.
QFont lineFont();

}  // namespace stridescope
