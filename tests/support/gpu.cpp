#include "tests/support/gpu.h"

#include <gtest/gtest.h>

#include <utility>

#include "passes/ir/binary/tools.h"
#include "tests/support/features.h"

namespace downshift::test {

Gpu::Gpu(const GpuOptions& options) : native_features_(driver_features() - options.force_lower) {
  runtime::Layer downshift{downshift_layer, options.settings};
  downshift.settings.insert({{"force_lower", to_list(options.force_lower)},
                             {"passes", to_list(options.passes)},
                             {"imitate", "shaders"},
                             {"validate", "true"},
                             {"dump_dir", dump_dir_.path()}});
  if (options.subgroup_size) {
    downshift.settings["subgroup_size"] = std::to_string(*options.subgroup_size);
  }
  const auto remember = [this](std::string_view message) {
    const std::scoped_lock lock(messages_mutex_);
    messages_.emplace_back(message);
  };
  // Layers named here, unlike those in the environment, must load or creation fails.
  instance_.emplace(
      runtime::InstanceOptions{options.api_version, {downshift, {validation_layer}}, remember});
  device_.emplace(*instance_, options.robustness);
}

Gpu::~Gpu() {
  // The validation layer reports leaks while these are destroyed.
  device_.reset();
  instance_.reset();
  for (const std::string& message : messages_) {
    ADD_FAILURE() << message;
  }
  EXPECT_NO_THROW(check_dumps());
}

Words Gpu::compute(const runtime::Shader& shader, const Words& input, size_t output_words,
                   runtime::Workgroups workgroups) const {
  const runtime::Buffer in(device(), input.empty() ? Words{0} : input);
  const runtime::Buffer out(device(), output_words * sizeof(uint32_t));
  runtime::Kernel(device(), shader, {.buffers = {in, out}}).dispatch(workgroups);
  return out.read();
}

std::vector<Words> Gpu::lowered(const Words& code) const {
  for (const Dump& dump : read_dumps(dump_dir_.path())) {
    if (dump.original == code) {
      return dump.lowered;
    }
  }
  throw std::runtime_error("the layer never saw this shader");
}

std::string Gpu::lowered_assembly(const Words& code) const {
  const std::vector<Words> variants = lowered(code);
  if (variants.size() != 1) {
    throw std::runtime_error("the shader has " + std::to_string(variants.size()) +
                             " lowered forms");
  }
  return ir::disassemble(variants.front());
}

std::vector<std::string> Gpu::take_messages() {
  const std::scoped_lock lock(messages_mutex_);
  return std::exchange(messages_, {});
}

// A capable driver runs what a weak one would refuse, so correct results do not show this.
void Gpu::check_dumps() const {
  for (const Dump& dump : read_dumps(dump_dir_.path())) {
    for (const Words& module : dump.lowered) {
      EXPECT_EQ(to_list(features_used_by(module) - native_features_), "")
          << "are still in the lowered shader " << dump.hash;
    }
  }
}

}  // namespace downshift::test
