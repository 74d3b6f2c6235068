add_executable(downshift_generate_manifest generate.cpp)
target_link_libraries(downshift_generate_manifest
  PRIVATE downshift_plan nlohmann_json::nlohmann_json)
target_compile_options(downshift_generate_manifest PRIVATE -O0)  # It runs once.

set(manifest_dir ${PROJECT_BINARY_DIR}/${DOWNSHIFT_MANIFEST_DIR})
set(data_dir ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/downshift)
set(manifest ${manifest_dir}/${DOWNSHIFT_MANIFEST_NAME})
set(settings_file ${data_dir}/vk_layer_settings.txt)

file(RELATIVE_PATH library_dir ${manifest_dir} ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
configure_file(${DOWNSHIFT_MANIFEST_NAME}.in configured.json @ONLY)
file(GENERATE OUTPUT template.json INPUT ${CMAKE_CURRENT_BINARY_DIR}/configured.json)

add_custom_command(
  OUTPUT ${manifest} ${settings_file}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manifest_dir} ${data_dir}
  COMMAND downshift_generate_manifest template.json ${manifest} ${settings_file}
  DEPENDS downshift_generate_manifest ${CMAKE_CURRENT_BINARY_DIR}/template.json
  VERBATIM)
add_custom_target(downshift_manifest DEPENDS ${manifest} ${settings_file})
# Whatever needs the layer needs the loader to find it.
add_dependencies(downshift_layer downshift_manifest)

install(FILES ${manifest} DESTINATION ${DOWNSHIFT_MANIFEST_DIR})
install(FILES ${settings_file} DESTINATION ${CMAKE_INSTALL_DATADIR}/downshift)
