ohmlens_layer(meshes
  SOURCES box_domain.cpp closed_cells.cpp contacts.cpp delaunay.cpp electrode_cloud.cpp gmsh.cpp
          ground.cpp locate.cpp mesh.cpp profile_cells.cpp raster.cpp refinement.cpp simplices.cpp
          site_domain.cpp tank_domain.cpp volume_cells.cpp
  PUBLIC ohmlens::survey
  PRIVATE Boost::headers CGAL::CGAL ${GMSH_LIBRARY})
target_compile_definitions(ohmlens_meshes PRIVATE BOOST_ALLOW_DEPRECATED_HEADERS)
