find_package(GTest REQUIRED)
include(GoogleTest)

add_library(test_support STATIC support.cpp)
target_link_libraries(test_support PUBLIC ohmlens::survey GTest::gmock_main)
target_compile_definitions(test_support PRIVATE OHMLENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program for each layer, linked to that layer alone.
function(ohmlens_test layer)
  add_executable(${layer}_test ${ARGN})
  target_link_libraries(${layer}_test PRIVATE ohmlens::${layer} test_support)
  gtest_discover_tests(${layer}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

ohmlens_test(solver solver_test.cpp)
ohmlens_test(survey observations_test.cpp profile_test.cpp unified_test.cpp)
ohmlens_test(meshes meshes_test.cpp)
ohmlens_test(forward accuracy_test.cpp sensitivity_test.cpp)
ohmlens_test(inverse inversion_test.cpp misfit_test.cpp)
ohmlens_test(app command_test.cpp field_data_test.cpp program.cpp)
target_link_libraries(app_test PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
target_compile_definitions(app_test PRIVATE OHMLENS_PROGRAM="$<TARGET_FILE:ohmlens>")
add_dependencies(app_test ohmlens)
