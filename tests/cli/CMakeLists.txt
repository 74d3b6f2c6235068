downshift_add_test(cli DRIVERS swiftshader)
add_dependencies(cli_test downshift)
target_compile_definitions(cli_test PRIVATE DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>")
