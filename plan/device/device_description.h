#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "plan/device/fact.h"

namespace downshift::plan {

struct Extension {
  std::string name;
  uint32_t version = 1;
};

// The part of a device's self-description that bears on shaders. Facts are written to all their
// aliases at once, so the aliases cannot disagree.
class DeviceDescription {
 public:
  DeviceDescription(std::string name, uint32_t api_version);

  const std::string& name() const { return name_; }
  // The lower of the device's version and the instance's.
  uint32_t api_version() const { return api_version_; }

  // What was never set reads as zero.
  uint32_t get(const Member& member) const;
  uint32_t get(const Fact& fact) const { return get(fact.aliases().front()); }
  void set(const Fact& fact, uint32_t value);
  const std::map<Member, uint32_t>& members() const { return members_; }

  bool has(const Flag& flag) const { return (get(flag.fact) & flag.mask) == flag.mask; }
  void raise(const Flag& flag) { set(flag.fact, get(flag.fact) | flag.mask); }
  void clear(const Flag& flag) { set(flag.fact, get(flag.fact) & ~flag.mask); }

  bool has_extension(std::string_view name) const;
  // Of two versions of one extension, the later stays.
  void add_extension(const Extension& extension);
  void remove_extension(std::string_view name);
  const std::vector<Extension>& extensions() const { return extensions_; }

  // Whether the device's version or one of its extensions defines this struct.
  bool knows_struct(VkStructureType type) const;

 private:
  std::string name_;
  uint32_t api_version_;
  std::map<Member, uint32_t> members_;
  std::vector<Extension> extensions_;
};

}  // namespace downshift::plan
