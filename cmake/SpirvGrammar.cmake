# Writes one line for each instruction in SPIRV-Headers' grammar:
#
#   DOWNSHIFT_INSTRUCTION(opcode, class, is core)
function(downshift_list_spirv_instructions output)
  get_target_property(include_dir SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
  find_file(DOWNSHIFT_SPIRV_GRAMMAR spirv/unified1/spirv.core.grammar.json REQUIRED
            HINTS ${include_dir} DOC "The grammar that belongs to SPIRV-Headers")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${DOWNSHIFT_SPIRV_GRAMMAR})

  # string(JSON) would parse the whole file again for each value.
  set(member_pattern "\"(class|opcode|version)\" *: *\"?([^\",]+)")
  file(STRINGS ${DOWNSHIFT_SPIRV_GRAMMAR} lines REGEX "${member_pattern}")
  set(text "")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "${member_pattern}" _ "${line}")
    set(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
    if(CMAKE_MATCH_1 STREQUAL "version" AND DEFINED opcode)
      string(COMPARE LESS_EQUAL ${version} 1.6 is_core)
      string(APPEND text "DOWNSHIFT_INSTRUCTION(${opcode}, \"${class}\", ${is_core})\n")
      unset(opcode)
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}" @ONLY)
endfunction()
