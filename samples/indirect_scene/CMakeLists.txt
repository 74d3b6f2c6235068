find_package(PNG REQUIRED)

add_executable(indirect_scene main.cpp)
target_link_libraries(indirect_scene PRIVATE downshift_runtime PNG::PNG)
