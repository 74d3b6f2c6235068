downshift_add_test(compatibility LIBRARIES nlohmann_json::nlohmann_json DRIVERS swiftshader)
add_dependencies(compatibility_test downshift)
target_compile_definitions(compatibility_test PRIVATE
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>" DOWNSHIFT_STORED_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
