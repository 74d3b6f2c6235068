#include "passes/int_to_float/family.h"

#include "passes/int_to_float/flow.h"
#include "passes/int_to_float/retype.h"
#include "passes/int_to_float/survey.h"

namespace downshift::passes::int_to_float {

Need need(const ir::Header& /*header*/, const Options& options) {
  return options.opt_in.contains(OptIn::int_to_float) ? Need::module : Need::nothing;
}

void run(Lowering& lowering) {
  lowering.run(OptIn::int_to_float, [&](ir::Module& module) {
    const auto floats = choose_floats(module);
    const std::string remaining =
        list_remaining_integers(module, floats.value_or(std::unordered_set<ir::Id>()));
    if (!remaining.empty()) {
      lowering.note(OptIn::int_to_float, "these stayed integer: " + remaining);
    }
    if (!floats) {
      return ir::Change::unchanged;
    }
    retype(module, *floats);
    return ir::Change::changed;
  });
}

}  // namespace downshift::passes::int_to_float
