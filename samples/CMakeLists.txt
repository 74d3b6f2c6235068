find_package(Vulkan REQUIRED)
find_package(glslang CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp)
add_library(downshift_runtime STATIC ${sources})
target_link_libraries(downshift_runtime
  PUBLIC Vulkan::Headers Vulkan::Vulkan
  PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
target_link_libraries(downshift_runtime PRIVATE SPIRV-Headers::SPIRV-Headers)

# Every other folder is one sample program, named after the folder.
file(GLOB samples CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(sample IN LISTS samples)
  cmake_path(GET sample PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
