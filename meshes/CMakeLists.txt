ohmlens_layer(meshes
  SOURCES box_domain.cpp closed_cells.cpp contacts.cpp delaunay.cpp electrode_cloud.cpp gmsh.cpp
          ground.cpp locate.cpp mesh.cpp profile_cells.cpp raster.cpp refinement.cpp simplices.cpp
          site_domain.cpp tank_domain.cpp volume_cells.cpp
  PUBLIC ohmlens::survey
  PRIVATE Boost::headers CGAL::CGAL ${GMSH_LIBRARY})
target_compile_definitions(ohmlens_meshes PRIVATE BOOST_ALLOW_DEPRECATED_HEADERS)
set(own_eigen "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/cmake/ohmlens>")
target_link_options(ohmlens_meshes INTERFACE "LINKER:--version-script=${own_eigen}/own_eigen.map")
