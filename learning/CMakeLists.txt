ohmlens_layer(learning
  SOURCES auto_encoder.cpp curves.cpp generated_data.cpp libsvm.cpp loss.cpp regression.cpp
  PUBLIC ohmlens::solver)
target_compile_options(ohmlens_learning PRIVATE -fno-math-errno -fno-trapping-math)
