#pragma once

#include <map>
#include <set>

#include "tests/layer/draw/program.h"

namespace downshift::test::draw {

enum class Call {
  direct,
  indexed,
  indirect,
  indexed_indirect,
  multi,
  multi_indexed,
  multi_indexed_at_one_offset,
  byte_count,
};

// The calls that a device has.
std::vector<Call> calls_of(const runtime::Abilities& abilities);

// One draw. Calls that take one instance range for all their draws take the first's.
struct Draw {
  int32_t base_vertex = 0;  // Calls without indices take its magnitude.
  uint32_t base_instance = 0;
  uint32_t vertices = 2;
  uint32_t instances = 2;
};

// The buffers that programs draw from and write to, and what they ought to have seen.
class Scene {
 public:
  explicit Scene(const runtime::Device& device);

  const runtime::Device& device() const { return device_; }
  const runtime::Bindings& bindings() const { return bindings_; }
  // It is not a vertex buffer, as far as the application knows.
  const runtime::Buffer& arguments() const { return arguments_; }

  // Dynamic rendering with no attachments.
  static void render(VkCommandBuffer commands, const runtime::Commands& draws,
                     VkRenderingFlags flags = 0);

  // Fails the test unless the shaders saw exactly what was drawn. Then starts afresh.
  void check();

 private:
  friend class Recorder;

  // Appends to the argument buffer, and returns the offset.
  VkDeviceSize add_arguments(const Words& words);

  const runtime::Device& device_;
  runtime::Buffer log_;
  runtime::Buffer vertices_;
  runtime::Buffer indices_;
  runtime::Buffer arguments_;
  runtime::Bindings bindings_;
  VkDeviceSize arguments_used_ = 0;
  uint32_t last_tag_ = 0;
  std::set<Sighting> expected_;
};

// Records commands, and follows Vulkan's rules for the state that they leave. It sets no state that
// is still good, so that a layer which disturbs any is caught.
class Recorder {
 public:
  Recorder(Scene& scene, VkCommandBuffer commands);

  void bind(const Program& program);
  const ProgramSpec& spec() const { return program_->spec(); }
  void bind_vertices(uint32_t binding, uint32_t first_word, std::optional<uint32_t> stride = {});
  // Gives each location a binding, all with this stride.
  void set_vertex_input(const std::map<uint32_t, uint32_t>& bindings, uint32_t stride);

  // First sets whatever the program needs and does not have.
  void draw(Call call, std::vector<Draw> draws);

 private:
  void complete_state();
  void record(Call call, const std::vector<Draw>& draws);
  void record_indirect(Call call, const std::vector<Draw>& draws);
  void expect(const Draw& draw, uint32_t index, uint32_t first_vertex);

  Scene& scene_;
  VkCommandBuffer commands_;
  const Program* program_ = nullptr;
  std::map<uint32_t, uint32_t> first_words_;  // By binding.
  std::map<uint32_t, uint32_t> strides_;      // By binding, where they are dynamic state.
  std::map<uint32_t, uint32_t> described_;    // The binding of each location, likewise.
};

}  // namespace downshift::test::draw
