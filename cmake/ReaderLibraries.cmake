# Defines PkgConfig::stridescope_NAME for each reader whose library is there. The argument may be REQUIRED.
# The installed package uses this file too.
macro(stridescope_find_reader_libraries)
    pkg_search_module(stridescope_hdf5 ${ARGN} QUIET IMPORTED_TARGET hdf5-serial>=1.10 hdf5>=1.10)
    pkg_search_module(stridescope_jpeg ${ARGN} QUIET IMPORTED_TARGET libjpeg)
    pkg_search_module(stridescope_png ${ARGN} QUIET IMPORTED_TARGET libpng>=1.6)
endmacro()
