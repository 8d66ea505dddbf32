ohmlens_layer(output
  PUBLIC ohmlens::study
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(ohmlens_output PRIVATE OHMLENS_VERSION="${PROJECT_VERSION}"
                           OHMLENS_PLOTLY="${OHMLENS_PLOTLY}")
ohmlens_plug_in(files/vtk_plug_in.cpp ohmlens::output VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
ohmlens_plug_in(figures/contours_plug_in.cpp ohmlens::output VTK::CommonDataModel VTK::FiltersCore)
ohmlens_plug_in(figures/gif_plug_in.cpp ohmlens::output GIF::GIF PkgConfig::drawing)
ohmlens_plug_in(maps/gdal_plug_in.cpp ohmlens::output PkgConfig::gdal)
ohmlens_plug_in(figures/cairo_plug_in.cpp ohmlens::output PkgConfig::drawing)
target_compile_definitions(cairo_plug_in PRIVATE OHMLENS_FONT="${OHMLENS_FONT}")

# Every result gets a copy of the ParaView script.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS files/show.py)
file(READ files/show.py show_script)
configure_file(files/show_script.cpp.in show_script.cpp @ONLY)
target_sources(ohmlens_output PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/show_script.cpp)
