if(NOT TARGET downshift_test_support)
  message(STATUS "Leaving out the benchmarks, which build on the tests' support library")
  return()
endif()
find_package(benchmark CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(downshift_bench ${sources})
target_link_libraries(downshift_bench PRIVATE downshift_test_support downshift_vkfft benchmark::benchmark)
downshift_precompile(downshift_bench <vulkan/vulkan.h> <gmock/gmock.h> <benchmark/benchmark.h>)
set_target_properties(downshift_bench PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(downshift_bench downshift_layer)
