if(NOT TARGET downshift_test_support)
  message(STATUS "Leaving out the benchmarks, which build on the tests' support library")
  return()
endif()
find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(downshift_bench ${sources})
target_link_libraries(downshift_bench
  PRIVATE downshift_rewriter downshift_test_support downshift_vkfft benchmark::benchmark)
target_compile_definitions(downshift_bench PRIVATE
  DOWNSHIFT_CLUSTERED_SUM="$<TARGET_FILE:clustered_sum>"
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>"
  DOWNSHIFT_FFMPEG="${DOWNSHIFT_FFMPEG}"
  DOWNSHIFT_LAYER_LIBRARY="$<TARGET_FILE:downshift_layer>"
  DOWNSHIFT_SEED_DIR="${PROJECT_BINARY_DIR}/tests/fuzz/seeds"
  DOWNSHIFT_SPIRV_OPT="${DOWNSHIFT_SPIRV_OPT}")
set_target_properties(downshift_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(downshift_bench downshift downshift_fuzz_seeds clustered_sum)
