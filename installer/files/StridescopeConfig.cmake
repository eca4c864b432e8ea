# Defines Stridescope::engine. It is a static library, so the program links what the engine does.
include(CMakeFindDependencyMacro)
find_dependency(fmt 9)
find_dependency(hwy 1.0.3)
find_dependency(TBB 2021.8)
find_dependency(PkgConfig)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

include(${CMAKE_CURRENT_LIST_DIR}/StridescopeTargets.cmake)

# A reader is linked if the engine was built with it, and if this system has its library. ONNX's is only headers.
include(${CMAKE_CURRENT_LIST_DIR}/ReaderLibraries.cmake)
stridescope_find_reader_libraries()
foreach(_reader IN ITEMS hdf5 jpeg onnx png)
    if(TARGET Stridescope::${_reader} AND (_reader MATCHES "^onnx$" OR TARGET PkgConfig::stridescope_${_reader}))
        set_property(TARGET Stridescope::internals APPEND PROPERTY INTERFACE_LINK_LIBRARIES Stridescope::${_reader})
    endif()
endforeach()
