# Most files are short. Compiled alone, each would spend nearly all its time on the same headers and
# the same instantiations of the standard library.

# downshift_precompile(<target> <header>...) compiles those headers once, with the usual ones.
# Targets with the same options share the result through REUSE_FROM.
function(downshift_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges> <set>
    <span> <string> <unordered_map> <unordered_set> <variant> <vector> <spirv/unified1/spirv.hpp11>
    ${ARGN})
endfunction()

# downshift_add_library(<target> [<header>...]) makes a static library of every .cpp file in and
# beneath the current folder. The headers are precompiled.
function(downshift_add_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
  downshift_precompile(${target} ${ARGN})
endfunction()

# downshift_compile_by_folder(<directory>) makes the files of each folder one translation unit, in
# every target at or beneath the directory. So file-local names must be unique in their folder.
function(downshift_compile_by_folder directory)
  get_property(targets DIRECTORY ${directory} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory} NORMALIZE)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endforeach()
  endforeach()
  get_property(subdirectories DIRECTORY ${directory} PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    downshift_compile_by_folder(${subdirectory})
  endforeach()
endfunction()
