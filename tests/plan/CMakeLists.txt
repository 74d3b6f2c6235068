file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
downshift_add_test(plan SOURCES ${sources} LIBRARIES downshift_plan)
