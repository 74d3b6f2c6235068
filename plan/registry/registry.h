#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// What vk.xml says about devices. generate.py makes the tables at build time.
namespace downshift::plan {

// Consecutive rows of one of the tables.
struct Rows {
  uint16_t first = 0;
  uint16_t count = 0;
};

// Counts from zero to fact_count(), in the order of the facts' names.
enum class FactId : uint16_t { none = 0xFFFF };

// A number in a feature or property struct. Vulkan 1.0's structs have no sType, so their members
// are named through VkPhysicalDeviceFeatures2 and VkPhysicalDeviceProperties2.
struct Member {
  VkStructureType structure{};
  uint32_t offset = 0;
  uint32_t size = 0;
  std::string_view path;  // As in C: "properties.limits.maxComputeWorkGroupSize[0]".
  FactId fact = FactId::none;

  // The value's bits, extended with zeros.
  uint64_t read(const void* from) const;
  void write(void* to, uint64_t value) const;
};

// A device has a Vulkan version, an extension, or some bits of a fact.
struct Term {
  enum class Kind : uint8_t { version, extension, flag };

  Kind kind;
  uint16_t index = 0;  // Into device_extensions(), or a FactId.
  uint32_t value = 0;  // The version, or the bits.
};

// Holds if all its terms do.
struct Clause : Rows {
  std::span<const Term> terms() const;
};

// Holds if any of its clauses does.
struct Condition : Rows {
  std::span<const Clause> clauses() const;
};

// Which physical-device query fills a struct in.
enum class StructRole : uint8_t { features, properties, other };

struct StructInfo {
  VkStructureType type;
  uint32_t size;
  StructRole role;
  Condition available;
  Rows member_indices;
  std::string_view name;
};

enum class ValueType : uint8_t { boolean, natural, integer, real, enumerant, flags };

// Which of two values of a fact makes the more capable device.
enum class Order : uint8_t {
  higher,
  lower,         // As for an alignment.
  superset,      // Of flags.
  independence,  // A VkShaderFloatControlsIndependence, whose values are out of order.
  exact,         // Neither: it describes how the driver behaves.
  identity,      // Neither: it says who made the device.
  drivers_own,   // Neither, and only the real value works, as for the size of a descriptor.
};

enum class EnumId : uint8_t { format, format_feature, format_feature2, image_layout };

// One thing that a device reports.
struct FactInfo {
  std::string_view name;  // As "shaderInt64" or "maxComputeWorkGroupSize[0]".
  Rows members;
  StructRole role;
  ValueType type;
  Order order;
  EnumId enumeration;  // Of an enumerant or flags.

  // Every member that reports it. That of a VkPhysicalDeviceVulkan1x struct is last.
  std::span<const Member> aliases() const;
};

struct Enumerant {
  std::string_view name;
  uint64_t value;
  bool is_alias;
};

struct EnumInfo {
  std::string_view prefix;  // As "VK_SHADER_STAGE_".
  Rows rows;

  std::span<const Enumerant> enumerants() const;  // Sorted by name.
};

// A device that meets `when` must also meet `needs`. The terms of `when` go from the most specific
// to the least: flags, extensions, versions.
struct Requirement {
  Clause when;
  Condition needs;
};

struct FormatInfo {
  VkFormat format;
  Condition available;
};

struct CommandInfo {
  std::string_view name;
  Condition available;
};

size_t fact_count();
const FactInfo& info_of(FactId fact);
// Several extensions may use one name. The most standard comes first.
std::vector<FactId> facts_named(std::string_view name);

// Null for a struct that is newer than the headers, or private to another layer.
const StructInfo* find_struct_info(VkStructureType type);
// A feature or property struct, by any of its names.
const StructInfo* find_struct_info(std::string_view name);
// None, unless it is a feature or property struct.
std::vector<const Member*> members_of(VkStructureType type);
FactId fact_at(VkStructureType type, uint32_t offset);

const EnumInfo& info_of(EnumId enumeration);

std::span<const std::string_view> device_extensions();  // Sorted.
std::optional<uint16_t> index_of_extension(std::string_view name);
bool is_instance_extension(std::string_view name);

std::span<const Requirement> requirements();
std::span<const FormatInfo> all_formats();
std::span<const CommandInfo> all_commands();

// What a device needs for each of these. Nothing if the registry does not have it.
std::optional<Condition> condition_for_capability(uint32_t spirv_capability);
std::optional<Condition> condition_for_spirv_extension(std::string_view name);

}  // namespace downshift::plan
