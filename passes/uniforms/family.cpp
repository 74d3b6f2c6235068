#include "passes/uniforms/family.h"

namespace downshift::passes::uniforms {

Need need(const ir::Header& /*header*/, const Options& /*options*/) {
  return Need::nothing;
}

void run(Lowering& /*lowering*/) {}

}  // namespace downshift::passes::uniforms
