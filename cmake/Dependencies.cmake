# What the layers from survey to inverse need. The installed package reads this file too.
pkg_check_modules(matio REQUIRED IMPORTED_TARGET GLOBAL matio)

set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
set(CGAL_DATA_DIR unused)
find_package(CGAL REQUIRED)

find_library(GMSH_LIBRARY gmsh REQUIRED)
pkg_check_modules(petsc REQUIRED IMPORTED_TARGET GLOBAL petsc mpi-c)
target_compile_definitions(PkgConfig::petsc INTERFACE OMPI_SKIP_MPICXX)

find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
add_library(cholmod INTERFACE IMPORTED)
target_include_directories(cholmod INTERFACE ${CHOLMOD_INCLUDE_DIR})
target_link_libraries(cholmod INTERFACE ${CHOLMOD_LIBRARY})

# deal_ii_setup_target would override the optimization level and link GSL's slow CBLAS.
find_package(deal.II 9.4 REQUIRED)
find_library(DEAL_II_LIBRARY deal.ii REQUIRED)
add_library(dealii INTERFACE IMPORTED)
target_include_directories(dealii INTERFACE ${DEAL_II_INCLUDE_DIRS})
target_compile_definitions(dealii INTERFACE ${DEAL_II_USER_DEFINITIONS})
set(dealii_dependencies ${DEAL_II_LIBRARIES_RELEASE})
list(FILTER dealii_dependencies INCLUDE REGEX "teuchos|libmpi")
target_link_libraries(dealii INTERFACE ${DEAL_II_LIBRARY} ${dealii_dependencies})
