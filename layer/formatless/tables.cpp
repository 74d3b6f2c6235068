#include "layer/formatless/tables.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "plan/features/formatless_reads.h"

namespace downshift::layer::formatless {
namespace {

// The most that a device may ask of a storage buffer's offset.
constexpr VkDeviceSize table_alignment = 256;
constexpr VkDeviceSize smallest_table_buffer = VkDeviceSize{256} << 10;

template <typename Command>
Command beneath(const Device& device, const char* name) {
  return reinterpret_cast<Command>(device.command_beneath(name));
}

// `at` is a VkDescriptorImageInfo or a VkBufferView, which a template need not align.
uint32_t code_at(const Tables& tables, VkDescriptorType type, const std::byte* at) {
  const FormatCode* code = nullptr;
  if (type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE) {
    VkDescriptorImageInfo info{};
    std::memcpy(&info, at, sizeof info);
    code = tables.image_views.find(info.imageView);
  } else {
    VkBufferView view = VK_NULL_HANDLE;
    std::memcpy(static_cast<void*>(&view), at, sizeof(VkBufferView));
    code = tables.buffer_views.find(view);
  }
  return static_cast<uint32_t>(code ? *code : FormatCode::unknown);
}

void note_entry(const Tables& tables, const VkDescriptorUpdateTemplateEntry& entry,
                const void* data, const TableShape& shape, Table table) {
  const Table codes = codes_from(shape, table, entry.dstBinding, entry.dstArrayElement);
  for (size_t i = 0; i < std::min<size_t>(entry.descriptorCount, codes.size()); ++i) {
    codes[i] = code_at(tables, entry.descriptorType,
                       static_cast<const std::byte*>(data) + entry.offset + i * entry.stride);
  }
}

}  // namespace

TableMemory::Owned TableMemory::allocate(uint32_t words) {
  const VkDeviceSize size =
      std::bit_ceil(std::max(VkDeviceSize{words} * sizeof(uint32_t), table_alignment));
  const std::scoped_lock lock(mutex_);
  std::list<Range>& available = free_[size];
  if (available.empty()) {
    const MappedBuffer& buffer = buffers_.emplace_back(
        device_, MappedBuffer::Request{.size = std::max(size, smallest_table_buffer),
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                       .purpose = "the formats of storage images"});
    for (VkDeviceSize offset = 0; offset < buffer.bytes().size(); offset += size) {
      auto* first = reinterpret_cast<uint32_t*>(&buffer.bytes()[offset]);
      available.push_back({{buffer.handle(), offset, size}, {first, size / sizeof(uint32_t)}});
    }
  }
  // Ranges move between lists, so that giving one back cannot fail.
  const auto range = available.begin();
  taken_.splice(taken_.end(), available, range);
  std::ranges::fill(range->words, 0);
  return {&*range, [this, range, &available](const Range* /*same*/) {
            const std::scoped_lock returning(mutex_);
            available.splice(available.begin(), taken_, range);
          }};
}

VkDescriptorBufferInfo TableMemory::intern(const std::vector<uint32_t>& contents) {
  const std::scoped_lock lock(mutex_);
  Owned& range = interned_[contents];
  if (!range) {
    range = allocate(static_cast<uint32_t>(contents.size()));
    std::ranges::copy(contents, range->words.begin());
  }
  return range->descriptor;
}

Tables::Tables(const Device& device)
    : update_sets(beneath<PFN_vkUpdateDescriptorSets>(device, "vkUpdateDescriptorSets")),
      push_set(either(beneath<PFN_vkCmdPushDescriptorSet>(device, "vkCmdPushDescriptorSetKHR"),
                      beneath<PFN_vkCmdPushDescriptorSet>(device, "vkCmdPushDescriptorSet"))),
      memory(device) {}

bool is_needed_for(const plan::Plan& plan, const VkDeviceCreateInfo& info) {
  const plan::Flag feature =
      DOWNSHIFT_FLAG(Features2, features.shaderStorageImageReadWithoutFormat);
  return emulates_formatless_reads(plan) &&
         (plan.presented.api_version() >= VK_API_VERSION_1_3 || enables(info, feature.fact) ||
          enables(info, VK_KHR_FORMAT_FEATURE_FLAGS_2_EXTENSION_NAME));
}

Table codes_from(const TableShape& shape, Table table, uint32_t binding, uint32_t element) {
  if (binding >= shape.starts.size() || shape.starts[binding] == 0) {
    return {};
  }
  return table.first(shape.words)
      .subspan(std::min<size_t>(size_t{shape.starts[binding]} + element, shape.words));
}

void note_write(const Tables& tables, const VkWriteDescriptorSet& write, const TableShape& shape,
                Table table) {
  if (!is_storage_view(write.descriptorType)) {
    return;
  }
  const bool is_image = write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
  const void* views = is_image ? static_cast<const void*>(write.pImageInfo)
                               : static_cast<const void*>(write.pTexelBufferView);
  note_entry(tables,
             {write.dstBinding, write.dstArrayElement, write.descriptorCount, write.descriptorType,
              0, is_image ? sizeof(VkDescriptorImageInfo) : sizeof(VkBufferView)},
             views, shape, table);
}

void note_template(const Tables& tables, VkDescriptorUpdateTemplate which, const void* data,
                   const TableShape& shape, Table table) {
  if (const UpdateTemplate* known = tables.templates.find(which)) {
    for (const VkDescriptorUpdateTemplateEntry& entry : known->entries) {
      note_entry(tables, entry, data, shape, table);
    }
  }
}

VkWriteDescriptorSet table_write(VkDescriptorSet set, const VkDescriptorBufferInfo& table) {
  return {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = set,
          .dstBinding = passes::formatless::table_binding,
          .descriptorCount = 1,
          .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
          .pBufferInfo = &table};
}

}  // namespace downshift::layer::formatless
