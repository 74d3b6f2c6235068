add_executable(radix_sort main.cpp)
target_link_libraries(radix_sort PRIVATE downshift_runtime)

# The shader has a file of its own, for docs/guide.md to edit.
file(READ sort.comp shader)
file(CONFIGURE OUTPUT sort.comp.inc CONTENT "R\"glsl(@shader@)glsl\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sort.comp)
target_include_directories(radix_sort PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
