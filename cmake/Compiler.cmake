# What every target of the project is compiled with.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A fused multiply-add rounds once where the written order rounds twice.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual -Wno-missing-field-initializers)

# GCC 12 reports these inside std::variant, std::optional and std::string for correct code.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")

# GCC takes a source that a unity build includes for a header, and warns of its anonymous types.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# No path of the checkout goes into a program, so ccache serves every checkout.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Qt's `emit` macro breaks oneTBB's headers.
add_compile_definitions(QT_NO_EMIT)

# Lists every source and header below the calling folder. A unity build joins those of each subfolder.
function(stridescope_sources variable)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    foreach(source IN LISTS sources)
        cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
        cmake_path(GET relative PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER "in/${folder}" group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Precompiles the given headers for a target, unless it is compiled as one unit and would gain nothing.
function(stridescope_precompile target)
    get_target_property(mode ${target} UNITY_BUILD_MODE)
    if(CMAKE_UNITY_BUILD AND NOT mode STREQUAL GROUP)
        return()
    endif()

    target_precompile_headers(${target} PRIVATE ${ARGN})
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endfunction()

# moc needs no library to be built first, and the lint runs it without building any.
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
