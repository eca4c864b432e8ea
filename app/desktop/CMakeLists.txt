# All but main() is a library, so that the tests drive the real window.
stridescope_sources(sources)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(stridescope_desktop STATIC ${sources})
set_target_properties(stridescope_desktop PROPERTIES AUTOMOC ON AUTOGEN_TARGET_DEPENDS "${sources}")
target_link_libraries(stridescope_desktop PUBLIC stridescope_widgets Qt6::Network PRIVATE Qt6::DBus)
target_compile_definitions(stridescope_desktop PRIVATE STRIDESCOPE_VERSION="${PROJECT_VERSION}")
stridescope_precompile(stridescope_desktop <QtWidgets> <filesystem> <span> <fmt/format.h> <tl/expected.hpp>)

# docs/a is ":/docs/a", for Help.
set(docs ${PROJECT_SOURCE_DIR}/docs)
file(GLOB manual CONFIGURE_DEPENDS ${docs}/*.md ${docs}/example/* ${docs}/images/*.png ${docs}/images/*.gif)
qt_add_resources(stridescope_desktop manual PREFIX /docs BASE ${docs} FILES ${manual})

add_executable(stridescope main.cpp)
target_link_libraries(stridescope PRIVATE stridescope_desktop)
