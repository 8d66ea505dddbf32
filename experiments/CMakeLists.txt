add_subdirectory(gpu)
add_subdirectory(imaging)
add_subdirectory(peers)
add_subdirectory(sweep)

add_executable(kernel_rates kernel_rates.cpp)
target_link_libraries(kernel_rates PRIVATE ohmlens::inverse)
set_target_properties(kernel_rates PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
