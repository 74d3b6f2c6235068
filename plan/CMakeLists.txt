set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
get_target_property(vulkan_include_dir Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
find_file(DOWNSHIFT_VULKAN_REGISTRY vk.xml REQUIRED
          HINTS ${vulkan_include_dir}/../share/vulkan/registry
          DOC "The vk.xml that belongs to the Vulkan headers")
get_target_property(spirv_include_dir SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
set(registries ${DOWNSHIFT_VULKAN_REGISTRY}
               ${spirv_include_dir}/spirv/unified1/spirv.core.grammar.json)
set(tables ${generated}/vulkan_structs.inc ${generated}/registry_tables.inc)
add_custom_command(OUTPUT ${tables}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/registry/generate.py ${registries}
          ${generated}
  DEPENDS registry/generate.py registry/vk_xml.py ${registries}
  COMMENT "Generating tables from the Vulkan registry")

include(${PROJECT_SOURCE_DIR}/cmake/Presets.cmake)
downshift_list_presets(${generated}/presets.inc)

downshift_add_library(downshift_plan)
target_sources(downshift_plan PRIVATE ${tables})
target_include_directories(downshift_plan SYSTEM PUBLIC ${generated})
target_link_libraries(downshift_plan PUBLIC downshift_passes Vulkan::Headers
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(downshift_plan PUBLIC DOWNSHIFT_VERSION="${PROJECT_VERSION}")
