#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "samples/runtime/bindings.h"
#include "tests/support/gpu.h"

namespace downshift::test::draw {

// The options under which the current driver emulates draw parameters.
GpuOptions emulating(GpuOptions options = {});

#define DEVICE_COMMAND(device, name) \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr((device).handle(), #name))

struct Reads {
  bool bases = true;
  bool index = true;
};

enum class Build {
  whole,
  inline_code,
  vertex_input_library,  // And the shader in the final pipeline.
  shader_library,        // And the vertex input in the final pipeline.
  two_libraries,
  nested_libraries,
  shader_object,
  shader_binary,
};

struct ProgramSpec {
  Reads reads;
  Build build = Build::whole;
  bool has_dynamic_input = false;
  bool has_dynamic_strides = false;

  // The application's own attribute, one word. The stride counts only if it is not dynamic.
  uint32_t location = 0;
  uint32_t binding = 0;
  uint32_t stride = 4;
  // Gives every other location an attribute and a binding too, which the shader does not read.
  bool describes_all_locations = false;
};

// What one invocation saw. Parameters that its shader does not read are zero.
struct Sighting {
  uint32_t tag;  // From the push constants.
  uint32_t vertex;
  uint32_t instance;
  uint32_t base_vertex;
  uint32_t base_instance;
  uint32_t draw;
  uint32_t attribute;

  auto operator<=>(const Sighting&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Sighting& seen);

// Fills all the space that Vulkan promises, so that none is left for the layer.
using PushConstants = std::array<uint32_t, 32>;

// A vertex shader that appends a Sighting to the buffer at binding 0, after a word that counts
// them. `input` declares `uint attribute_value()`.
std::string witness_glsl(Reads reads, const std::string& input);

// A pipeline or shader object that runs a vertex shader on points, and rasterizes nothing.
class Program {
 public:
  // By default, the shader is a witness of the attribute in `spec`.
  Program(const runtime::Device& device, const runtime::Bindings& bindings, const ProgramSpec& spec,
          std::optional<runtime::Shader> shader = std::nullopt);

  const ProgramSpec& spec() const { return spec_; }
  const Words& code() const { return shader_.code; }
  void bind(VkCommandBuffer commands) const;

 private:
  VkPipeline add_pipeline(VkGraphicsPipelineLibraryFlagsEXT parts, VkPipelineCreateFlags flags,
                          const std::vector<VkPipeline>& libraries);
  void create_object();

  const runtime::Device* device_;
  const runtime::Bindings* bindings_;
  ProgramSpec spec_;
  runtime::Shader shader_;
  std::vector<runtime::Owned<VkPipeline>> pipelines_;  // The last is the one to bind.
  runtime::Owned<VkShaderEXT> object_;
};

}  // namespace downshift::test::draw
