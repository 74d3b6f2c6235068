find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

downshift_add_library(downshift_base)
target_link_libraries(downshift_base PRIVATE SPIRV-Headers::SPIRV-Headers)
target_include_directories(downshift_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
