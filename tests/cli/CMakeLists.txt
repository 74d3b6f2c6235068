add_subdirectory(diagnose)

add_executable(evaluate evaluate/main.cpp)
target_link_libraries(evaluate PRIVATE downshift_runtime)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(APPEND sources ${PROJECT_SOURCE_DIR}/cli/minimize.cpp ${PROJECT_SOURCE_DIR}/cli/page/diff.cpp)
downshift_add_test(cli SOURCES ${sources} DRIVERS swiftshader)
add_dependencies(cli_test downshift evaluate)
target_compile_definitions(cli_test PRIVATE
  DOWNSHIFT_MAN_PAGE="${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_MANDIR}/man1/downshift.1"
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>" DOWNSHIFT_EVALUATE="$<TARGET_FILE:evaluate>")
