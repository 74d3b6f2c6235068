// Counts the locations of an entry point's inputs and outputs, as "Location Assignment" in the
// specification does, and its clip and cull distances.

#include <algorithm>
#include <unordered_map>

#include "passes/enforce/demands.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::enforce {
namespace {

using ir::Decorations;
using ir::Type;
using spv::Decoration;
using spv::Op;
using enum spv::ExecutionModel;
using spv::StorageClass::Input;
using spv::StorageClass::Output;

struct Side {
  spv::ExecutionModel model;
  spv::StorageClass storage;
  std::string_view limit;
  bool is_arrayed = false;  // Whether each variable has an outer array, by vertex or primitive.

  uint64_t units_per_location() const { return limit.ends_with("Components") ? 4 : 1; }
};

constexpr auto sides = std::to_array<Side>({
    {Vertex, Input, "maxVertexInputAttributes"},
    {Vertex, Output, "maxVertexOutputComponents"},
    {TessellationControl, Input, "maxTessellationControlPerVertexInputComponents", true},
    {TessellationControl, Output, "maxTessellationControlPerVertexOutputComponents", true},
    {TessellationEvaluation, Input, "maxTessellationEvaluationInputComponents", true},
    {TessellationEvaluation, Output, "maxTessellationEvaluationOutputComponents"},
    {Geometry, Input, "maxGeometryInputComponents", true},
    {Geometry, Output, "maxGeometryOutputComponents"},
    {Fragment, Input, "maxFragmentInputComponents"},
    {Fragment, Output, "maxFragmentOutputAttachments"},
    {MeshEXT, Output, "maxMeshOutputComponents", true},
});

class LocationCounter {
 public:
  bool is_known = true;

  // One past the last location of a variable of this type.
  uint64_t end_of(Type type, std::optional<uint32_t> location) {
    if (!type.is(Op::OpTypeStruct)) {
      return location ? *location + count(type) : 0;
    }
    // A block's members may have locations of their own.
    bool is_located = location.has_value();
    uint64_t next = location.value_or(0);
    uint64_t end = 0;
    for (uint32_t index = 0; index < type.element_count(); ++index) {
      const Decorations member = Decorations(type.module(), type.id()).member(index);
      if (const std::optional<uint32_t> own = member.get(Decoration::Location)) {
        is_located = true;
        next = *own;
      }
      if (is_located && !member.has(Decoration::Patch)) {
        next += count(type.element(index));
        end = std::max(end, next);
      }
    }
    return end;
  }

 private:
  uint64_t count(Type type) {
    if (!counts_.contains(type.id())) {
      const uint64_t locations = std::min<uint64_t>(compute(type), UINT32_MAX);
      counts_[type.id()] = locations;
    }
    return counts_.at(type.id());
  }

  uint64_t compute(Type type) {
    if (type.is(Op::OpTypeStruct)) {
      return end_of(type, 0);
    }
    if (type.is(Op::OpTypeMatrix)) {
      return type.element_count() * count(type.element());
    }
    if (type.is(Op::OpTypeArray)) {
      const std::optional<uint64_t> length = known_integer(type.module(), type.definition().id(1));
      is_known &= length.has_value();
      return std::min<uint64_t>(length.value_or(1), UINT32_MAX) * count(type.element());
    }
    return type.components() > 2 && !type.is_bool() && type.width() == 64 ? 2 : 1;
  }

  std::unordered_map<ir::Id, uint64_t> counts_;
};

// glslang declares both arrays in every gl_PerVertex, but the capability only if they are used.
void add_distances(EntryDemands& entry, Type type, const Decorations& decorations) {
  const auto built_in = decorations.get<spv::BuiltIn>(Decoration::BuiltIn);
  const bool clips = built_in == spv::BuiltIn::ClipDistance;
  if (type.is(Op::OpTypeArray) && (clips || built_in == spv::BuiltIn::CullDistance) &&
      entry.module.header.declares(clips ? spv::Capability::ClipDistance
                                         : spv::Capability::CullDistance)) {
    const std::optional<uint64_t> count = known_integer(entry.module, type.definition().id(1));
    entry.need_room(clips ? "maxClipDistances" : "maxCullDistances", count,
                    "it has " + std::to_string(count.value_or(0)) +
                        (clips ? " clip distances" : " cull distances"));
  }
}

void add_side(EntryDemands& entry, const Side& side) {
  LocationCounter counter;
  uint64_t end = 0;
  const ir::Instruction* last = nullptr;
  for (const ir::Id id : entry.entry_point.interface) {
    const ir::Instruction* variable = entry.module.find(id);
    const Decorations decorations(entry.module, id);
    if (!variable || !variable->is(Op::OpVariable) ||
        variable->literal<spv::StorageClass>(0) != side.storage ||
        decorations.has(Decoration::Patch)) {
      continue;
    }
    Type type = Type(entry.module, variable->type).pointee();
    if (type.is(Op::OpTypeArray) &&
        (side.is_arrayed || decorations.has(Decoration::PerVertexKHR))) {
      type = type.element();
    }
    add_distances(entry, type, decorations);
    for (uint32_t index = 0; type.is(Op::OpTypeStruct) && index < type.element_count(); ++index) {
      add_distances(entry, type.element(index), Decorations(entry.module, type.id()).member(index));
    }
    if (const uint64_t own = counter.end_of(type, decorations.get(Decoration::Location));
        own > end) {
      end = own;
      last = variable;
    }
  }
  if (last) {
    const auto use = std::ranges::find(entry.globals, last, &EntryDemands::Use::variable);
    const uint64_t amount = end * side.units_per_location();
    entry.need_room(side.limit, counter.is_known ? std::optional(amount) : std::nullopt,
                    entry.name_of(*last) + " reaches location " + std::to_string(end - 1) +
                        ", which takes a limit of " + std::to_string(amount),
                    use == entry.globals.end() ? nullptr : use->first_user);
  }
}

}  // namespace

void add_interface_demands(EntryDemands& entry) {
  for (const Side& side : sides) {
    if (side.model == entry.entry_point.model) {
      add_side(entry, side);
    }
  }
}

}  // namespace downshift::passes::enforce
