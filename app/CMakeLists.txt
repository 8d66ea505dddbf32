ohmlens_layer(app
  SOURCES checkpoint.cpp command_line.cpp convergence_png.cpp convert.cpp expression.cpp figure.cpp fit.cpp info.cpp
          interrupt.cpp inversion_method.cpp invert.cpp
          learning_problem.cpp method_list.cpp model_png.cpp model_vtu.cpp
          parameter_file.cpp parameter_table.cpp problem.cpp progress.cpp result_folder.cpp run.cpp
          reference_problem.cpp resources.cpp sections.cpp simulate.cpp
          spelling.cpp survey_input.cpp
          survey_result.cpp tables.cpp true_model.cpp
          series.cpp solution.cpp tank_input.cpp tank_problem.cpp
  PUBLIC ohmlens::inverse ohmlens::learning nlohmann_json::nlohmann_json
  PRIVATE Boost::headers CLI11::CLI11 dealii PkgConfig::cairo
          VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
target_compile_definitions(ohmlens_app PRIVATE OHMLENS_VERSION="${PROJECT_VERSION}")

add_executable(ohmlens main.cpp)
target_link_libraries(ohmlens PRIVATE ohmlens::app)
set_target_properties(ohmlens PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
