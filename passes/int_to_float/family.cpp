#include "passes/int_to_float/family.h"

namespace downshift::passes::int_to_float {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::int_to_float
