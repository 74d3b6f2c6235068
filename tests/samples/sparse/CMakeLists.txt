downshift_add_test(sparse LIBRARIES downshift_sparse DRIVERS swiftshader lavapipe8)
add_dependencies(sparse_test sparse)
set_property(SOURCE sparse_test.cpp PROPERTY COMPILE_DEFINITIONS
  SPARSE_PROGRAM="$<TARGET_FILE:sparse>"
  SPARSE_EXAMPLE="${PROJECT_SOURCE_DIR}/samples/sparse/example.mtx")
