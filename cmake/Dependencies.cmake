# What a program needs to link the layers from survey to output. The installed package reads this
# file too.
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET GLOBAL muparser)
pkg_check_modules(exact_numbers REQUIRED IMPORTED_TARGET GLOBAL gmp mpfr)

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
add_library(cholmod INTERFACE IMPORTED)
target_include_directories(cholmod INTERFACE ${CHOLMOD_INCLUDE_DIR})
target_link_libraries(cholmod INTERFACE ${CHOLMOD_LIBRARY})

find_library(METIS_LIBRARY metis REQUIRED)
add_library(metis INTERFACE IMPORTED)
target_link_libraries(metis INTERFACE ${METIS_LIBRARY})
