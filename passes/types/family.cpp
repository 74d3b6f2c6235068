#include "passes/types/family.h"

namespace downshift::passes::types {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::types
