#pragma once

#include <span>
#include <string>
#include <vector>

#include "passes/ir/module.h"

// The places where a shader asks for relaxed precision, among which a search can find the one that
// breaks it.
namespace downshift::passes::quirks {

// A variable, parameter, struct member or function result; or the operations of one source line; or
// one instruction, if the module has no line information.
struct Site {
  // Names the site within its module: "%57", "%12.3" for a member, "8@0" for line 8 of file 0.
  std::string key;
  std::string name;  // Empty for operations.
  std::string file;
  uint32_t line = 0;  // Zero if unknown.
};

// The named sites come first. Throws ir::Error for a damaged module.
std::vector<Site> mediump_sites(std::span<const uint32_t> words);

// "variable d2 at a.frag:7", "line a.frag:8" or "instruction %57".
std::string describe(const Site& site);

// Makes every other site highp, and returns whether any is left. An item of `chosen` is a key, a
// name or a line number.
bool keep_only_sites(ir::Module& module, std::span<const std::string> chosen);

}  // namespace downshift::passes::quirks
