#include "passes/built_ins/family.h"

namespace downshift::passes::built_ins {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::built_ins
