#include "passes/types/memory/packing.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/types/memory/layout.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

constexpr uint32_t least_task_payload = 16384;

TypeSet growing_types(Module& module, const Emulation& emulation) {
  return {module, [&](Type scalar) { return emulation.covers(scalar) && scalar.width() < 32; }};
}

// The most bytes that a driver may count for variables of these types, once they are widened.
uint64_t widened_size(std::span<const Type> types, const Emulation& emulation) {
  const auto bytes_of = [&](Type scalar) {
    return std::max(scalar.width(), emulation.covers(scalar) ? 32U : 0U) / 8;
  };
  return std430_size(types, bytes_of).value_or(0);
}

}  // namespace

Packing pack_workgroup_variables(Module& module, const Emulation& emulation, uint32_t available) {
  const TypeSet growing = growing_types(module, emulation);
  const auto contents = [&](const Instruction* variable) {
    return Type(module, variable->type).pointee();
  };

  // Those of other entry points take no room.
  const auto is_used = [&](const Instruction& variable) {
    return std::ranges::any_of(module.users(variable.result()), &Instruction::block);
  };

  std::vector<Type> all;
  std::vector<Instruction*> narrow;
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) &&
        global.literal<spv::StorageClass>(0) == spv::StorageClass::Workgroup &&
        !is_workgroup_block(module, global) && is_used(global)) {
      all.push_back(contents(&global));
      if (growing.contains(all.back())) {
        narrow.push_back(&global);
      }
    }
  }
  if (narrow.empty() || widened_size(all, emulation) <= available) {
    return {};
  }

  // The most aligned come first, so that there is little padding.
  const Layout layout(Layout::Rule::packed);
  const auto alignment = [&](const Instruction* variable) {
    return layout.alignment(contents(variable));
  };
  std::ranges::stable_sort(narrow, std::greater(), alignment);
  Packing packing;
  for (Instruction* variable : narrow) {
    const uint32_t offset = round_up(packing.size, alignment(variable));
    packing.variables.push_back({variable, offset});
    packing.size = offset + layout.size({contents(variable)});
  }
  return packing;
}

bool is_ray_payload(spv::StorageClass storage) {
  using enum spv::StorageClass;
  return storage == RayPayloadKHR || storage == IncomingRayPayloadKHR ||
         storage == HitAttributeKHR || storage == HitObjectAttributeNV ||
         storage == CallableDataKHR || storage == IncomingCallableDataKHR;
}

std::vector<Packing> pack_payloads(Module& module, const Emulation& emulation) {
  const TypeSet growing = growing_types(module, emulation);
  const Layout layout(Layout::Rule::packed);
  std::vector<Packing> packings;
  for (Instruction& global : module.globals) {
    if (!global.is(Op::OpVariable)) {
      continue;
    }
    const Type contents = Type(module, global.type).pointee();
    const auto storage = global.literal<spv::StorageClass>(0);
    const bool is_task_payload = storage == spv::StorageClass::TaskPayloadWorkgroupEXT;
    if (growing.contains(contents) &&
        (is_ray_payload(storage) ||
         (is_task_payload && widened_size({&contents, 1}, emulation) > least_task_payload))) {
      packings.push_back({{{&global, 0}}, layout.size({contents})});
    }
  }
  return packings;
}

}  // namespace downshift::passes::types
