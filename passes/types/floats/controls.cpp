#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/types/floats/floats.h"

namespace downshift::passes::types {
namespace {

using Mode = spv::ExecutionMode;

// The width of the floats that a mode is for, if it is a float control.
std::optional<uint32_t> controlled_width(Module& module, const ir::ExecutionMode& mode) {
  if (mode.operands.empty()) {
    return std::nullopt;
  }
  if (mode.mode == Mode::FPFastMathDefault) {
    return Type(module, mode.operands.front().id()).width();
  }
  const bool names_width = mode.mode >= Mode::DenormPreserve && mode.mode <= Mode::RoundingModeRTZ;
  return names_width ? std::optional(mode.operands.front().word()) : std::nullopt;
}

bool has_control(Module& module, const ir::EntryPoint& entry_point, Mode kind, uint32_t width) {
  return std::ranges::any_of(entry_point.modes, [&](const ir::ExecutionMode& mode) {
    return mode.mode == kind && controlled_width(module, mode) == width;
  });
}

void add_control(Module& module, ir::EntryPoint& entry_point, Mode kind, spv::Capability capability,
                 uint32_t width) {
  if (!has_control(module, entry_point, kind, width)) {
    entry_point.modes.push_back({kind, {ir::Literal{width}}});
  }
  module.header.declare(capability);
  if (module.header.version < ir::Version::v1_4) {
    module.header.declare("SPV_KHR_float_controls");
  }
}

// Halves are computed as floats, which so may take no liberty that halves were denied.
void tighten_floats(Module& module, ir::EntryPoint& entry_point) {
  if (has_control(module, entry_point, Mode::SignedZeroInfNanPreserve, 16)) {
    add_control(module, entry_point, Mode::SignedZeroInfNanPreserve,
                spv::Capability::SignedZeroInfNanPreserve, 32);
  }
  // Once any type has fast-math defaults, a type without them has no fast math.
  if (entry_point.find_mode(Mode::FPFastMathDefault)) {
    std::erase_if(entry_point.modes, [&](const ir::ExecutionMode& mode) {
      return mode.mode == Mode::FPFastMathDefault && controlled_width(module, mode) == 32;
    });
    entry_point.modes.push_back(
        {Mode::FPFastMathDefault,
         {Type::floating(module), ir::constant_bits(Type::uint(module), 0)}});
  }
}

void make_conversions_exact(Module& module, ir::EntryPoint& entry_point) {
  using spv::Capability;
  module.header.declare(Capability::StorageBuffer16BitAccess);
  if (module.header.version < ir::Version::v1_3) {
    module.header.declare("SPV_KHR_16bit_storage");
  }
  add_control(module, entry_point, Mode::RoundingModeRTE, Capability::RoundingModeRTE, 16);
  add_control(module, entry_point, Mode::DenormPreserve, Capability::DenormPreserve, 16);
  if (!entry_point.find_mode(Mode::FPFastMathDefault)) {  // The two exclude each other.
    add_control(module, entry_point, Mode::SignedZeroInfNanPreserve,
                Capability::SignedZeroInfNanPreserve, 16);
  }
}

}  // namespace

void lower_float_controls(Module& module, const Emulation& emulation) {
  for (ir::EntryPoint& entry_point : module.entry_points) {
    if (emulation.missing().contains(Feature::float16)) {
      tighten_floats(module, entry_point);
    }
    // Emulation always rounds to nearest even and keeps subnormals.
    std::erase_if(entry_point.modes, [&](const ir::ExecutionMode& mode) {
      const std::optional<uint32_t> width = controlled_width(module, mode);
      return (width == 16 && emulation.covers(Feature::float16)) ||
             (width == 64 && emulation.covers(Feature::float64));
    });
    if (emulation.rounds_halves_natively()) {
      make_conversions_exact(module, entry_point);
    }
  }
}

}  // namespace downshift::passes::types
