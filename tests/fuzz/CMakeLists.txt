# The tests run the targets on a few seeded inputs. `./dev fuzz` puts libFuzzer behind them.
add_library(downshift_fuzz_targets STATIC mutate.cpp targets.cpp ../support/files.cpp
                                          ../support/offline.cpp)
target_link_libraries(downshift_fuzz_targets PUBLIC downshift_plan)

# Each shader is a seed twice: with variables and calls, and optimized to phis.
file(GLOB shaders CONFIGURE_DEPENDS seeds/*)
set(seed_dir ${CMAKE_CURRENT_BINARY_DIR}/seeds)
file(MAKE_DIRECTORY ${seed_dir})
foreach(shader IN LISTS shaders)
  cmake_path(GET shader FILENAME name)
  set(plain ${seed_dir}/${name}.spv)
  set(optimized ${seed_dir}/${name}.optimized.spv)
  add_custom_command(
    OUTPUT ${plain} ${optimized}
    DEPENDS ${shader}
    COMMAND ${DOWNSHIFT_GLSLANG} --quiet --target-env vulkan1.3 ${shader} -o ${plain}
    COMMAND ${DOWNSHIFT_GLSLANG} --quiet --target-env vulkan1.1 -g0 ${shader} -o ${optimized}
    COMMAND ${DOWNSHIFT_SPIRV_OPT} -O ${optimized} -o ${optimized}
    VERBATIM)
  list(APPEND seeds ${plain} ${optimized})
endforeach()
add_custom_target(downshift_fuzz_seeds DEPENDS ${seeds})
add_dependencies(downshift_fuzz_targets downshift_fuzz_seeds)

downshift_add_test(fuzz SOURCES fuzz_test.cpp LIBRARIES downshift_fuzz_targets)
target_compile_definitions(fuzz_test PRIVATE
  DOWNSHIFT_SEED_DIR="${seed_dir}" DOWNSHIFT_FINDINGS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/findings")

if(DOWNSHIFT_SANITIZE MATCHES fuzzer)
  foreach(target IN ITEMS module settings profile)
    add_executable(fuzz_${target} libfuzzer.cpp)
    target_compile_definitions(fuzz_${target} PRIVATE DOWNSHIFT_FUZZ_TARGET=try_${target})
    target_link_libraries(fuzz_${target} PRIVATE downshift_fuzz_targets -fsanitize=fuzzer)
  endforeach()
endif()
