#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "passes/checks/finding.h"
#include "passes/checks/vocabulary.h"
#include "passes/ir/builder/layer_memory.h"

namespace downshift::passes::checks {

enum class SiteIndex : uint32_t {};

// The pointer to a new variable of each invocation, which starts as zero.
Id add_private_variable(Type type, std::string_view name);

// Keeps the table of sites, and emits the code that records a fault at one.
//
// Drivers inline every call, and atomics on memory are slow to compile. So a fault only fills one
// of a few private registers, and the invocation writes those to the findings block as it ends.
class Recorder {
 public:
  explicit Recorder(spv::ExecutionModel model);

  // Equal sites on one line share an index, as do the copies that inlining makes.
  SiteIndex add(Site site);
  const SiteTable& table() const { return table_; }
  bool has_records() const { return !registers_.empty(); }

  // Origins are the first sites, so that few bits number them.
  void expect_origins(size_t count);
  // The word that marks a value from `origin`. See TaintFormat. Of two words, the greater is the
  // one to report: an undefined value before an imprecise one, and then the earlier origin.
  Value taint(SiteIndex origin, Value culprit) const;
  // Marks a variable that has not been set, until a read of it becomes the origin.
  static constexpr uint32_t unset = 0xFFFFFFFF;

  // `values` are 32-bit unsigned numbers, and those that are left out are zero.
  void record(Value when, SiteIndex site, ir::Values values = {});
  void record_use(SiteIndex sink, Value taint);
  void record_race(SiteIndex site, Value partner, Value is_in_lockstep, ir::Values values);

  // Emits the end of an invocation. Nothing may be recorded after the first call.
  void flush(Builder& caller, ir::LayerMemory& memory) const;

 private:
  void remember(Value when, SiteIndex site, Value tag, ir::Values values);
  void write_record(Value block, Value fault) const;

  SiteTable table_;
  std::map<std::tuple<Location, std::string_view, std::string, uint32_t>, SiteIndex> indices_;
  std::map<SiteIndex, uint32_t> register_of_;
  std::vector<Id> registers_;  // Each a uvec4: a tag, the two values, and a count.
  Id pending_ = Id::none;      // A bit for each register that is in use.
  Id dropped_ = Id::none;
};

}  // namespace downshift::passes::checks
