downshift_add_test(plan LIBRARIES downshift_plan)

file(GLOB sources CONFIGURE_DEPENDS rewriter/*.cpp)
downshift_add_test(rewriter SOURCES ${sources} LIBRARIES downshift_plan DRIVERS lavapipe8)
