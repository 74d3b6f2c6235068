// Every feature's hooks, in the order in which they see a command.

#include "layer/core/hook.h"
#include "layer/imitation/imitation.h"

namespace downshift::layer {
namespace {

std::vector<Hook> numbered(std::initializer_list<std::span<const Hook>> lists) {
  std::vector<Hook> all;
  for (const std::span<const Hook> list : lists) {
    for (const Hook& hook : list) {
      *hook.index = all.size();
      all.push_back(hook);
    }
  }
  return all;
}

}  // namespace

std::span<const Hook> all_instance_hooks() {
  static const NeverDestroyed<std::vector<Hook>> hooks(numbered({
      messenger_hooks(),
      query_hooks(),
      imitation::format_query_hooks(),
      imitation::queue_query_hooks(),
      imitation::copy_layout_hooks(),
      formatless::format_query_hooks(),
      device_creation_hooks(),
      instance_hooks(),
  }));
  return hooks.value;
}

std::span<const Hook> all_device_hooks() {
  static const NeverDestroyed<std::vector<Hook>> hooks(numbered({
      imitation::image_hooks(),  // First, to see objects as the application describes them.
      imitation::layout_hooks(),
      imitation::pipeline_cache_hooks(),
      name_hooks(),
      alternate_hooks(),
      shader_module_hooks(),
      pipeline_hooks(),
      shader_object_hooks(),
      empty_export_hooks(),
      formatless::view_hooks(),
      plane_view_hooks(),
      formatless::layout_hooks(),
      formatless::set_hooks(),
      formatless::push_hooks(),
      ranges::buffer_hooks(),
      ranges::descriptor_hooks(),
      ranges::template_hooks(),
      draw::argument_buffer_hooks(),
      draw::program_hooks(),
      draw::command_buffer_hooks(),
      draw::bound_state_hooks(),
      draw::draw_hooks(),
      draw::synchronization_hooks(),
      wait_hooks(),
      submission_hooks(),
      device_hooks(),  // Last, since it destroys the state that the others use.
  }));
  return hooks.value;
}

}  // namespace downshift::layer
