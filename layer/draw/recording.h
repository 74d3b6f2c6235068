#pragma once

#include <optional>
#include <span>
#include <vector>

#include "layer/draw/parameter_memory.h"
#include "layer/draw/vertex_input.h"

namespace downshift::layer::draw {

struct Emulation;

// What the draws of a pipeline or a vertex shader object need. By default, nothing.
struct Program {
  Inputs inputs;
  std::optional<Route> route;  // Absent while vertex input is dynamic state.
  bool has_dynamic_strides = false;

  bool operator==(const Program&) const = default;
};

// The arguments of vkCmdBindVertexBuffers2.
struct VertexBuffers {
  uint32_t first;
  uint32_t count;
  const VkBuffer* buffers;
  const VkDeviceSize* offsets;
  const VkDeviceSize* sizes = nullptr;
  const VkDeviceSize* strides = nullptr;
};

// Supplies draw parameters to the draws of one command buffer.
//
// The first draw that needs the values borrows two vertex bindings, and dynamic vertex input if
// that is in use. The application's state is restored before any command that depends on it.
class Recording {
 public:
  Recording(Emulation& emulation, VkCommandBuffer handle);

  Emulation& emulation() const { return emulation_; }
  VkCommandBuffer handle() const { return handle_; }

  void begin();
  // Secondary command buffers leave all bound state undefined.
  void forget_state();

  // Each of these goes before the application's command.
  void will_bind(const Program& program);
  void will_bind(const VertexBuffers& buffers);
  void will_set(std::span<const VkVertexInputBindingDescription2EXT> bindings,
                std::span<const VkVertexInputAttributeDescription2EXT> attributes);

  bool needs_values() const { return !program_.inputs.empty(); }

  // Sets the values of the next draw. `bases` is BaseVertex and BaseInstance, or where the device
  // will find them. Throws Refusal.
  template <typename Bases>
  void supply(Bases bases, uint32_t draw_index) {
    if (!needs_values()) {
      return;
    }
    if (!is_borrowing_) {
      borrow();
    }
    feed(bases_, bases);
    feed(index_, WordPair{draw_index});
  }

  // For vkEndCommandBuffer to report, since other commands return nothing.
  VkResult failure = VK_SUCCESS;

 private:
  // What the application last set for a vertex binding.
  struct OwnBinding {
    std::optional<BufferPosition> position;
    std::optional<VkDeviceSize> size;
    std::optional<VkDeviceSize> stride;  // Unless vkCmdSetVertexInputEXT has set it since.
  };

  struct BorrowedBinding {
    uint32_t number;
    std::optional<WordPair> value;  // What it holds, where the host knows.
  };
  using Input = std::optional<BorrowedBinding>;

  void borrow();
  void give_back();
  void restore(uint32_t number) const;
  void set_vertex_input(const DynamicVertexInput& input) const;
  void feed(Input& input, WordPair value);
  void feed(Input& input, BufferPosition position) const;
  OwnBinding& own_binding(uint32_t number);

  Emulation& emulation_;
  VkCommandBuffer handle_;
  ParameterWriter writer_;

  Program program_;
  std::vector<OwnBinding> own_bindings_;
  DynamicVertexInput own_input_;

  bool is_borrowing_ = false;
  Input bases_;
  Input index_;
  DynamicVertexInput edited_input_;  // A member only so that its memory is used again.
};

}  // namespace downshift::layer::draw
