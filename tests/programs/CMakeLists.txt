find_program(DOWNSHIFT_FFMPEG ffmpeg DOC "FFmpeg 9 or later, built with Vulkan")
find_program(DOWNSHIFT_VULKANINFO vulkaninfo)
find_program(DOWNSHIFT_VKCUBE vkcube)
find_program(DOWNSHIFT_VKD3D_GEARS vkd3d-gears)
find_program(DOWNSHIFT_XVFB_RUN xvfb-run)
foreach(program IN ITEMS FFMPEG VULKANINFO VKCUBE VKD3D_GEARS XVFB_RUN)
  add_compile_definitions(DOWNSHIFT_${program}="${DOWNSHIFT_${program}}")
endforeach()

downshift_add_test(ffmpeg_swiftshader SOURCES ffmpeg_swiftshader_test.cpp DRIVERS swiftshader)
# These compare with FFmpeg on the bare driver, and its ProRes encoder needs 8 lanes.
downshift_add_test(ffmpeg SOURCES ffmpeg_test.cpp DRIVERS lavapipe8)
add_dependencies(ffmpeg_test downshift)
target_compile_definitions(ffmpeg_test PRIVATE DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>")
downshift_add_test(imitation SOURCES imitation_test.cpp DRIVERS lavapipe4 lavapipe8)
downshift_add_test(whole_device SOURCES whole_device_test.cpp
                   LIBRARIES nlohmann_json::nlohmann_json DRIVERS lavapipe8)
downshift_add_test(vulkan_tools SOURCES vulkan_tools_test.cpp DRIVERS swiftshader lavapipe8)

downshift_add_test(radix_sort SOURCES radix_sort_test.cpp DRIVERS swiftshader lavapipe8)
add_dependencies(radix_sort_test radix_sort)
target_compile_definitions(radix_sort_test PRIVATE DOWNSHIFT_RADIX_SORT="$<TARGET_FILE:radix_sort>")

find_package(PNG REQUIRED)
downshift_add_test(draw_parameters SOURCES draw_parameters_test.cpp LIBRARIES PNG::PNG
                   DRIVERS swiftshader)
add_dependencies(draw_parameters_test indirect_scene)
target_compile_definitions(draw_parameters_test
  PRIVATE DOWNSHIFT_INDIRECT_SCENE="$<TARGET_FILE:indirect_scene>")

downshift_add_test(quirky_samples SOURCES quirky_samples_test.cpp LIBRARIES PNG::PNG
                   DRIVERS swiftshader lavapipe8)
foreach(sample IN ITEMS clustered_sum indirect_scene lit_floor radix_sort sparse)
  string(TOUPPER ${sample} name)
  add_dependencies(quirky_samples_test ${sample})
  target_compile_definitions(quirky_samples_test
    PRIVATE DOWNSHIFT_${name}="$<TARGET_FILE:${sample}>")
endforeach()
target_compile_definitions(quirky_samples_test PRIVATE DOWNSHIFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# VkFFT is one large header, so the tests and the benchmarks share one object made from it.
find_file(DOWNSHIFT_VKFFT vkFFT.h DOC "VkFFT's header")
find_package(glslang CONFIG REQUIRED)
add_library(downshift_vkfft STATIC vkfft.cpp)
target_link_libraries(downshift_vkfft PUBLIC downshift_test_support
                      PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
target_compile_options(downshift_vkfft PRIVATE -O0)
target_compile_definitions(downshift_vkfft PRIVATE DOWNSHIFT_VKFFT="${DOWNSHIFT_VKFFT}")
if(DOWNSHIFT_VKFFT)
  cmake_path(GET DOWNSHIFT_VKFFT PARENT_PATH vkfft_folder)
  target_include_directories(downshift_vkfft SYSTEM PRIVATE ${vkfft_folder})
endif()
downshift_add_test(vkfft SOURCES vkfft_test.cpp LIBRARIES downshift_vkfft DRIVERS swiftshader)

find_program(DOWNSHIFT_GLSLANG glslang)
downshift_add_test(guide SOURCES guide_test.cpp DRIVERS lavapipe8)
add_dependencies(guide_test downshift lit_floor radix_sort)
target_compile_definitions(guide_test PRIVATE
  DOWNSHIFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOWNSHIFT_GLSLANG="${DOWNSHIFT_GLSLANG}"
  DOWNSHIFT_LIT_FLOOR="$<TARGET_FILE:lit_floor>"
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>" DOWNSHIFT_RADIX_SORT="$<TARGET_FILE:radix_sort>")

downshift_add_test(diagnosed_samples SOURCES diagnosed_samples_test.cpp DRIVERS swiftshader)
add_dependencies(diagnosed_samples_test downshift clustered_sum indirect_scene radix_sort sparse)
target_compile_definitions(diagnosed_samples_test PRIVATE
  DOWNSHIFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>"
  DOWNSHIFT_CLUSTERED_SUM="$<TARGET_FILE:clustered_sum>" DOWNSHIFT_SPARSE="$<TARGET_FILE:sparse>"
  DOWNSHIFT_INDIRECT_SCENE="$<TARGET_FILE:indirect_scene>"
  DOWNSHIFT_RADIX_SORT="$<TARGET_FILE:radix_sort>")
