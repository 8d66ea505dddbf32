add_library(exact_lines STATIC exact_lines.cpp)
target_include_directories(exact_lines PUBLIC .)
target_link_libraries(exact_lines PUBLIC ohmlens::study)

add_executable(line_sweep line_sweep.cpp)
target_link_libraries(line_sweep PRIVATE exact_lines)
add_dependencies(line_sweep dealii_plug_in)
set_target_properties(line_sweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
