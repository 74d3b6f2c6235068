file(GLOB sources CONFIGURE_DEPENDS *.cpp)
downshift_add_test(layer SOURCES ${sources} DRIVERS swiftshader lavapipe8)

# The built layer between a mock loader and a mock driver, for what no real driver here offers.
file(GLOB sources CONFIGURE_DEPENDS mock/*.cpp)
downshift_add_test(layer_mock SOURCES ${sources} LIBRARIES downshift_plan ${CMAKE_DL_LIBS})
add_dependencies(layer_mock_test downshift_layer)
target_compile_definitions(layer_mock_test
  PRIVATE DOWNSHIFT_LAYER_LIBRARY="$<TARGET_FILE:downshift_layer>")
