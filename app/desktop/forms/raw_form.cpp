#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>

#include "app/desktop/forms/forms.h"
#include "engine/io/raw_file.h"
#include "engine/platform/file_stamp.h"
#include "widgets/common/controls.h"
#include "widgets/common/qt_text.h"

namespace stridescope {
namespace {

/// From a name such as "q_bf16.bin" or "image.uint8".
DType dtypeHintedBy(const QString& fileName) {
    static const QRegularExpression kHint("(?<![a-z])(bf|f|u|i)(?:p|loat|int|nt)?(8|16|32|64)(?!\\d)");
    const QRegularExpressionMatch hint = kHint.match(fileName.toLower());
    const QMap<QString, QString> kinds{{"bf", "bfloat"}, {"f", "float"}, {"u", "uint"}, {"i", "int"}};
    return dtypeNamed((kinds[hint.captured(1)] + hint.captured(2)).toStdString()).value_or(DType::Float32);
}

class RawForm : public LineForm {
public:
    RawForm(FormContext context, const std::filesystem::path& path, std::string writtenPath)
        : LineForm(tr("Open raw bytes"), "raw", std::move(context)),
          fileName_(qPath(path.filename())),
          bytes_(platform::stampOf(path).bytes),
          writtenPath_(std::move(writtenPath)) {
        addField(tr("File"), makeLabel(tr("%1, %2").arg(fileName_, qCount(bytes_, "byte"))))->setWordWrap(true);
        dtype_ = addField(tr("Dtype"), new QComboBox);
        for (const DTypeTraits& dtype : kDTypes) dtype_->addItem(qText(dtype.name));
        const DType hinted = dtypeHintedBy(fileName_);
        dtype_->setCurrentIndex(static_cast<int>(bytes_ % sizeOf(hinted) == 0 ? hinted : DType::UInt8));
        shape_ = addShapeField(tr("Shape"));
        offset_ = addField(tr("Offset in bytes"), new QLineEdit("0"));
        order_ = addField(tr("Byte order"), new QComboBox);
        order_->addItems({tr("Little-endian, as on x86 and Arm"), tr("Big-endian")});

        connect(dtype_, &QComboBox::currentIndexChanged, this, &RawForm::suggestShapes);
        connect(offset_, &QLineEdit::textChanged, this, &RawForm::suggestShapes);
        suggestShapes();
        preview();
    }

protected:
    QString expression() const override {
        const QStringList extents = listedNumbers(shape_->currentText());
        QStringList arguments{qText(quotedText(writtenPath_)), dtype_->currentText(),
                              u'(' + extents.join(", ") + (extents.size() == 1 ? ",)" : ")")};
        if (const QString offset = offset_->text().trimmed(); !offset.isEmpty() && offset != "0")
            arguments << "offset=" + offset;
        if (order_->currentIndex() == 1) arguments << "byteorder=\"big\"";
        return "load_raw(" + arguments.join(", ") + u')';
    }

private:
    /// A shape that the user typed stays.
    void suggestShapes() {
        constexpr std::size_t kSuggestions = 12;
        const QString typed = shape_->findText(shape_->currentText()) < 0 ? shape_->currentText() : QString();
        const Index offset = std::clamp<Index>(offset_->text().toLongLong(nullptr, 0), 0, bytes_);
        const Index count = (bytes_ - offset) / kDTypes[dtype_->currentIndex()].size;
        shape_->clear();
        for (const Shape& shape : io::suggestedShapes(count, fileName_.toStdString(), kSuggestions)) {
            shape_->addItem(listedNumbers(qTuple(shape)).join(", "));
        }
        if (!typed.isEmpty()) shape_->setEditText(typed);
    }

    QString fileName_;
    Index bytes_;
    std::string writtenPath_;
    QComboBox* dtype_;
    QComboBox* shape_;
    QLineEdit* offset_;
    QComboBox* order_;
};

}  // namespace

LineForm* makeRawForm(FormContext context, const QString& path, std::string writtenPath) {
    return new RawForm(std::move(context), pathOf(path), std::move(writtenPath));
}

}  // namespace stridescope
