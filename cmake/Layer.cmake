# Makes the current folder the library ohmlens::NAME. Its headers are reachable, as
# "ohmlens/NAME/...", only by targets that link it, so a wrong-way include fails to build.
# Every .cpp below the folder is part of it, but for the plug-ins.
function(ohmlens_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;PUBLIC;PRIVATE")
  if(NOT layer_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS *.cpp)
    list(FILTER layer_SOURCES EXCLUDE REGEX "(_plug_in|/main)\\.cpp$")
  endif()
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/ohmlens)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/ohmlens/${name} SYMBOLIC)
  add_library(ohmlens_${name} STATIC ${layer_SOURCES})
  add_library(ohmlens::${name} ALIAS ohmlens_${name})
  target_include_directories(ohmlens_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  set_target_properties(ohmlens_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(ohmlens_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
  target_precompile_headers(ohmlens_${name} PRIVATE ${common_headers})
  ohmlens_compile_in_batches(ohmlens_${name})
  # In a batch, a kernel's inlining could change. The lint's single unit runs nothing.
  foreach(source ${layer_SOURCES})
    file(STRINGS ${source} kernels REGEX OHMLENS_SIMD_KERNEL)
    if(kernels AND NOT CMAKE_UNITY_BUILD)
      set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
endfunction()

# Compiles several files at a time, which share their templates' instances.
function(ohmlens_compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-shadow -Wshadow=local -Wno-subobject-linkage>)
endfunction()

# Parsing these takes most of a small file's time.
set(common_headers <Eigen/Core> <Eigen/SparseCore> <filesystem> <format> <functional> <ranges>)

# Makes FOLDER/NAME_plug_in.cpp a module, which base/plug_in.h loads at its first use.
function(ohmlens_plug_in source)
  cmake_path(GET source STEM name)
  string(REPLACE _plug_in "" name ${name})
  add_library(${name}_plug_in MODULE ${source})
  target_link_libraries(${name}_plug_in PRIVATE ${ARGN})
  target_link_options(${name}_plug_in PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/plug_in.map)
  set_target_properties(${name}_plug_in PROPERTIES OUTPUT_NAME ohmlens_${name}
                        LIBRARY_OUTPUT_DIRECTORY ${plug_in_folder})
  add_dependencies(plug_ins ${name}_plug_in)
  install(TARGETS ${name}_plug_in DESTINATION ${installed_plug_in_folder}
          COMPONENT ${plug_in_component})
endfunction()

add_custom_target(plug_ins)
set(plug_in_component program)
set(plug_in_folder ${PROJECT_BINARY_DIR}/plug-ins)
set(installed_plug_in_folder ${CMAKE_INSTALL_LIBDIR}/ohmlens)
