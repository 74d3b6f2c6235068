include(${PROJECT_SOURCE_DIR}/cmake/VulkanStructs.cmake)
downshift_list_vulkan_structs(${CMAKE_CURRENT_BINARY_DIR}/generated/vulkan_structs.inc)
include(${PROJECT_SOURCE_DIR}/cmake/Presets.cmake)
downshift_list_presets(${CMAKE_CURRENT_BINARY_DIR}/generated/presets.inc)

downshift_add_library(downshift_plan <vulkan/vulkan.h>)
target_include_directories(downshift_plan SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(downshift_plan PUBLIC downshift_passes Vulkan::Headers
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(downshift_plan PUBLIC DOWNSHIFT_VERSION="${PROJECT_VERSION}")
