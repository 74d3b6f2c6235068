file(GLOB sources CONFIGURE_DEPENDS *.cpp)
downshift_add_test(layer SOURCES ${sources} LIBRARIES downshift_rewriter
                   DRIVERS swiftshader lavapipe8)
find_file(DOWNSHIFT_SYSTEM_LOADER libvulkan.so.1 NO_DEFAULT_PATH
          PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} DOC "The distribution's Vulkan loader")
target_compile_definitions(layer_test PRIVATE DOWNSHIFT_SYSTEM_LOADER="${DOWNSHIFT_SYSTEM_LOADER}"
  DOWNSHIFT_VALIDATION_LIBRARY_DIR="${DOWNSHIFT_VALIDATION_LAYER_DIR}/../../../lib")

# SwiftShader has no shader objects.
downshift_add_test(layer_routes SOURCES lavapipe/routes_test.cpp DRIVERS lavapipe8)

file(GLOB sources CONFIGURE_DEPENDS draw/*.cpp)
list(FILTER sources EXCLUDE REGEX "/mesh_test\\.cpp$")
downshift_add_test(draw SOURCES ${sources} DRIVERS swiftshader lavapipe8)
downshift_add_test(draw_mesh SOURCES draw/mesh_test.cpp DRIVERS lavapipe8)

# The built layer between a mock loader and a mock driver, for what no real driver here offers.
file(GLOB sources CONFIGURE_DEPENDS mock/*.cpp)
list(APPEND sources ${PROJECT_SOURCE_DIR}/layer/core/hook_chain.cpp)
downshift_add_test(layer_mock SOURCES ${sources} LIBRARIES downshift_rewriter ${CMAKE_DL_LIBS})
add_dependencies(layer_mock_test downshift_layer)
target_compile_definitions(layer_mock_test
  PRIVATE DOWNSHIFT_LAYER_LIBRARY="$<TARGET_FILE:downshift_layer>")
if(DOWNSHIFT_SANITIZE STREQUAL thread)  # Clang's runtime has an operator new of its own.
  target_link_options(layer_mock_test PRIVATE LINKER:--allow-multiple-definition)
endif()
