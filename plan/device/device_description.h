#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plan/device/fact.h"

namespace downshift::plan {

struct Extension {
  std::string name;
  uint32_t version = 1;
};

// The strings among a device's properties. Those that are not known are empty.
struct ReportedNames {
  std::string device;
  std::string driver;
  std::string driver_info;
};

// The image layouts that host copies may use. Empty if they are not described.
struct CopyLayouts {
  std::vector<VkImageLayout> source;
  std::vector<VkImageLayout> destination;
};

struct FormatFeatures {
  VkFormatFeatureFlags2 linear = 0;
  VkFormatFeatureFlags2 optimal = 0;
  VkFormatFeatureFlags2 buffer = 0;

  friend bool operator==(const FormatFeatures&, const FormatFeatures&) = default;
  friend FormatFeatures operator&(const FormatFeatures& a, const FormatFeatures& b) {
    return {a.linear & b.linear, a.optimal & b.optimal, a.buffer & b.buffer};
  }
  friend FormatFeatures operator|(const FormatFeatures& a, const FormatFeatures& b) {
    return {a.linear | b.linear, a.optimal | b.optimal, a.buffer | b.buffer};
  }
};

// A format that is left out has no features.
using Formats = std::map<VkFormat, FormatFeatures>;

// All that a device says about itself, whether a driver, a profile or the plan is the source.
class DeviceDescription {
 public:
  DeviceDescription(std::string name, uint32_t api_version);

  // What messages call it.
  const std::string& name() const { return name_; }
  // The lower of the device's version, which is facts::api_version, and the instance's.
  uint32_t api_version() const { return api_version_; }
  void set_api_version(uint32_t version);    // Sets both.
  void limit_api_version(uint32_t version);  // Lowers each to at most this.

  // Whether the fact was ever set. One that was not reads as zero.
  bool states(const Fact& fact) const;
  uint64_t value(const Fact& fact) const;
  uint32_t get(const Fact& fact) const { return static_cast<uint32_t>(value(fact)); }
  void set(const Fact& fact, uint64_t value);
  void forget(const Fact& fact);

  bool has(const Flag& flag) const { return (get(flag.fact) & flag.mask) == flag.mask; }
  void raise(const Flag& flag) { set(flag.fact, get(flag.fact) | flag.mask); }
  void clear(const Flag& flag) { set(flag.fact, get(flag.fact) & ~flag.mask); }

  bool has_extension(std::string_view name) const;
  // Of two versions of one extension, the later stays.
  void add_extension(const Extension& extension);
  void remove_extension(std::string_view name);
  const std::vector<Extension>& extensions() const { return extensions_; }

  // Null if they are not described.
  const Formats* formats() const { return formats_.get(); }
  FormatFeatures features_of(VkFormat format) const;
  void set_formats(Formats formats);

  bool meets(const Term& term) const;
  bool meets(const Clause& clause) const;
  bool meets(const Condition& condition) const;
  // Whether the device's version or one of its extensions defines this struct.
  bool knows_struct(VkStructureType type) const;
  // The same, for any of the structs that have this fact.
  bool reports(const Fact& fact) const;
  // Whether only the instance's version kept the fact from being asked for.
  bool is_beyond_instance(const Fact& fact) const;

  ReportedNames reported_names;
  CopyLayouts copy_layouts;

 private:
  std::string name_;
  uint32_t api_version_ = 0;
  std::vector<uint64_t> values_;  // These two by FactId.
  std::vector<bool> is_stated_;
  std::vector<Extension> extensions_;  // In the driver's order, and with those newer than vk.xml.
  std::vector<bool> has_extension_;    // In the order of device_extensions().
  std::shared_ptr<const Formats> formats_;
};

}  // namespace downshift::plan
