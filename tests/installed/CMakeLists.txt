# A user's project, which the test Installed.* builds against the installed package.
cmake_minimum_required(VERSION 3.25)
project(user C CXX)
find_package(ohmlens 0.1 REQUIRED COMPONENTS inverse)
add_executable(own_objective ${example})
target_link_libraries(own_objective PRIVATE ohmlens::inverse)
# So that the libraries of the forward model must be found too.
target_link_options(own_objective PRIVATE
  "SHELL:-Wl,--whole-archive $<TARGET_FILE:ohmlens::forward> $<TARGET_FILE:ohmlens::meshes> -Wl,--no-whole-archive")
