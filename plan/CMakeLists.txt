include(${PROJECT_SOURCE_DIR}/cmake/VulkanStructs.cmake)
downshift_list_vulkan_structs(${CMAKE_CURRENT_BINARY_DIR}/generated/vulkan_structs.inc)
include(${PROJECT_SOURCE_DIR}/cmake/Presets.cmake)
downshift_list_presets(${CMAKE_CURRENT_BINARY_DIR}/generated/presets.inc)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(downshift_plan STATIC ${sources})
target_include_directories(downshift_plan SYSTEM
  PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated
  PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(downshift_plan PUBLIC downshift_passes Vulkan::Headers
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(downshift_plan PUBLIC DOWNSHIFT_VERSION="${PROJECT_VERSION}")
downshift_precompile(downshift_plan <vulkan/vulkan.h>)
