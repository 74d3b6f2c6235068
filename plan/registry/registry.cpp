#include "plan/registry/registry.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "plan/device/vulkan_structs.h"

namespace downshift::plan {
namespace {

template <typename Key, typename Value>
struct Keyed {
  Key key;
  Value value;
};

// The type of each table's rows.
namespace row {
using members = Member;
using facts = FactInfo;
using member_indices = uint16_t;
using terms = Term;
using clauses = Clause;
using structs = StructInfo;
using struct_names = Keyed<std::string_view, VkStructureType>;
using enums = EnumInfo;
using enumerants = Enumerant;
using requirements = Requirement;
using capabilities = Keyed<uint32_t, Condition>;
using spirv_extensions = Keyed<std::string_view, Condition>;
using extensions = std::string_view;
using instance_extensions = std::string_view;
using commands = CommandInfo;
using formats = FormatInfo;
}  // namespace row

namespace table {
using namespace std::string_view_literals;
// NOLINTBEGIN(bugprone-macro-parentheses, modernize-avoid-c-arrays)
#define REGISTRY_TABLE(name) constexpr row::name name[]
#define REGISTRY_MEMBER(Struct, path, fact)                                                     \
  {                                                                                             \
    structure_type<Struct>, offsetof(Struct, path), sizeof(Struct{}.path), #path ""sv, FactId { \
      fact                                                                                      \
    }                                                                                           \
  }
#include "registry_tables.inc"
// NOLINTEND(bugprone-macro-parentheses, modernize-avoid-c-arrays)
}  // namespace table

auto slice(const auto& table, Rows rows) {
  return std::span(table).subspan(rows.first, rows.count);
}

template <typename Key, typename Value>
std::optional<Value> look_up(std::span<const Keyed<Key, Value>> sorted, Key key) {
  const auto found = std::ranges::lower_bound(sorted, key, {}, &Keyed<Key, Value>::key);
  return found != sorted.end() && found->key == key ? std::optional(found->value) : std::nullopt;
}

template <typename Word>
uint64_t load(const std::byte* from) {
  Word word = 0;
  std::memcpy(&word, from, sizeof word);
  return word;
}

template <typename Word>
void store(std::byte* to, uint64_t value) {
  const auto word = static_cast<Word>(value);
  std::memcpy(to, &word, sizeof word);
}

}  // namespace

uint64_t Member::read(const void* from) const {
  const std::byte* address = static_cast<const std::byte*>(from) + offset;
  if (size == sizeof(uint8_t)) {
    return load<uint8_t>(address);
  }
  return size == sizeof(uint32_t) ? load<uint32_t>(address) : load<uint64_t>(address);
}

void Member::write(void* to, uint64_t value) const {
  std::byte* address = static_cast<std::byte*>(to) + offset;
  if (size == sizeof(uint8_t)) {
    store<uint8_t>(address, value);
  } else if (size == sizeof(uint32_t)) {
    store<uint32_t>(address, value);
  } else {
    store<uint64_t>(address, value);
  }
}

std::span<const Term> Clause::terms() const {
  return slice(table::terms, *this);
}

std::span<const Clause> Condition::clauses() const {
  return slice(table::clauses, *this);
}

std::span<const Member> FactInfo::aliases() const {
  return slice(table::members, members);
}

std::span<const Enumerant> EnumInfo::enumerants() const {
  return slice(table::enumerants, rows);
}

size_t fact_count() {
  return std::size(table::facts);
}

const FactInfo& info_of(FactId fact) {
  static constexpr FactInfo nothing = {.role = StructRole::other, .order = Order::drivers_own};
  return fact == FactId::none ? nothing : table::facts[static_cast<size_t>(fact)];
}

std::vector<FactId> facts_named(std::string_view name) {
  std::vector<FactId> found;
  for (const FactInfo& fact : std::ranges::equal_range(table::facts, name, {}, &FactInfo::name)) {
    found.push_back(static_cast<FactId>(&fact - std::begin(table::facts)));
  }
  return found;
}

const StructInfo* find_struct_info(VkStructureType type) {
  const auto* found = std::ranges::lower_bound(table::structs, type, {}, &StructInfo::type);
  return found != std::end(table::structs) && found->type == type ? found : nullptr;
}

const StructInfo* find_struct_info(std::string_view name) {
  const auto type = look_up<std::string_view, VkStructureType>(table::struct_names, name);
  return type ? find_struct_info(*type) : nullptr;
}

std::vector<const Member*> members_of(VkStructureType type) {
  std::vector<const Member*> members;
  if (const StructInfo* info = find_struct_info(type)) {
    for (const uint16_t index : slice(table::member_indices, info->member_indices)) {
      members.push_back(&table::members[index]);
    }
  }
  return members;
}

FactId fact_at(VkStructureType type, uint32_t offset) {
  const StructInfo* info = find_struct_info(type);
  const auto indices = slice(table::member_indices, info ? info->member_indices : Rows{});
  const auto offset_of = [](uint16_t index) { return table::members[index].offset; };
  const auto found = std::ranges::lower_bound(indices, offset, {}, offset_of);
  return found != indices.end() && offset_of(*found) == offset ? table::members[*found].fact
                                                               : FactId::none;
}

const EnumInfo& info_of(EnumId enumeration) {
  return table::enums[static_cast<size_t>(enumeration)];
}

std::span<const std::string_view> device_extensions() {
  return table::extensions;
}

std::optional<uint16_t> index_of_extension(std::string_view name) {
  const auto* found = std::ranges::lower_bound(table::extensions, name);
  if (found == std::end(table::extensions) || *found != name) {
    return std::nullopt;
  }
  return static_cast<uint16_t>(found - std::begin(table::extensions));
}

bool is_instance_extension(std::string_view name) {
  return std::ranges::binary_search(table::instance_extensions, name);
}

std::span<const Requirement> requirements() {
  return table::requirements;
}

std::span<const FormatInfo> all_formats() {
  return table::formats;
}

std::span<const CommandInfo> all_commands() {
  return table::commands;
}

std::optional<Condition> condition_for_capability(uint32_t spirv_capability) {
  return look_up<uint32_t, Condition>(table::capabilities, spirv_capability);
}

std::optional<Condition> condition_for_spirv_extension(std::string_view name) {
  return look_up<std::string_view, Condition>(table::spirv_extensions, name);
}

}  // namespace downshift::plan
