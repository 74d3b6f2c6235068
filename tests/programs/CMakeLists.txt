find_program(DOWNSHIFT_FFMPEG ffmpeg DOC "FFmpeg 9 or later, built with Vulkan")
find_program(DOWNSHIFT_VULKANINFO vulkaninfo)
find_program(DOWNSHIFT_VKCUBE vkcube)
find_program(DOWNSHIFT_VKD3D_GEARS vkd3d-gears)
find_program(DOWNSHIFT_XVFB_RUN xvfb-run)
foreach(program IN ITEMS FFMPEG VULKANINFO VKCUBE VKD3D_GEARS XVFB_RUN)
  add_compile_definitions(DOWNSHIFT_${program}="${DOWNSHIFT_${program}}")
endforeach()

# FFmpeg needs features that SwiftShader lacks, and its ProRes encoder needs 8 lanes.
downshift_add_test(ffmpeg SOURCES ffmpeg_test.cpp DRIVERS lavapipe8)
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
