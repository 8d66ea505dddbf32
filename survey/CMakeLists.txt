ohmlens_layer(survey
  SOURCES columns.cpp geometric_factor.cpp observations.cpp profile.cpp protocol.cpp
          reference_survey.cpp survey.cpp terrain.cpp text_table.cpp
          unified_reader.cpp unified_writer.cpp
  PUBLIC ohmlens::base
  PRIVATE Boost::headers)
