downshift_add_test(robustness DRIVERS swiftshader)
add_dependencies(robustness_test downshift clustered_sum)
target_compile_definitions(robustness_test PRIVATE
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>" DOWNSHIFT_SAMPLE="$<TARGET_FILE:clustered_sum>")
