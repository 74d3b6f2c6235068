# `./dev corpus` runs this on a folder of modules. The tests run it on the fuzzer's seeds.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(corpus ${sources})
target_link_libraries(corpus PRIVATE downshift_test_support downshift_plan)
target_compile_options(corpus PRIVATE -O0)
target_precompile_headers(corpus REUSE_FROM downshift_test_support)
set_target_properties(corpus PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(corpus downshift_layer downshift_fuzz_seeds)

add_test(NAME corpus COMMAND corpus ${PROJECT_BINARY_DIR}/tests/fuzz/seeds)
