# find_package(ohmlens) gives ohmlens::solver and ohmlens::learning. With COMPONENTS inverse it also
# gives ohmlens::survey, meshes, forward and inverse, which need deal.II and PETSc.
if(NOT TARGET ohmlens::solver)
  include(${CMAKE_CURRENT_LIST_DIR}/OptimizerDependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/OptimizerTargets.cmake)
endif()
if("inverse" IN_LIST ohmlens_FIND_COMPONENTS AND NOT TARGET ohmlens::inverse)
  include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/InverseTargets.cmake)
endif()
