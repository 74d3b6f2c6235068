#include "plan/device/device_description.h"

#include <algorithm>
#include <utility>

namespace downshift::plan {
namespace {

size_t index_of(const Fact& fact) {
  return static_cast<size_t>(fact.id());
}

}  // namespace

DeviceDescription::DeviceDescription(std::string name, uint32_t api_version)
    : name_(std::move(name)),
      values_(fact_count()),
      is_stated_(fact_count()),
      has_extension_(device_extensions().size()) {
  set_api_version(api_version);
}

void DeviceDescription::set_api_version(uint32_t version) {
  api_version_ = version;
  set(facts::api_version, version);
}

void DeviceDescription::limit_api_version(uint32_t version) {
  api_version_ = std::min(api_version_, version);
  set(facts::api_version, std::min(get(facts::api_version), version));
}

bool DeviceDescription::states(const Fact& fact) const {
  const size_t index = index_of(fact);
  return index < is_stated_.size() && is_stated_[index];
}

uint64_t DeviceDescription::value(const Fact& fact) const {
  const size_t index = index_of(fact);
  return index < values_.size() ? values_[index] : 0;
}

void DeviceDescription::set(const Fact& fact, uint64_t value) {
  if (const size_t index = index_of(fact); index < values_.size()) {
    values_[index] = value;
    is_stated_[index] = true;
  }
}

void DeviceDescription::forget(const Fact& fact) {
  if (const size_t index = index_of(fact); index < values_.size()) {
    values_[index] = 0;
    is_stated_[index] = false;
  }
}

bool DeviceDescription::has_extension(std::string_view name) const {
  const std::optional<uint16_t> index = index_of_extension(name);
  return index ? has_extension_[*index]
               : std::ranges::find(extensions_, name, &Extension::name) != extensions_.end();
}

void DeviceDescription::add_extension(const Extension& extension) {
  if (has_extension(extension.name)) {
    uint32_t& version = std::ranges::find(extensions_, extension.name, &Extension::name)->version;
    version = std::max(version, extension.version);
    return;
  }
  extensions_.push_back(extension);
  if (const std::optional<uint16_t> index = index_of_extension(extension.name)) {
    has_extension_[*index] = true;
  }
}

void DeviceDescription::remove_extension(std::string_view name) {
  if (const std::optional<uint16_t> index = index_of_extension(name)) {
    has_extension_[*index] = false;
  }
  if (const auto found = std::ranges::find(extensions_, name, &Extension::name);
      found != extensions_.end()) {
    extensions_.erase(found);
  }
}

FormatFeatures DeviceDescription::features_of(VkFormat format) const {
  return formats_ && formats_->contains(format) ? formats_->at(format) : FormatFeatures{};
}

void DeviceDescription::set_formats(Formats formats) {
  std::erase_if(formats, [](const auto& entry) { return entry.second == FormatFeatures{}; });
  formats_ = std::make_shared<const Formats>(std::move(formats));
}

bool DeviceDescription::meets(const Term& term) const {
  switch (term.kind) {
    case Term::Kind::version:
      return api_version_ >= term.value;
    case Term::Kind::extension:
      return has_extension_[term.index];
    default:
      return (values_[term.index] & term.value) == term.value;
  }
}

bool DeviceDescription::meets(const Clause& clause) const {
  return std::ranges::all_of(clause.terms(), [&](const Term& term) { return meets(term); });
}

bool DeviceDescription::meets(const Condition& condition) const {
  return std::ranges::any_of(condition.clauses(), [&](const Clause& one) { return meets(one); });
}

bool DeviceDescription::knows_struct(VkStructureType type) const {
  const StructInfo* info = find_struct_info(type);
  return info != nullptr && meets(info->available);
}

bool DeviceDescription::reports(const Fact& fact) const {
  // This extension is older than its feature bit, and stands for it.
  return std::ranges::any_of(fact.aliases(),
                             [&](const Member& alias) { return knows_struct(alias.structure); }) ||
         (has_extension(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME) &&
          fact == facts::draw_parameters);
}

bool DeviceDescription::is_beyond_instance(const Fact& fact) const {
  if (states(fact) || fact.aliases().empty()) {
    return false;
  }
  // Vulkan 1.0 has no query for anything but its own structs.
  if (api_version_ < VK_API_VERSION_1_1 && reports(fact)) {
    return true;
  }
  const auto is_in_between = [&](const Clause& clause) {
    const std::span<const Term> terms = clause.terms();
    return terms.size() == 1 && terms[0].kind == Term::Kind::version &&
           terms[0].value > api_version_ && terms[0].value <= get(facts::api_version);
  };
  return std::ranges::any_of(find_struct_info(fact.aliases().back().structure)->available.clauses(),
                             is_in_between);
}

}  // namespace downshift::plan
