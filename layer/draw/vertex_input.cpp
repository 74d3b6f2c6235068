#include "layer/draw/vertex_input.h"

#include <algorithm>
#include <string>

#include "layer/core/hook.h"

namespace downshift::layer::draw {
namespace {

// The highest number below `end` that no item has as this member.
template <typename Item>
std::optional<uint32_t> highest_unused(const std::vector<Item>& items, uint32_t Item::* member,
                                       uint32_t end) {
  while (end-- > 0) {
    if (std::ranges::find(items, end, member) == items.end()) {
      return end;
    }
  }
  return std::nullopt;
}

template <typename Description>
Description blank() {
  Description description{};
  if constexpr (requires { description.sType; }) {
    description.sType = plan::structure_type<Description>;
  }
  if constexpr (requires { description.divisor; }) {
    description.divisor = 1;
  }
  return description;
}

}  // namespace

template <typename Binding, typename Attribute>
std::vector<Slot> VertexInput<Binding, Attribute>::add(const Inputs& inputs, VertexLimits limits) {
  // Lowering picked locations that the shader does not read, so their attributes can be replaced.
  std::erase_if(attributes, [&](const Attribute& attribute) {
    return attribute.location == inputs.bases || attribute.location == inputs.index;
  });

  std::vector<Slot> slots;
  for (const std::optional<uint32_t>& location : {inputs.bases, inputs.index}) {
    const auto number = highest_unused(attributes, &Attribute::binding, limits.bindings);
    if (!location || !number) {
      continue;
    }
    std::erase_if(bindings, [&](const Binding& binding) { return binding.binding == number; });
    Binding& binding = bindings.emplace_back(blank<Binding>());
    binding.binding = *number;
    binding.inputRate = VK_VERTEX_INPUT_RATE_VERTEX;
    Attribute& attribute = attributes.emplace_back(blank<Attribute>());
    attribute.location = *location;
    attribute.binding = *number;
    attribute.format = VK_FORMAT_R32G32_UINT;
    slots.push_back({*location, *number});
  }
  return slots;
}

template <typename Binding, typename Attribute>
Inputs VertexInput<Binding, Attribute>::likely_inputs(VertexLimits limits) const {
  const auto first = highest_unused(attributes, &Attribute::location, limits.attributes);
  return {first, highest_unused(attributes, &Attribute::location, first.value_or(0))};
}

template struct VertexInput<VkVertexInputBindingDescription, VkVertexInputAttributeDescription>;
template struct VertexInput<VkVertexInputBindingDescription2EXT,
                            VkVertexInputAttributeDescription2EXT>;

Route route_for(const Inputs& inputs, const std::vector<Slot>& slots) {
  const auto binding_at = [&](std::optional<uint32_t> location) -> std::optional<uint32_t> {
    if (!location) {
      return std::nullopt;
    }
    const auto slot = std::ranges::find(slots, *location, &Slot::location);
    if (slot == slots.end()) {
      throw Refusal(VK_ERROR_UNKNOWN,
                    "emulated draw_parameters must reach the vertex shader at location " +
                        std::to_string(*location) +
                        ", but the vertex input state leaves no room for it; try describing only "
                        "the attributes that the shader reads, in fewer bindings");
    }
    return slot->binding;
  };
  return {binding_at(inputs.bases), binding_at(inputs.index)};
}

}  // namespace downshift::layer::draw
