ohmlens_layer(meshes
  SOURCES box_domain.cpp delaunay.cpp electrode_line.cpp ground.cpp mesh.cpp profile_domain.cpp
          refinement.cpp
  PUBLIC ohmlens::survey
  PRIVATE Boost::headers CGAL::CGAL)
