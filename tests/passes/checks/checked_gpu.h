#pragma once

#include <string>
#include <vector>

#include "tests/support/gpu.h"

namespace downshift::test {

// Runs shaders under the checks, and holds the findings to what comments in the source say:
//
//   o[0] = 1 << n;  // finds undefined: shifts a 32-bit value by 33
//
// Each such line must have a finding of that check, whose message has that text, and there must be
// no other finding. "may find" allows one that depends on the order in which the driver runs
// things. Code under `#if FAULTY` has a corrected twin, in which the comments do not count.
//
// A source starts at line 1, after a prelude that declares `inp` at binding 0, where inp[i] is i,
// and at binding 1 `o`, or `f` for floats, which start as zeros.
class CheckedGpu : public Gpu {
 public:
  enum class Twin { faulty, corrected };

  struct Run {
    Twin twin = Twin::faulty;
    uint32_t workgroups = 1;
    runtime::DebugInfo debug_info = runtime::DebugInfo::lines;
    runtime::SpirvVersion version = runtime::SpirvVersion::v1_5;
    bool optimize = false;
  };

  static constexpr size_t input_words = 8192;
  static constexpr size_t output_words = 256;

  explicit CheckedGpu(GpuOptions options = {});

  // These return `o`.
  Words run(const std::string& compute, const Run& how);
  Words run(const std::string& compute) { return run(compute, {}); }
  // One triangle on 8 by 8 pixels. Without a vertex shader, it covers them all.
  Words draw(const std::string& vertex, const std::string& fragment, Twin twin = Twin::faulty);

  // The same without a look at the findings, which take_messages() then has.
  Words run_unjudged(const std::string& compute, const Run& how);

 private:
  void judge(const std::string& source, Twin twin);
};

std::vector<float> as_floats(const Words& words, size_t count);
Words first_words(const Words& words, size_t count);

}  // namespace downshift::test
