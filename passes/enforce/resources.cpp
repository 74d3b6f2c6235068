// Counts the push constants and descriptors that an entry point uses. Any pipeline layout that
// fits it has at least as many.

#include <algorithm>
#include <map>
#include <ranges>

#include "passes/enforce/demands.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::enforce {
namespace {

using ir::Decorations;
using ir::Type;
using spv::Decoration;
using spv::Op;

// No device has this much, and the product of two such numbers still fits.
constexpr uint64_t beyond_any_limit = UINT32_MAX;

std::optional<uint64_t> length_of(Type array) {
  const std::optional<uint64_t> length = known_integer(array.module(), array.definition().id(1));
  return length ? std::optional(std::clamp<uint64_t>(*length, 1, beyond_any_limit)) : std::nullopt;
}

// Where an explicitly laid out type ends, found by walking down to its last number.
std::optional<uint64_t> end_of(Type type) {
  ir::Module& module = type.module();
  uint64_t end = 0;
  Decorations member(module, type.id());  // The innermost, which says how a matrix is laid out.
  while (!type.is_scalar() && !type.is_vector() && !type.is_pointer()) {
    const Decorations decorations(module, type.id());
    if (type.is(Op::OpTypeStruct) && type.element_count() != 0) {
      const auto offset_of = [&](uint32_t index) {
        return decorations.member(index).get(Decoration::Offset).value_or(0);
      };
      const uint32_t last =
          std::ranges::max(std::views::iota(0u, type.element_count()), {}, offset_of);
      end += offset_of(last);
      member = decorations.member(last);
      type = type.element(last);
    } else if (type.is(Op::OpTypeArray)) {
      const std::optional<uint64_t> length = length_of(type);
      if (!length) {
        return std::nullopt;
      }
      const uint32_t stride = decorations.get(Decoration::ArrayStride).value_or(0);
      end += std::min((*length - 1) * stride, beyond_any_limit);
      type = type.element();
    } else if (type.is(Op::OpTypeMatrix)) {
      uint64_t vectors = type.element_count();
      uint64_t numbers = type.element().components();
      if (member.has(Decoration::RowMajor)) {
        std::swap(vectors, numbers);
      }
      return end + (vectors - 1) * member.get(Decoration::MatrixStride).value_or(0) +
             numbers * type.element().width() / 8;
    } else {
      return end;
    }
  }
  return end + (type.is_pointer() ? 8 : uint64_t{type.components()} * type.width() / 8);
}

// The kinds of descriptor that it counts as, as in the names of the limits.
std::vector<std::string_view> kinds_of_descriptor(spv::StorageClass storage, Type type) {
  if (storage == spv::StorageClass::StorageBuffer ||
      Decorations(type.module(), type.id()).has(Decoration::BufferBlock)) {
    return {"StorageBuffers"};
  }
  if (storage == spv::StorageClass::Uniform) {
    return {"UniformBuffers"};
  }
  if (type.is(Op::OpTypeSampler)) {
    return {"Samplers"};
  }
  if (type.is(Op::OpTypeAccelerationStructureKHR)) {
    return {"AccelerationStructures"};
  }
  if (!type.is(Op::OpTypeImage, Op::OpTypeSampledImage)) {
    return {};
  }
  const bool has_sampler = type.is(Op::OpTypeSampledImage);
  const ir::Instruction& image =
      has_sampler ? type.module().definition(type.definition().id(0)) : type.definition();
  const auto dimension = image.literal<spv::Dim>(1);
  if (dimension == spv::Dim::SubpassData) {
    return {"InputAttachments"};
  }
  if (has_sampler && dimension != spv::Dim::Buffer) {
    return {"Samplers", "SampledImages"};
  }
  const bool is_storage = image.literal(5) == 2;
  return {is_storage ? "StorageImages" : "SampledImages"};
}

struct Tally {
  // Variables that share a set and a binding share its descriptors.
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> by_binding;
  bool is_known = true;
  const ir::Instruction* last_user = nullptr;
};

void count_descriptors(const EntryDemands::Use& use, Type type,
                       std::pair<uint32_t, uint32_t> binding,
                       std::map<std::string_view, Tally>& tallies) {
  uint64_t count = 1;
  bool is_known = true;
  for (; type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray); type = type.element()) {
    const std::optional<uint64_t> length = type.is(Op::OpTypeArray) ? length_of(type) : 1;
    is_known &= length.has_value();
    count = std::min(count * length.value_or(1), beyond_any_limit);
  }
  for (const auto kind : kinds_of_descriptor(use.variable->literal<spv::StorageClass>(0), type)) {
    Tally& tally = tallies[kind];
    tally.by_binding[binding] = std::max(tally.by_binding[binding], count);
    tally.is_known &= is_known;
    tally.last_user = use.first_user;
  }
}

}  // namespace

void add_resource_demands(EntryDemands& entry) {
  std::map<std::string_view, Tally> tallies;
  std::optional<std::pair<uint32_t, EntryDemands::Use>> highest_set;
  for (const EntryDemands::Use& use : entry.globals) {
    const Type type = Type(entry.module, use.variable->type).pointee();
    const Decorations decorations(entry.module, use.variable->result());
    if (use.variable->literal<spv::StorageClass>(0) == spv::StorageClass::PushConstant) {
      const std::optional<uint64_t> end = end_of(type);
      entry.need_room("maxPushConstantsSize", end,
                      "its push constants take " + std::to_string(end.value_or(0)) + " bytes",
                      use.first_user);
    } else if (const std::optional<uint32_t> set = decorations.get(Decoration::DescriptorSet)) {
      count_descriptors(use, type, {*set, decorations.get(Decoration::Binding).value_or(0)},
                        tallies);
      if (!highest_set || *set > highest_set->first) {
        highest_set = {*set, use};
      }
    }
  }

  if (highest_set) {
    const auto& [set, use] = *highest_set;
    entry.need_room("maxBoundDescriptorSets", uint64_t{set} + 1,
                    entry.name_of(*use.variable) + " is in descriptor set " + std::to_string(set),
                    use.first_user);
  }
  for (const auto& [kind, tally] : tallies) {
    uint64_t total = 0;
    for (const auto& [binding, count] : tally.by_binding) {
      total += count;
    }
    entry.need_room("maxPerStageDescriptor" + std::string(kind),
                    tally.is_known ? std::optional(total) : std::nullopt,
                    "it uses " + std::to_string(total) + " descriptors of one kind",
                    tally.last_user);
  }
}

}  // namespace downshift::passes::enforce
