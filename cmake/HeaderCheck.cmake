# Compiles each header by itself, unless the source file of the same name proves as much by including it first.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} app/*.h engine/*.h tests/*.h widgets/*.h)
add_library(header_check OBJECT)
find_package(Qt6 REQUIRED COMPONENTS Test)
target_link_libraries(header_check PRIVATE stridescope_api stridescope_desktop Qt6::Test)

foreach(header IN LISTS headers)
    cmake_path(REPLACE_EXTENSION header .cpp OUTPUT_VARIABLE source)
    set(first_include "")
    if(EXISTS ${PROJECT_SOURCE_DIR}/${source})
        file(STRINGS ${source} first_include REGEX "^#include" LIMIT_COUNT 1)
    endif()

    if(NOT first_include STREQUAL "#include \"${header}\"")
        set(unit ${PROJECT_BINARY_DIR}/headers/${header}.cpp)
        file(CONFIGURE OUTPUT ${unit} CONTENT "#include \"${header}\"\n")
        target_sources(header_check PRIVATE ${unit})
    endif()
endforeach()
