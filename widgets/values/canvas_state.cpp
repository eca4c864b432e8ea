#include "widgets/values/canvas_state.h"

#include <QJsonArray>

namespace stridescope {
namespace {

/// In the order of their enumerations.
const QStringList kAxisRoleKeys{"rows", "columns", "facets", "slider", "colour"};
const QStringList kColourMapKeys{"automatic", "sequential", "diverging", "grey"};

Index positionIn(const QJsonValue& json) {
    return std::max<Index>(json.isString() ? json.toString().toLongLong() : json.toInteger(), 0);
}

QJsonArray axisPointJson(const AxisPoint& point) {
    return {QString::number(point.cell), point.fraction};
}

AxisPoint axisPointIn(const QJsonValue& json) {
    return {positionIn(json[0]), std::clamp(json[1].toDouble(), 0.0, 1 - 1e-9)};
}

}  // namespace

QJsonObject CanvasState::toJson() const {
    QJsonArray axes;
    for (std::size_t axis = 0; axis < slicing.roles.size(); ++axis) {
        axes.append(QJsonObject{{"as", kAxisRoleKeys[static_cast<int>(slicing.roles[axis])]},
                                {"at", QString::number(slicing.at[axis])}});
    }
    QJsonObject json{{"axes", axes}, {"colours", kColourMapKeys[static_cast<int>(colours.map)]}};
    if (viewport.zoom) {
        json["zoom"] = *viewport.zoom;
        json["top"] = axisPointJson(viewport.top);
        json["left"] = axisPointJson(viewport.left);
    }
    if (colours.range) json["range"] = QJsonArray{colours.range->lowest, colours.range->highest};
    for (const ColourSwitch& option : kColourSwitches) {
        if (colours.*option.isOn) json[option.key] = true;
    }
    if (!shown.isEmpty()) json["shown"] = shown;
    return json;
}

CanvasState CanvasState::fromJson(const QJsonObject& json) {
    CanvasState state;
    for (const QJsonValue axis : json["axes"].toArray()) {
        const qsizetype role = kAxisRoleKeys.indexOf(axis["as"].toString());
        state.slicing.roles.push_back(role < 0 ? AxisRole::Slider : static_cast<AxisRole>(role));
        state.slicing.at.push_back(positionIn(axis["at"]));
    }
    if (json["zoom"].toDouble() > 0)
        state.viewport = {json["zoom"].toDouble(), axisPointIn(json["top"]), axisPointIn(json["left"])};
    const QJsonValue range = json["range"];
    if (range[0].isDouble() && range[1].isDouble() && range[0].toDouble() <= range[1].toDouble())
        state.colours.range = {range[0].toDouble(), range[1].toDouble()};
    state.colours.map =
        static_cast<ColourMap>(std::max<qsizetype>(kColourMapKeys.indexOf(json["colours"].toString()), 0));
    for (const ColourSwitch& option : kColourSwitches) state.colours.*option.isOn = json[option.key].toBool();
    state.shown = json["shown"].toString();
    return state;
}

}  // namespace stridescope
