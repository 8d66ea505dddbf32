ohmlens_layer(app
  PUBLIC ohmlens::output
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::nettle)
target_compile_definitions(ohmlens_app PRIVATE OHMLENS_VERSION="${PROJECT_VERSION}")

# Two programs that differ in where they seek the plug-ins: one runs from the build folder, and the
# other is installed.
function(ohmlens_program name folder run_path)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE ohmlens::app)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ohmlens RUNTIME_OUTPUT_DIRECTORY ${folder}
                        INSTALL_RPATH "${run_path}")
endfunction()
file(RELATIVE_PATH to_plug_ins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/ohmlens)
# $ORIGIN needs /proc, which a chroot may lack, so the Debian package's folder follows.
ohmlens_program(installed_program ${CMAKE_CURRENT_BINARY_DIR}
                "$ORIGIN/${to_plug_ins};/usr/${installed_plug_in_folder}")
ohmlens_program(ohmlens ${PROJECT_BINARY_DIR} $ORIGIN/plug-ins)
add_dependencies(ohmlens installed_program plug_ins)
