#include "passes/draw_parameters/family.h"

namespace downshift::passes::draw_parameters {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::draw_parameters
