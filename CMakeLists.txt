cmake_minimum_required(VERSION 3.25)
project(Downshift VERSION 0.1.0 LANGUAGES CXX)

option(DOWNSHIFT_SAMPLES "Build the samples" ON)
option(DOWNSHIFT_BENCHMARKS "Build the benchmarks" ON)
option(DOWNSHIFT_UNITY "Compile many files as one unit, which speeds up a full build" ON)
option(DOWNSHIFT_WERROR "Treat compiler warnings as errors" OFF)
set(DOWNSHIFT_SANITIZE "" CACHE STRING "The value for -fsanitize=, such as address,undefined")
include(CTest)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Vulkan structs are written with designated initializers that leave the rest zero.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${DOWNSHIFT_WERROR}>:-Werror>)
# A pNext chain is walked as one struct type and read as others.
add_compile_options(-fPIC -fno-strict-aliasing)
# Provisional extensions chain structs and carry shaders like any other.
add_compile_definitions(VK_ENABLE_BETA_EXTENSIONS SPV_ENABLE_UTILITY_CODE)
if(DOWNSHIFT_SANITIZE)
  add_compile_options(-fsanitize=${DOWNSHIFT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${DOWNSHIFT_SANITIZE})
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
include_directories(${PROJECT_SOURCE_DIR})

# Most files are short. Compiled alone, each would spend nearly all its time on the same headers and
# the same instantiations of the standard library. A unit of this size takes up to 1 GiB to compile.
set(CMAKE_UNITY_BUILD ${DOWNSHIFT_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 56)

# Makes a static library of every .cpp file in and beneath the current folder.
function(downshift_add_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${target} STATIC ${sources})
endfunction()

find_package(VulkanHeaders 1.4 CONFIG REQUIRED)
find_package(SPIRV-Headers CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)

# The build folder has the layout of an installation, so the same relative paths serve both.
include(GNUInstallDirs)
set(DOWNSHIFT_MANIFEST_DIR ${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)
set(DOWNSHIFT_MANIFEST_NAME VkLayer_downshift_lowering.json)

add_subdirectory(base)
add_subdirectory(passes)
add_subdirectory(plan)
add_subdirectory(rewriter)
add_subdirectory(layer)
add_subdirectory(manifest)
add_subdirectory(cli)
add_subdirectory(packaging)

if(DOWNSHIFT_SAMPLES)
  add_subdirectory(samples)
endif()
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
if(DOWNSHIFT_BENCHMARKS)
  add_subdirectory(bench)
endif()
