file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(downshift_layer MODULE ${sources})
target_link_libraries(downshift_layer PRIVATE downshift_rewriter)
# The layer calls only what the loader hands it, and never links to the loader.
target_compile_definitions(downshift_layer PRIVATE VK_NO_PROTOTYPES)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(downshift_layer PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic,--exclude-libs,ALL)
if(NOT DOWNSHIFT_SANITIZE)  # Clang leaves a sanitizer's runtime for the program to bring.
  target_link_options(downshift_layer PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(downshift_layer PROPERTIES
  OUTPUT_NAME VkLayer_downshift_lowering
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}
  LINK_DEPENDS ${exports})

install(TARGETS downshift_layer LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
