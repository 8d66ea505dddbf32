ohmlens_layer(app
  SOURCES checkpoint.cpp colour_bar.cpp command_line.cpp convergence_png.cpp convert.cpp
          data_figures.cpp expression.cpp figure.cpp fit.cpp frames.cpp further_fields.cpp info.cpp
          interrupt.cpp inversion_method.cpp invert.cpp learning_problem.cpp method_list.cpp
          model_figure.cpp model_grid.cpp model_vtu.cpp parameter_file.cpp parameter_table.cpp
          pictures.cpp prior_input.cpp problem.cpp progress.cpp reference_problem.cpp report.cpp
          resources.cpp result_folder.cpp run.cpp sections.cpp series.cpp simulate.cpp
          simulation.cpp solution.cpp spelling.cpp survey_input.cpp survey_result.cpp tables.cpp
          tank_input.cpp tank_problem.cpp time_steps.cpp true_model.cpp
  PUBLIC ohmlens::inverse ohmlens::learning nlohmann_json::nlohmann_json
  PRIVATE Boost::headers CLI11::CLI11 dealii PkgConfig::cairo
          VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
target_compile_definitions(ohmlens_app PRIVATE OHMLENS_VERSION="${PROJECT_VERSION}")

# Every result gets a copy of the ParaView script.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS show.py)
file(READ show.py show_script)
configure_file(show_script.cpp.in show_script.cpp @ONLY)
target_sources(ohmlens_app PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/show_script.cpp)

add_executable(ohmlens main.cpp)
target_link_libraries(ohmlens PRIVATE ohmlens::app)
set_target_properties(ohmlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
