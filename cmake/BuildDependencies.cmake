# Libraries of headers, and those behind plug-ins. A program that links ohmlens needs none of them.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(drawing REQUIRED IMPORTED_TARGET GLOBAL cairo-ft freetype2 libpng)
find_file(OHMLENS_FONT DejaVuSans.ttf PATHS /usr/share/fonts/truetype/dejavu REQUIRED)
pkg_check_modules(matio REQUIRED IMPORTED_TARGET GLOBAL matio)
pkg_check_modules(workbooks REQUIRED IMPORTED_TARGET GLOBAL freexl libzip pugixml)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET GLOBAL proj)
pkg_check_modules(gdal REQUIRED IMPORTED_TARGET GLOBAL gdal)
find_package(GIF REQUIRED)
pkg_check_modules(nettle REQUIRED IMPORTED_TARGET GLOBAL nettle)
find_library(GMSH_LIBRARY gmsh REQUIRED)
pkg_check_modules(mpi REQUIRED IMPORTED_TARGET GLOBAL mpi-c)
target_compile_definitions(PkgConfig::mpi INTERFACE OMPI_SKIP_MPICXX)
pkg_check_modules(petsc REQUIRED IMPORTED_TARGET GLOBAL petsc)
target_link_libraries(PkgConfig::petsc INTERFACE PkgConfig::mpi)

# CGAL 5.5's own package file calls the FindBoost module that CMake has dropped.
find_path(CGAL_INCLUDE_DIR CGAL/version.h REQUIRED)
add_library(cgal INTERFACE IMPORTED)
target_include_directories(cgal INTERFACE ${CGAL_INCLUDE_DIR})
target_compile_definitions(cgal INTERFACE BOOST_ALLOW_DEPRECATED_HEADERS)
target_compile_options(cgal INTERFACE -frounding-math)

# deal_ii_setup_target would override the optimization level and link GSL's slow CBLAS.
find_package(deal.II 9.4 REQUIRED)
find_library(DEAL_II_LIBRARY deal.ii REQUIRED)
add_library(dealii INTERFACE IMPORTED)
target_include_directories(dealii INTERFACE ${DEAL_II_INCLUDE_DIRS})
target_compile_definitions(dealii INTERFACE ${DEAL_II_USER_DEFINITIONS})
set(dealii_dependencies ${DEAL_II_LIBRARIES_RELEASE})
list(FILTER dealii_dependencies INCLUDE REGEX "teuchos|libmpi")
# The loader seeks each symbol in the libraries in their order, so those that define most go first,
# although only deal.II calls them.
set(largest_dependencies ${DEAL_II_LIBRARIES_RELEASE})
list(FILTER largest_dependencies INCLUDE REGEX "libgmsh|teuchosparameterlist|libTK")
list(JOIN largest_dependencies , largest_dependencies)
target_link_options(dealii INTERFACE
  LINKER:--push-state,--no-as-needed,${DEAL_II_LIBRARY},${largest_dependencies},--pop-state)
target_link_libraries(dealii INTERFACE ${dealii_dependencies})

# Where ParaView's Python package rules out Debian's VTK, ParaView's own copy serves.
file(GLOB paraview_vtk /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/paraview-*/vtk)
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore IOXML
             PATHS ${paraview_vtk})

# The report carries plotly.js, which Debian has only in a release of 2021.
set(OHMLENS_PLOTLY "" CACHE FILEPATH "A copy of plotly.min.js, for a build without a network")
if(NOT OHMLENS_PLOTLY)
  include(FetchContent)
  FetchContent_Declare(plotly
    URL https://files.pythonhosted.org/packages/e1/b3/1bb7b65d04080486c19069a2011dbb0efac4e6e427bb3b8d3f26e2d36626/plotly-7.3.0-py3-none-any.whl
    URL_HASH SHA256=b8f1723ead232c788fd26f1d49d2635d99f0040fc3b4a2544c4d90c490af6e95
    DOWNLOAD_NAME plotly.zip)
  FetchContent_MakeAvailable(plotly)
  set(OHMLENS_PLOTLY ${plotly_SOURCE_DIR}/plotly/package_data/plotly.min.js)
endif()
