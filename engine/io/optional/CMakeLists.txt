# The readers that need a library of their own. Each is a target of its own too, so that a project which lacks the
# library can leave it out, also of an engine that is already built. Our own programs require them all.
if(STRIDESCOPE_CLI OR STRIDESCOPE_DESKTOP)
    set(required REQUIRED)
else()
    set(required "")
endif()

include(${PROJECT_SOURCE_DIR}/cmake/ReaderLibraries.cmake)
stridescope_find_reader_libraries(${required})
find_path(STRIDESCOPE_PROTOZERO_FOLDER protozero/pbf_reader.hpp ${required})

# It comes after every reader on the linker's command line, and so stands in only for those that are not there.
add_library(stridescope_absent STATIC absent_readers.cpp)
target_include_directories(stridescope_absent PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stridescope_absent PRIVATE fmt::fmt $<BUILD_INTERFACE:tl::expected>)
set_target_properties(stridescope_absent PROPERTIES EXPORT_NAME absent)
target_link_libraries(stridescope_engine PRIVATE stridescope_absent)
set_property(GLOBAL PROPERTY STRIDESCOPE_READERS stridescope_absent)

# Builds the sources NAME_* into a reader. Further arguments are its libraries.
function(stridescope_add_reader name)
    file(GLOB sources CONFIGURE_DEPENDS ${name}_*.cpp ${name}_*.h)
    add_library(stridescope_${name} STATIC ${sources})
    set_target_properties(stridescope_${name} PROPERTIES EXPORT_NAME ${name})
    target_link_libraries(stridescope_${name} PRIVATE stridescope_engine ${ARGN})
    target_link_libraries(stridescope_engine PRIVATE $<BUILD_INTERFACE:stridescope_${name}>)
    set_property(GLOBAL APPEND PROPERTY STRIDESCOPE_READERS stridescope_${name})
endfunction()

if(STRIDESCOPE_PROTOZERO_FOLDER)
    stridescope_add_reader(onnx)
    target_include_directories(stridescope_onnx SYSTEM PRIVATE ${STRIDESCOPE_PROTOZERO_FOLDER})
endif()

foreach(name IN ITEMS png jpeg)
    if(TARGET PkgConfig::stridescope_${name})
        stridescope_add_reader(${name} PkgConfig::stridescope_${name})
    endif()
endforeach()

if(NOT TARGET PkgConfig::stridescope_hdf5)
    return()
endif()

# The shared libhdf5 loads libcurl and 30 more libraries at each start of a program, so ours take the static one.
find_library(STRIDESCOPE_HDF5_ARCHIVE libhdf5.a PATHS ${stridescope_hdf5_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(PROJECT_IS_TOP_LEVEL AND STRIDESCOPE_HDF5_ARCHIVE)
    set(needed "")
    foreach(name IN ITEMS sz z curl crypto)
        find_library(STRIDESCOPE_LIBRARY_${name} ${name})
        if(STRIDESCOPE_LIBRARY_${name})
            list(APPEND needed ${STRIDESCOPE_LIBRARY_${name}})
        endif()
    endforeach()
    list(JOIN needed , needed)
    stridescope_add_reader(hdf5
        $<BUILD_INTERFACE:${STRIDESCOPE_HDF5_ARCHIVE}>
        $<BUILD_INTERFACE:-Wl,--push-state,--as-needed,${needed},--pop-state>
        $<INSTALL_INTERFACE:PkgConfig::stridescope_hdf5>)
    target_include_directories(stridescope_hdf5 SYSTEM PRIVATE ${stridescope_hdf5_INCLUDE_DIRS})
else()
    stridescope_add_reader(hdf5 PkgConfig::stridescope_hdf5)
endif()
