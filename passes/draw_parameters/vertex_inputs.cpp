#include "passes/draw_parameters/vertex_inputs.h"

#include <algorithm>
#include <string>

#include "passes/draw_parameters/inputs.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::passes::draw_parameters {
namespace {

using ir::Builder;
using ir::Type;
using ir::Value;
using spv::BuiltIn;
using spv::Op;

struct Attribute {
  uint32_t location;
  Type type;
};

std::vector<Attribute> attributes_of(ir::Module& module, const ir::EntryPoint& entry_point) {
  std::vector<Attribute> attributes;
  for (const ir::Id variable : entry_point.interface) {
    const auto location = ir::Decorations(module, variable).get(spv::Decoration::Location);
    if (location && ir::type_of(module, variable).storage_class() == spv::StorageClass::Input) {
      attributes.push_back({*location, ir::type_of(module, variable).pointee()});
    }
  }
  return attributes;
}

// A location holds four 32-bit components.
uint64_t locations_taken_by(Type type) {
  if (type.is(Op::OpTypeArray, Op::OpTypeMatrix)) {
    return type.element_count() * locations_taken_by(type.element());
  }
  return type.components() * type.width() > 128 ? 2 : 1;
}

bool has_specialized_length(Type type) {
  return type.is(Op::OpTypeArray) && (!ir::known_integer(type.module(), type.definition().id(1)) ||
                                      has_specialized_length(type.element()));
}

uint32_t highest_free_location(Builder& b, uint32_t location_count) {
  std::vector<bool> is_taken(location_count);
  for (const auto& [first, type] : attributes_of(b.module(), b.entry_point())) {
    const uint64_t end = std::min<uint64_t>(first + locations_taken_by(type), location_count);
    for (uint64_t location = first; location < end; ++location) {
      is_taken[location] = true;
    }
  }
  for (uint32_t location = location_count; location-- > 0;) {
    if (!is_taken[location]) {
      return location;
    }
  }
  throw ir::Error("its inputs leave too few of the device's " + std::to_string(location_count) +
                  " vertex input locations free. Emulated draw_parameters needs one for BaseVertex "
                  "and BaseInstance, and one for DrawIndex; try packing two inputs into one");
}

// Adds the input to the entry point when it is first read.
Value load_input(Builder& b, const char* name, uint32_t location_count) {
  ir::Module& module = b.module();
  ir::Id& variable = module.helper(name, &b.entry_point());
  if (variable == ir::Id::none) {
    constexpr auto storage = spv::StorageClass::Input;
    const uint32_t location = highest_free_location(b, location_count);
    variable =
        module.add_global(Op::OpVariable, b.uint().vector(2).pointer(storage).id(), {storage});
    ir::Decorations(module, variable).add(spv::Decoration::Location, {ir::Literal{location}});
    ir::set_name(module, variable, name);
  }
  return load(b.global_variable(variable));
}

}  // namespace

ir::Change read_from_vertex_inputs(ir::Module& module, uint32_t location_count) {
  const auto replace = [&](BuiltIn built_in, const char* input, uint32_t component) {
    ir::replace_built_in(module, built_in, [&](Builder& b) {
      return b.entry_point().model == spv::ExecutionModel::Vertex
                 ? load_input(b, input, location_count)[component]
                 : ir::load_built_in(b, built_in, b.uint());
    });
  };
  replace(BuiltIn::BaseVertex, bases_name, 0);
  replace(BuiltIn::BaseInstance, bases_name, 1);
  replace(BuiltIn::DrawIndex, index_name, 0);
  module.header.withdraw(spv::Capability::DrawParameters);
  module.header.withdraw("SPV_KHR_shader_draw_parameters");
  return ir::Change::changed;
}

bool has_specialized_vertex_input(ir::Module& module) {
  return std::ranges::any_of(module.entry_points, [&](const ir::EntryPoint& entry_point) {
    return entry_point.model == spv::ExecutionModel::Vertex &&
           std::ranges::any_of(attributes_of(module, entry_point), has_specialized_length,
                               &Attribute::type);
  });
}

}  // namespace downshift::passes::draw_parameters
