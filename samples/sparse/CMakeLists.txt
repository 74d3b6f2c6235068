find_package(Eigen3 CONFIG REQUIRED)

add_library(downshift_sparse STATIC
  check.cpp format.cpp kernel.cpp lines.cpp matrix_market.cpp multiply.cpp number.cpp storage.cpp)
target_link_libraries(downshift_sparse
  PUBLIC downshift_runtime downshift_passes
  PRIVATE Eigen3::Eigen)

add_executable(sparse main.cpp)
target_link_libraries(sparse PRIVATE downshift_sparse)

# The work is on the GPU, and optimizing Eigen would take longer than any family of passes.
target_compile_options(downshift_sparse PRIVATE -O0)
