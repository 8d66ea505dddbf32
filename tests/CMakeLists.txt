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

ohmlens_test(solver large_matrix_test.cpp secant_test.cpp solver_test.cpp subproblem_test.cpp
             trace_test.cpp)
ohmlens_test(learning libsvm_test.cpp methods_test.cpp objectives_test.cpp
             stochastic_methods_test.cpp suite_test.cpp)
ohmlens_test(peers peers_test.cpp)
target_link_libraries(peers_test PRIVATE ohmlens::learning)
ohmlens_test(survey conversion_test.cpp formats_test.cpp observations_test.cpp profile_test.cpp
             quality_test.cpp side_tables_test.cpp site_test.cpp unified_test.cpp)
ohmlens_test(meshes meshes_test.cpp)
ohmlens_test(forward accuracy_test.cpp contacts_test.cpp sensitivity_test.cpp solvers_test.cpp
             volume_accuracy_test.cpp)
target_link_libraries(forward_test PRIVATE ${GMSH_LIBRARY})
ohmlens_test(inverse inversion_test.cpp misfit_test.cpp)
ohmlens_test(app command_test.cpp cookbook_test.cpp field_data_test.cpp files_test.cpp fit_test.cpp
             long_run_test.cpp machine_test.cpp manual_test.cpp program.cpp reference_test.cpp
             tank_test.cpp)
target_link_libraries(app_test PRIVATE PkgConfig::matio VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
target_compile_definitions(app_test PRIVATE OHMLENS_PROGRAM="$<TARGET_FILE:ohmlens>")
add_dependencies(app_test ohmlens)

if(CMAKE_CXX_FLAGS MATCHES "sanitize=.*address")
  foreach(program ohmlens forward_test peers_test)
    target_sources(${program} PRIVATE keep_plug_ins.cpp)
  endforeach()
endif()

# Without libFuzzer it is only compiled, so that it is linted and stays current.
add_library(fuzz_target OBJECT fuzz_readers.cpp)
target_link_libraries(fuzz_target PUBLIC ohmlens::survey)
if(OHMLENS_FUZZ)
  add_executable(fuzz_readers)
  target_link_libraries(fuzz_readers PRIVATE fuzz_target)
  target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
endif()

# The manual's example, as it is printed there.
set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```cpp\n([^`]*)```" text "${text}")
set(example "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT own_objective.cpp CONTENT "@example@" @ONLY)
add_executable(own_objective ${CMAKE_CURRENT_BINARY_DIR}/own_objective.cpp)
target_link_libraries(own_objective PRIVATE ohmlens::solver)
add_test(NAME Manual.OwnObjective COMMAND own_objective)
set_tests_properties(Manual.OwnObjective PROPERTIES PASS_REGULAR_EXPRESSION "was met: x = 1 1\n")

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME Installed.Files COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME Installed.ServesAnotherProject COMMAND ${CMAKE_CTEST_COMMAND}
  --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/installed ${CMAKE_CURRENT_BINARY_DIR}/installed
  --build-generator ${CMAKE_GENERATOR}
  --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
                  -Dexample=${CMAKE_CURRENT_BINARY_DIR}/own_objective.cpp
  --test-command own_objective)
set_tests_properties(Installed.Files PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(Installed.ServesAnotherProject PROPERTIES FIXTURES_REQUIRED installed
                     PASS_REGULAR_EXPRESSION "was met: x = 1 1\n")
