find_package(Vulkan REQUIRED)
find_package(CLI11 2.4 CONFIG REQUIRED)
find_package(PNG REQUIRED)

set(private_libdir ${CMAKE_INSTALL_LIBDIR}/downshift)
add_library(downshift_browser MODULE launch/preload/swiftshader_redirect.cpp)
target_compile_options(downshift_browser PRIVATE -O2 -fno-sanitize=all)  # For the tail call.
target_link_options(downshift_browser PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(downshift_browser PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(downshift_browser PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${private_libdir})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /launch/preload/[^/]*$)
add_executable(downshift ${sources})
target_link_libraries(downshift
  PRIVATE downshift_rewriter Vulkan::Vulkan CLI11::CLI11 nlohmann_json::nlohmann_json PNG::PNG)
set_target_properties(downshift PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
add_dependencies(downshift downshift_layer downshift_browser)

# The command finds the other parts relative to itself, so an installation can be moved.
set(bin ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
file(RELATIVE_PATH manifest_dir ${bin} ${PROJECT_BINARY_DIR}/${DOWNSHIFT_MANIFEST_DIR})
file(RELATIVE_PATH browser_library ${bin}
     ${PROJECT_BINARY_DIR}/${private_libdir}/libdownshift_browser.so)
target_compile_definitions(downshift PRIVATE
  DOWNSHIFT_MANIFEST_DIR="${manifest_dir}" DOWNSHIFT_MANIFEST_NAME="${DOWNSHIFT_MANIFEST_NAME}"
  DOWNSHIFT_BROWSER_LIBRARY="${browser_library}")
target_compile_options(downshift PRIVATE -Og)  # Its time goes to the libraries and to its children.

install(TARGETS downshift RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(TARGETS downshift_browser LIBRARY DESTINATION ${private_libdir})
