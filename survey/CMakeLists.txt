ohmlens_layer(survey
  PUBLIC ohmlens::base
  PRIVATE $<BUILD_INTERFACE:cgal> PkgConfig::exact_numbers)
ohmlens_plug_in(geometry/proj_plug_in.cpp ohmlens::survey PkgConfig::proj)
ohmlens_plug_in(io/formats/matio_plug_in.cpp ohmlens::survey PkgConfig::matio)
ohmlens_plug_in(io/formats/workbook_plug_in.cpp ohmlens::survey PkgConfig::workbooks)
