downshift_add_library(downshift_passes)

if(TARGET SPIRV-Tools-static)
  set(spirv_tools SPIRV-Tools-static)
else()
  # Sonames here have no version, so the first copy that a process loads serves all of it. Drivers
  # and the validation layer use libSPIRV-Tools.so and its C++ ABI; this one has only the C API.
  set(spirv_tools SPIRV-Tools-shared)
endif()
target_include_directories(downshift_passes
  SYSTEM PUBLIC $<TARGET_PROPERTY:${spirv_tools},INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(downshift_passes
  PUBLIC downshift_base SPIRV-Headers::SPIRV-Headers INTERFACE $<LINK_ONLY:${spirv_tools}>)

# The GLSL library. It is SPIR-V 1.0 so that it fits into any module, and optimizing it here leaves
# each function without variables or calls, which is the least work for a driver.
find_program(DOWNSHIFT_GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(DOWNSHIFT_SPIRV_OPT spirv-opt REQUIRED)
set(library ${CMAKE_CURRENT_SOURCE_DIR}/types/library)
file(GLOB library_parts CONFIGURE_DEPENDS ${library}/*.glsl)
add_custom_command(
  OUTPUT library.spv.inc
  BYPRODUCTS library.unoptimized.spv library.spv
  DEPENDS ${library}/library.comp ${library_parts} ${library}/embed.cmake
  COMMAND ${DOWNSHIFT_GLSLANG} --quiet --target-env vulkan1.0 --no-link ${library}/library.comp
          -o library.unoptimized.spv
  COMMAND ${DOWNSHIFT_SPIRV_OPT} -O --strip-debug --compact-ids library.unoptimized.spv
          -o library.spv
  COMMAND ${CMAKE_COMMAND} -DINPUT=library.spv -DOUTPUT=library.spv.inc -P ${library}/embed.cmake
  COMMENT "Compiling the GLSL library"
  VERBATIM)
target_sources(downshift_passes PRIVATE library.spv.inc)

include(${PROJECT_SOURCE_DIR}/cmake/SpirvGrammar.cmake)
downshift_list_spirv_instructions(${CMAKE_CURRENT_BINARY_DIR}/instructions.inc)
target_include_directories(downshift_passes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
