find_package(SPIRV-Tools-opt CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(downshift_test_support STATIC ${sources})
target_link_libraries(downshift_test_support
  PUBLIC downshift_runtime downshift_passes GTest::gtest GTest::gmock
  PRIVATE SPIRV-Tools-opt)
target_compile_options(downshift_test_support PRIVATE -O0)
# Every test program reuses these.
target_precompile_headers(downshift_test_support PRIVATE
  <algorithm> <array> <filesystem> <functional> <map> <memory> <mutex> <optional> <random> <ranges>
  <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector>
  <gmock/gmock.h> <spirv/unified1/spirv.hpp11> <vulkan/vulkan.h>)
# A GoogleTest from conda needs that prefix's newer C++ runtime, which it finds only at run time.
target_link_options(downshift_test_support INTERFACE LINKER:--allow-shlib-undefined)
set_property(SOURCE environment.cpp PROPERTY COMPILE_DEFINITIONS
  DOWNSHIFT_LAYER_DIR="${PROJECT_BINARY_DIR}/share/vulkan/explicit_layer.d"
  DOWNSHIFT_VALIDATION_LAYER_DIR="${DOWNSHIFT_VALIDATION_LAYER_DIR}"
  DOWNSHIFT_SWIFTSHADER_ICD="${DOWNSHIFT_SWIFTSHADER_ICD}"
  DOWNSHIFT_LAVAPIPE_ICD="${DOWNSHIFT_LAVAPIPE_ICD}")
set_property(SOURCE radv.cpp PROPERTY COMPILE_DEFINITIONS
  DOWNSHIFT_RADV_ICD="${DOWNSHIFT_RADV_ICD}")

add_library(downshift_test_main STATIC main.cpp)
target_link_libraries(downshift_test_main PUBLIC downshift_test_support)
