# Most files are short, and would spend most of their time parsing the same library headers.
#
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
