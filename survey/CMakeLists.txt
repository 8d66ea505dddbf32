ohmlens_layer(survey
  SOURCES burial.cpp distant_poles.cpp distinct_readings.cpp draping.cpp errors.cpp findings.cpp
          geometric_factor.cpp height_field.cpp instrument_ground.cpp load.cpp merge.cpp
          observations.cpp outline.cpp patterns.cpp placement.cpp plan.cpp profile.cpp protocol.cpp
          recording.cpp reference_survey.cpp repeats.cpp site.cpp site_factors.cpp site_tables.cpp
          survey.cpp tank.cpp terrain.cpp terrain_table.cpp formats/columns.cpp formats/e4d.cpp
          formats/electrode_registry.cpp formats/geotomo.cpp formats/layouts.cpp
          formats/line_list.cpp formats/lund.cpp formats/named_readings.cpp formats/named_table.cpp
          formats/number_arrays.cpp formats/quantities.cpp formats/r2.cpp formats/recognition.cpp
          formats/res2dinv.cpp formats/res3dinv.cpp formats/side_tables.cpp formats/sting.cpp
          formats/text_table.cpp formats/ubc.cpp formats/unified.cpp formats/writers.cpp
  PUBLIC ohmlens::base
  PRIVATE Boost::headers CGAL::CGAL PkgConfig::matio)
target_compile_definitions(ohmlens_survey PRIVATE BOOST_ALLOW_DEPRECATED_HEADERS)
