add_executable(run_statements run_statements.cpp)
target_link_libraries(run_statements PRIVATE downshift_runtime)

downshift_add_test(diagnose SOURCES diagnose_test.cpp LIBRARIES nlohmann_json::nlohmann_json
                   DRIVERS swiftshader)
add_dependencies(diagnose_test downshift run_statements)
target_compile_definitions(diagnose_test PRIVATE
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>"
  DOWNSHIFT_RUN_STATEMENTS="$<TARGET_FILE:run_statements>")
