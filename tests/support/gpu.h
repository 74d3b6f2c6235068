#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "passes/feature.h"
#include "passes/opt_in.h"
#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"
#include "tests/support/dumps.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"

namespace downshift::test {

struct GpuOptions {
  FeatureSet force_lower;
  OptInSet passes;
  std::optional<uint32_t> subgroup_size;
  std::map<std::string, std::string> settings;  // Any others, by name.
  uint32_t api_version = VK_API_VERSION_1_4;
  runtime::Robustness robustness = runtime::Robustness::off;
};

// The current driver as an application sees it through Downshift, with `validate` on and the
// Khronos validation layer beneath. When it goes out of scope, it fails the test for every warning
// or error that nobody took, and for every rewritten shader that still uses something that the
// driver lacks or that `force_lower` names.
class Gpu {
 public:
  explicit Gpu(const GpuOptions& options = {});
  ~Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  const runtime::Instance& instance() const { return *instance_; }
  const runtime::Device& device() const { return *device_; }
  const runtime::Abilities& presented() const { return device_->abilities(); }
  uint32_t lanes() const { return presented().subgroup.subgroupSize; }
  FeatureSet native_features() const { return native_features_; }

  // Runs a compute shader with `input` at binding 0, and returns the words at binding 1.
  Words compute(const runtime::Shader& shader, const Words& input, size_t output_words,
                runtime::Workgroups workgroups = {}) const;

  // What the driver got in place of `code`. Throws if the layer never saw it.
  std::vector<Words> lowered(const Words& code) const;
  bool rewrote(const Words& code) const { return !lowered(code).empty(); }

  // The assembly of the one shader that the driver got in place of `code`.
  std::string lowered_assembly(const Words& code) const;

  // For tests that expect messages: the ones so far, which then no longer fail the test.
  std::vector<std::string> take_messages();

 private:
  void check_dumps() const;

  FeatureSet native_features_;
  TemporaryFolder dump_dir_;
  std::mutex messages_mutex_;
  std::vector<std::string> messages_;
  std::optional<runtime::Instance> instance_;
  std::optional<runtime::Device> device_;
};

}  // namespace downshift::test
