#include "layer/draw/recording.h"

#include "layer/draw/emulation.h"

namespace downshift::layer::draw {
namespace {

template <typename Value>
std::optional<Value> element(const Value* values, size_t index) {
  return values ? std::optional(values[index]) : std::nullopt;
}

template <typename Value>
const Value* pointer_to(const std::optional<Value>& value) {
  return value ? &*value : nullptr;
}

}  // namespace

Recording::Recording(Emulation& emulation, VkCommandBuffer handle)
    : emulation_(emulation), handle_(handle), writer_(emulation.memory) {}

void Recording::begin() {
  writer_.clear();
  failure = VK_SUCCESS;
  forget_state();
}

void Recording::forget_state() {
  program_ = {};
  own_bindings_.clear();
  own_input_.bindings.clear();
  own_input_.attributes.clear();
  is_borrowing_ = false;
}

void Recording::will_bind(const Program& program) {
  if (program != program_) {
    give_back();  // Now, while the state that it sets is still dynamic.
    program_ = program;
  }
}

void Recording::will_bind(const VertexBuffers& buffers) {
  const auto is_overwritten = [&](const Input& input) {
    return input && input->number - buffers.first < buffers.count;
  };
  if (is_borrowing_ && (is_overwritten(bases_) || is_overwritten(index_))) {
    give_back();
  }
  for (uint32_t i = 0; i < buffers.count; ++i) {
    OwnBinding& binding = own_binding(buffers.first + i);
    binding.position = {buffers.buffers[i], buffers.offsets[i]};
    binding.size = element(buffers.sizes, i);
    if (buffers.strides) {
      binding.stride = buffers.strides[i];
    }
  }
  // Of the two commands that set a stride, the later counts.
  for (size_t i = 0; buffers.strides && i < own_input_.bindings.size(); ++i) {
    VkVertexInputBindingDescription2EXT& described = own_input_.bindings[i];
    if (const uint32_t index = described.binding - buffers.first; index < buffers.count) {
      described.stride = static_cast<uint32_t>(buffers.strides[index]);
    }
  }
}

void Recording::will_set(std::span<const VkVertexInputBindingDescription2EXT> bindings,
                         std::span<const VkVertexInputAttributeDescription2EXT> attributes) {
  give_back();
  own_input_.bindings.assign(bindings.begin(), bindings.end());
  own_input_.attributes.assign(attributes.begin(), attributes.end());
  for (VkVertexInputBindingDescription2EXT& binding : own_input_.bindings) {
    binding.pNext = nullptr;
    own_binding(binding.binding).stride.reset();
  }
  for (VkVertexInputAttributeDescription2EXT& attribute : own_input_.attributes) {
    attribute.pNext = nullptr;
  }
}

void Recording::borrow() {
  Route route;
  if (program_.route) {
    route = *program_.route;
  } else {
    edited_input_ = own_input_;
    route = route_for(program_.inputs, edited_input_.add(program_.inputs, emulation_.limits));
    set_vertex_input(edited_input_);
  }
  bases_ = route.bases ? Input(BorrowedBinding{*route.bases}) : std::nullopt;
  index_ = route.index ? Input(BorrowedBinding{*route.index}) : std::nullopt;
  is_borrowing_ = true;
}

void Recording::give_back() {
  if (!is_borrowing_) {
    return;
  }
  is_borrowing_ = false;
  if (!program_.route) {
    set_vertex_input(own_input_);
  }
  for (const Input& input : {bases_, index_}) {
    if (input) {
      restore(input->number);
    }
  }
}

void Recording::restore(uint32_t number) const {
  if (number >= own_bindings_.size() || !own_bindings_[number].position) {
    return;
  }
  const auto& [position, size, own_stride] = own_bindings_[number];
  const VkDeviceSize* stride = program_.has_dynamic_strides ? pointer_to(own_stride) : nullptr;
  if (size || stride) {
    emulation_.bind_vertex_buffers2(handle_, number, 1, &position->buffer, &position->offset,
                                    pointer_to(size), stride);
  } else {
    emulation_.next.vkCmdBindVertexBuffers(handle_, number, 1, &position->buffer,
                                           &position->offset);
  }
}

void Recording::set_vertex_input(const DynamicVertexInput& input) const {
  emulation_.next.vkCmdSetVertexInputEXT(
      handle_, static_cast<uint32_t>(input.bindings.size()), input.bindings.data(),
      static_cast<uint32_t>(input.attributes.size()), input.attributes.data());
}

void Recording::feed(Input& input, WordPair value) {
  if (input && input->value != value) {
    feed(input, writer_.write(value));
    input->value = value;
  }
}

void Recording::feed(Input& input, BufferPosition position) const {
  if (!input) {
    return;
  }
  input->value.reset();
  // Dynamic vertex input has set the stride already.
  if (program_.has_dynamic_strides && program_.route) {
    constexpr VkDeviceSize stride = 0;
    emulation_.bind_vertex_buffers2(handle_, input->number, 1, &position.buffer, &position.offset,
                                    nullptr, &stride);
  } else {
    emulation_.next.vkCmdBindVertexBuffers(handle_, input->number, 1, &position.buffer,
                                           &position.offset);
  }
}

Recording::OwnBinding& Recording::own_binding(uint32_t number) {
  if (number >= own_bindings_.size()) {
    own_bindings_.resize(size_t{number} + 1);
  }
  return own_bindings_[number];
}

}  // namespace downshift::layer::draw
