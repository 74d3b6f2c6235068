add_executable(downshift_generate_manifest generate.cpp)
target_link_libraries(downshift_generate_manifest
  PRIVATE downshift_plan nlohmann_json::nlohmann_json)
target_compile_options(downshift_generate_manifest PRIVATE -O0)  # It runs once.

set(manifest_dir ${PROJECT_BINARY_DIR}/${DOWNSHIFT_MANIFEST_DIR})
set(data_dir ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/downshift)
set(manifest ${manifest_dir}/${DOWNSHIFT_MANIFEST_NAME})
set(settings_file ${data_dir}/vk_layer_settings.txt)
set(man_dir ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_MANDIR}/man1)
set(man_page ${man_dir}/downshift.1)

file(RELATIVE_PATH library_dir ${manifest_dir} ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
configure_file(${DOWNSHIFT_MANIFEST_NAME}.in configured.json @ONLY)
file(GENERATE OUTPUT template.json INPUT ${CMAKE_CURRENT_BINARY_DIR}/configured.json)
configure_file(downshift.1.in template.1 @ONLY)

add_custom_command(
  OUTPUT ${manifest} ${settings_file} ${man_page}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manifest_dir} ${data_dir} ${man_dir}
  COMMAND downshift_generate_manifest template.json ${manifest} ${settings_file}
          template.1 ${man_page}
  DEPENDS downshift_generate_manifest ${CMAKE_CURRENT_BINARY_DIR}/template.json
          ${CMAKE_CURRENT_BINARY_DIR}/template.1
  VERBATIM)
add_custom_target(downshift_manifest DEPENDS ${manifest} ${settings_file} ${man_page})
# Whatever needs the layer needs the loader to find it.
add_dependencies(downshift_layer downshift_manifest)

install(FILES ${manifest} DESTINATION ${DOWNSHIFT_MANIFEST_DIR})
install(FILES ${settings_file} DESTINATION ${CMAKE_INSTALL_DATADIR}/downshift)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY presets DESTINATION ${CMAKE_INSTALL_DATADIR}/downshift)
