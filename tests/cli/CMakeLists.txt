add_subdirectory(diagnose)

add_executable(evaluate evaluate/main.cpp)
target_link_libraries(evaluate PRIVATE downshift_runtime)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(part IN ITEMS bisect/minimize compare/image compare/tolerance page/diff)
  list(APPEND sources ${PROJECT_SOURCE_DIR}/cli/${part}.cpp)
endforeach()
find_package(PNG REQUIRED)
find_program(DOWNSHIFT_GLSLANG glslang)
downshift_add_test(cli SOURCES ${sources} LIBRARIES PNG::PNG nlohmann_json::nlohmann_json
                   DRIVERS swiftshader)
add_dependencies(cli_test downshift evaluate)
target_compile_definitions(cli_test PRIVATE
  DOWNSHIFT_MAN_PAGE="${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_MANDIR}/man1/downshift.1"
  DOWNSHIFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DOWNSHIFT_GLSLANG="${DOWNSHIFT_GLSLANG}"
  DOWNSHIFT_COMMAND="$<TARGET_FILE:downshift>" DOWNSHIFT_EVALUATE="$<TARGET_FILE:evaluate>")
