#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

#include "layer/core/hook.h"
#include "layer/memory/mapped_buffer.h"
#include "passes/formatless/format_table.h"

// Keeps the format tables of passes/formatless/format_table.h. The application's descriptors reach
// the driver as they are. The layer only watches them being written, and notes each view's format
// in host-visible memory, so a change after binding needs no descriptor of ours to change.
namespace downshift::layer::formatless {

using passes::formatless::FormatCode;
using Table = std::span<uint32_t>;

// What a set layout with storage images or storage texel buffers makes of its sets.
struct TableShape {
  std::vector<uint32_t> starts;    // By binding, and zero for one of another kind.
  uint32_t words = 0;              // With the starts.
  const char* obstacle = nullptr;  // Why its sets can have no table, as the end of a sentence.
};

using SharedShape = std::shared_ptr<const TableShape>;

struct UpdateTemplate {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;  // Only those that may hold views.
  VkPipelineBindPoint bind_point;
};

// Hands out host-visible ranges of storage buffers. What is given back is used again.
class TableMemory {
 public:
  struct Range {
    VkDescriptorBufferInfo descriptor;
    Table words;
  };
  using Owned = std::shared_ptr<const Range>;

  explicit TableMemory(const Device& device) : device_(device) {}

  Owned allocate(uint32_t words);  // Throws Refusal.
  // One that lasts as long as the device, and is shared by all who ask for these contents.
  VkDescriptorBufferInfo intern(const std::vector<uint32_t>& contents);

 private:
  const Device& device_;
  std::recursive_mutex mutex_;
  std::list<MappedBuffer> buffers_;
  std::map<VkDeviceSize, std::list<Range>> free_;  // By size.
  std::list<Range> taken_;
  std::map<std::vector<uint32_t>, Owned> interned_;
};

struct SetTable {
  SharedShape shape;
  TableMemory::Owned range;
};

// What a command buffer has pushed so far, by bind point and set.
using PushedTables = std::map<std::pair<VkPipelineBindPoint, uint32_t>, std::vector<uint32_t>>;

struct Tables {
  explicit Tables(const Device& device);

  const PFN_vkUpdateDescriptorSets update_sets;
  const PFN_vkCmdPushDescriptorSet push_set;  // Null unless push descriptors are enabled.
  TableMemory memory;
  SharedMap<VkImageView, const FormatCode> image_views;
  SharedMap<VkBufferView, const FormatCode> buffer_views;
  SharedMap<VkDescriptorSetLayout, const SharedShape> set_layouts;
  SharedMap<VkPipelineLayout, const std::vector<SharedShape>> pipeline_layouts;
  SharedMap<VkDescriptorUpdateTemplate, const UpdateTemplate> templates;
  SharedMap<VkDescriptorPool, std::set<VkDescriptorSet>> pools;
  SharedMap<VkDescriptorSet, const SetTable> sets;
  SharedMap<VkCommandBuffer, PushedTables> pushed;
};

// Whether the feature is emulated, and the application may use it: by enabling it, or through the
// format features of Vulkan 1.3.
bool is_needed_for(const plan::Plan& plan, const VkDeviceCreateInfo& info);

inline bool keeps_tables(const Device& device) {
  return device.format_tables != nullptr;
}

// Whether a descriptor of this type is a view that shaders can read without a format.
constexpr bool is_storage_view(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
}

constexpr bool may_be_storage_view(VkDescriptorType type) {
  return is_storage_view(type) || type == VK_DESCRIPTOR_TYPE_MUTABLE_EXT;
}

// The codes from one element of a binding to the end of the table, since a write may run on into
// the next bindings. Empty if the binding is of another kind.
Table codes_from(const TableShape& shape, Table table, uint32_t binding, uint32_t element);

void note_write(const Tables& tables, const VkWriteDescriptorSet& write, const TableShape& shape,
                Table table);
void note_template(const Tables& tables, VkDescriptorUpdateTemplate which, const void* data,
                   const TableShape& shape, Table table);

// The write that puts a table at its binding.
VkWriteDescriptorSet table_write(VkDescriptorSet set, const VkDescriptorBufferInfo& table);

// Keeps `value` for an object that the driver has just made. If that fails, the object goes.
template <typename Handle, typename Value>
void remember(const Device& device, SharedMap<Handle, Value>& map, Handle made,
              std::remove_const_t<Value> value, const char* destroy_command,
              const VkAllocationCallbacks* allocator) {
  const UndoOnThrow undo([&] {
    using Destroy = void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*);
    if (const auto destroy = reinterpret_cast<Destroy>(device.command_beneath(destroy_command))) {
      destroy(device.next.handle, made, allocator);
    }
  });
  map.insert(made, std::make_unique<Value>(std::move(value)));
}

// The hook for the command that destroys an object of `map`, which is a member of Tables.
template <auto map, typename Handle>
void forget(Device& device, void(VKAPI_PTR* next)(VkDevice, Handle, const VkAllocationCallbacks*),
            VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  (*device.format_tables.*map).take(object);
  next(handle, object, allocator);
}

}  // namespace downshift::layer::formatless
