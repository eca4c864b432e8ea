stridescope_sources(sources)
add_library(stridescope_widgets STATIC ${sources})
# Without the dependency, moc overlooks a header that is new since it last ran.
set_target_properties(stridescope_widgets PROPERTIES AUTOMOC ON AUTOGEN_TARGET_DEPENDS "${sources}")
set_target_properties(stridescope_widgets PROPERTIES UNITY_BUILD_MODE GROUP)
target_link_libraries(stridescope_widgets PUBLIC
    stridescope_engine Qt6::Widgets Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
target_link_libraries(stridescope_widgets PRIVATE PkgConfig::cgif)
stridescope_precompile(stridescope_widgets
    <QtWidgets> <qcustomplot.h> <filesystem> <span> <fmt/format.h> <tl/expected.hpp>)

# resources/a/b is ":/a/b" in every program that links the widgets.
file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*)
qt_add_resources(stridescope_widgets resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})
