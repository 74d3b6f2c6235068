downshift_add_test(radv)
add_dependencies(radv_test downshift_layer)
target_compile_definitions(radv_test PRIVATE DOWNSHIFT_SEED_SOURCES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
