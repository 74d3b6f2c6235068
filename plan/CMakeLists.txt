include(${PROJECT_SOURCE_DIR}/cmake/VulkanStructs.cmake)
downshift_list_vulkan_structs(${CMAKE_CURRENT_BINARY_DIR}/generated/vulkan_structs.inc)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(downshift_plan STATIC ${sources})
target_include_directories(downshift_plan SYSTEM
  PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated
  PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(downshift_plan PUBLIC downshift_passes Vulkan::Headers)
# Provisional extensions chain structs and carry shaders like any other.
target_compile_definitions(downshift_plan
  PUBLIC VK_ENABLE_BETA_EXTENSIONS DOWNSHIFT_VERSION="${PROJECT_VERSION}")
# A pNext chain is walked as one struct type and read as others.
target_compile_options(downshift_plan PUBLIC -fno-strict-aliasing)
