# What only the program needs.
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(cairo REQUIRED IMPORTED_TARGET cairo)

# Where ParaView's Python package rules out Debian's VTK, ParaView's own copy serves.
file(GLOB paraview_vtk /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/paraview-*/vtk)
find_package(VTK 9 REQUIRED COMPONENTS CommonCore CommonDataModel IOXML PATHS ${paraview_vtk})
