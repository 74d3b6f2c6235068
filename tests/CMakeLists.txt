find_package(GTest CONFIG REQUIRED)

find_file(DOWNSHIFT_SWIFTSHADER_ICD vk_swiftshader_icd.json
          PATHS /usr ${CMAKE_PREFIX_PATH} PATH_SUFFIXES share/vulkan/icd.d lib/chromium
          DOC "SwiftShader's driver manifest")
find_file(DOWNSHIFT_LAVAPIPE_ICD NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
          PATH_SUFFIXES share/vulkan/icd.d
          DOC "The driver manifest of lavapipe 26.2 or later")
find_file(DOWNSHIFT_RADV_ICD NAMES radeon_icd.${CMAKE_SYSTEM_PROCESSOR}.json radeon_icd.json
          PATH_SUFFIXES share/vulkan/icd.d
          DOC "RADV's driver manifest, whose null device compiles shaders with no GPU")
find_path(DOWNSHIFT_VALIDATION_LAYER_DIR VkLayer_khronos_validation.json
          PATH_SUFFIXES share/vulkan/explicit_layer.d
          DOC "The folder with the Khronos validation layer's manifest")

# downshift_add_test(<name> [SOURCES <file>...] [LIBRARIES <target>...] [DRIVERS <driver>...]
#                    [SOAK_DRIVERS <driver>...])
#
# Builds the GoogleTest program <name>_test, by default from every .cpp file in the current folder.
# It runs once for each of DRIVERS (swiftshader, lavapipe4, lavapipe8, lavapipe16) as the test
# <name>.<driver>, or once as <name> if it needs none. Lavapipe crashes when it draws with 16 lanes,
# so suites with "Drawing" in their name are left out there. Only `./dev soak` runs SOAK_DRIVERS.
function(downshift_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DRIVERS;SOAK_DRIVERS")
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()

  set(program ${name}_test)
  add_executable(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE downshift_test_main ${arg_LIBRARIES})
  # Tests spend their time in drivers, and optimizing them would double the build.
  target_compile_options(${program} PRIVATE -O0)
  target_precompile_headers(${program} REUSE_FROM downshift_test_support)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

  if(NOT arg_DRIVERS)
    add_test(NAME ${name} COMMAND ${program})
    return()
  endif()
  add_dependencies(${program} downshift_layer)
  foreach(driver IN LISTS arg_DRIVERS arg_SOAK_DRIVERS)
    if(driver IN_LIST arg_SOAK_DRIVERS)
      set(only_in CONFIGURATIONS soak)
    endif()
    add_test(NAME ${name}.${driver} ${only_in}
             COMMAND ${program} --driver=${driver}
                     $<$<STREQUAL:${driver},lavapipe16>:--gtest_filter=-*Drawing*>
             COMMAND_EXPAND_LISTS)
  endforeach()
  # A test that passes on both a weak and a capable driver assumes neither.
  if(swiftshader IN_LIST arg_DRIVERS AND lavapipe8 IN_LIST arg_DRIVERS)
    add_test(NAME ${name}.system COMMAND ${program} --driver=system CONFIGURATIONS system)
  endif()
endfunction()

function(downshift_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  list(FILTER lists EXCLUDE REGEX /support/CMakeLists.txt$)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(support)
downshift_add_subfolders()
