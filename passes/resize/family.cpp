#include "passes/resize/family.h"

namespace downshift::passes::resize {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::resize
