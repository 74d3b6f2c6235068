#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "passes/enforce/rules.h"
#include "plan/plan.h"

// Whether a module runs on a device that is known only by its profile.
namespace downshift::plan {

enum class Runs { as_it_is, with_downshift, never };

// One reason why a module does not run as it is.
struct Cause {
  std::string name;         // To group by, as "shaderInt64" or "maxPushConstantsSize".
  std::string text;         // The need, the limit and the remedy.
  std::string entry_point;  // Empty for the whole module.
  std::string file;         // Empty without debug information.
  uint32_t line = 0;
  bool is_emulated = false;                // Whether Downshift makes up for it.
  bool depends_on_specialization = false;  // It was judged at the constants' defaults.
};

struct Compatibility {
  Runs runs = Runs::as_it_is;
  std::vector<Cause> causes;
  // The limits that other values of the specialization constants could break.
  std::vector<std::string> specialized;
};

class AnalysedShader {
 public:
  // Throws ir::Error if the module is damaged.
  explicit AnalysedShader(std::vector<uint32_t> words);

 private:
  friend class DeviceJudge;

  std::vector<uint32_t> words_;
  std::vector<passes::enforce::Demand> demands_;
};

class DeviceJudge {
 public:
  explicit DeviceJudge(const Profile& profile);

  Compatibility judge(const AnalysedShader& shader);

 private:
  // The layer's options on this device, with these features turned on by a setting.
  const passes::Options& lowering_with(FeatureSet forced);

  DeviceDescription device_;
  std::shared_ptr<const passes::enforce::Rules> bare_rules_;
  std::map<uint64_t, passes::Options> lowerings_;  // By the bits of the forced features.
};

}  // namespace downshift::plan
