find_package(Vulkan REQUIRED)
find_package(CLI11 2.4 CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(downshift ${sources})
target_link_libraries(downshift
  PRIVATE downshift_rewriter Vulkan::Vulkan CLI11::CLI11)
set_target_properties(downshift PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
add_dependencies(downshift downshift_layer)

file(RELATIVE_PATH manifest_dir ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}
     ${PROJECT_BINARY_DIR}/${DOWNSHIFT_MANIFEST_DIR})
set_property(SOURCE launch/environment.cpp PROPERTY COMPILE_DEFINITIONS
  DOWNSHIFT_MANIFEST_DIR="${manifest_dir}" DOWNSHIFT_MANIFEST_NAME="${DOWNSHIFT_MANIFEST_NAME}")
downshift_precompile(downshift <vulkan/vulkan.h>)

install(TARGETS downshift RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
