#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layer/core/dispatch.h"
#include "layer/core/shared_map.h"
#include "passes/options.h"
#include "rewriter/shader_names.h"

namespace downshift::layer {

struct Device;

// Other builds of one pipeline or shader object. See alternates.cpp.
template <typename Handle>
struct Alternates {
  std::map<rewriter::Listing, Handle> builds;
  std::atomic<Handle> adopted{};  // Null until a name selects one.
};

// A shader that was lowered for an alternate, of which the log and the report have not heard.
struct UntoldShader {
  std::vector<uint32_t> words;
  std::optional<passes::Stage> stage;
};

// What is known of each object that the application may give a debug name.
struct NamedObjects {
  using Hashes = std::vector<std::string>;  // Of the shaders in it.

  SharedMap<VkShaderModule, const Hashes> modules;
  SharedMap<VkPipeline, const Hashes> pipelines;
  SharedMap<VkShaderEXT, const Hashes> shaders;

  SharedMap<VkPipeline, Alternates<VkPipeline>> pipeline_alternates;
  SharedMap<VkShaderEXT, Alternates<VkShaderEXT>> shader_alternates;
  SharedMap<std::string, const UntoldShader> untold;  // By hash.
};

// Whether `only_shaders` or `skip_shaders` may select a shader by a name that it does not have yet.
bool awaits_names(const Device& device);

// While this thread builds an alternate: where its name is assumed to be listed.
std::optional<rewriter::Listing> assumed_listing();

}  // namespace downshift::layer
