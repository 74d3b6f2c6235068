add_executable(radix_sort main.cpp)
target_link_libraries(radix_sort PRIVATE downshift_runtime)
