# Makes the current folder the library ohmlens::NAME. Its headers are reachable, as
# "ohmlens/NAME/...", only by targets that link it, so a wrong-way include fails to build.
function(ohmlens_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;PUBLIC;PRIVATE")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root}/ohmlens)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/ohmlens/${name} SYMBOLIC)
  add_library(ohmlens_${name} STATIC ${layer_SOURCES})
  add_library(ohmlens::${name} ALIAS ohmlens_${name})
  target_include_directories(ohmlens_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  set_target_properties(ohmlens_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(ohmlens_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
