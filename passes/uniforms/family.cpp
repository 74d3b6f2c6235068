#include "passes/uniforms/family.h"

#include "passes/uniforms/share_loads.h"

namespace downshift::passes::uniforms {

Need need(const ir::Header& /*header*/, const Options& options) {
  return options.opt_in.contains(OptIn::common_uniform_elim) ? Need::module : Need::nothing;
}

void run(Lowering& lowering) {
  lowering.run(OptIn::common_uniform_elim, share_loads);
}

}  // namespace downshift::passes::uniforms
