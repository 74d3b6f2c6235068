find_package(PNG REQUIRED)

add_executable(lit_floor main.cpp)
target_link_libraries(lit_floor PRIVATE downshift_runtime PNG::PNG)
