#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "plan/profile/json.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {

// What some blocks of a profile say about the shader facts.
struct Claims {
  struct Claim {
    ShaderFact about;
    uint32_t value;
  };

  std::map<Member, Claim> facts;  // By the first alias.
  std::set<std::string> extensions;

  // Makes these the claims of a device that meets both.
  void add(const Claims& other);
  // Leaves what a device has whichever of the two it meets.
  void keep_common(const Claims& other);
};

// Reads the blocks of a profile's "capabilities". Throws SettingError.
class BlockReader {
 public:
  BlockReader();

  const Claims& read(const Json& block);
  const std::set<std::string>& warnings() const { return warnings_; }

 private:
  // Where in a struct a fact is written.
  struct Spot {
    ShaderFact fact;
    std::string_view path;  // As "limits.maxComputeWorkGroupSize[0]".
  };
  using Origins = std::map<Member, const Json*>;

  void read_struct(const Json& structure, Claims& claims, Origins& origins);

  std::multimap<std::string, Spot, std::less<>> spots_;  // By the struct's core name.
  std::vector<std::string> extensions_;
  std::map<const Json*, Claims> blocks_;
  std::set<std::string> warnings_;
};

}  // namespace downshift::plan
