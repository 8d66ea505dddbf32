ohmlens_layer(meshes
  PUBLIC ohmlens::survey
  PRIVATE $<BUILD_INTERFACE:cgal> PkgConfig::muparser)
# CGAL writes a face's time stamp before it constructs the face, and reads it afterwards.
target_compile_options(ohmlens_meshes PRIVATE $<$<CXX_COMPILER_ID:GNU>:-flifetime-dse=1>)
# Or Boost 1.74's hash derives from the deprecated std::unary_function.
target_compile_definitions(ohmlens_meshes PRIVATE BOOST_NO_CXX98_FUNCTION_BASE)
ohmlens_plug_in(gmsh_plug_in.cpp ohmlens::meshes ${GMSH_LIBRARY} gomp)
