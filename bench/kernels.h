#pragma once

#include <map>
#include <optional>
#include <string>

#include "bench/compare.h"
#include "samples/runtime/compute.h"

namespace downshift::bench {

// Times a dispatch of each: by timestamps on the system's GPU, and otherwise by CPU time.
void compare_dispatches(benchmark::State& state, const runtime::Kernel& baseline,
                        const runtime::Kernel& subject, runtime::Workgroups workgroups,
                        std::optional<double> target = {});

struct KernelComparison {
  std::string driver;
  std::map<std::string, std::string> settings;
  std::string glsl;  // Writes words at binding 0.
  size_t output_words;
  runtime::Workgroups workgroups;
  std::optional<double> target;
  uint32_t descriptors = 1;  // More make binding 0 an array, with the one buffer in every element.
};

// Times a compute shader through the layer against the same on the bare driver. Throws unless the
// layer rewrote it and both wrote the same words.
void compare_kernels(benchmark::State& state, const KernelComparison& comparison);

// Times making its pipeline instead, lowering included. Lavapipe compiles at the first dispatch, so
// one workgroup is run as well.
void compare_compilation(benchmark::State& state, const KernelComparison& comparison);

}  // namespace downshift::bench
