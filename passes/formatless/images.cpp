#include "passes/formatless/images.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/source_location.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"

namespace downshift::passes::formatless {
namespace {

using ir::Builder;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using spv::Decoration;
using spv::ImageFormat;
using spv::Op;

// The operands of OpTypeImage.
constexpr size_t dim_operand = 1;
constexpr size_t sampled_operand = 5;
constexpr size_t declared_format_operand = 6;

// Also sees through pointers and arrays.
bool is_formatless_image(Type type) {
  while (type.is(Op::OpTypePointer, Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
    if (type.is_pointer() && type.storage_class() != spv::StorageClass::UniformConstant) {
      return false;
    }
    type = type.is_pointer() ? type.pointee() : type.element();
  }
  const Instruction& image = type.definition();
  return image.is(Op::OpTypeImage) && image.literal(sampled_operand) == 2 &&
         image.literal<ImageFormat>(declared_format_operand) == ImageFormat::Unknown &&
         image.literal<spv::Dim>(dim_operand) != spv::Dim::SubpassData &&
         image.literal<spv::Dim>(dim_operand) != spv::Dim::TileImageDataEXT;
}

void inline_image_calls(Module& module) {
  const auto is_image = [&](ir::Operand operand) {
    return is_formatless_image(type_of(module, operand.id()));
  };
  for (ir::Function& function : module.functions) {
    inline_calls(function, [&](const Instruction& call) {
      return is_image(call.result()) || std::ranges::any_of(call.operands_from(1), is_image);
    });
  }
  remove_dead_code(module);
}

}  // namespace

std::vector<Instruction*> formatless_image_uses(Module& module, std::initializer_list<Op> opcodes) {
  inline_image_calls(module);
  std::vector<Instruction*> uses;
  for_each_instruction(module, [&](Instruction& use) {
    if (std::ranges::count(opcodes, use.opcode) != 0 &&
        is_formatless_image(type_of(module, use.id(0)))) {
      uses.push_back(&use);
    }
  });
  return uses;
}

ImageSource source_of(Builder& b, const Instruction& use) {
  Module& module = b.module();
  const auto is_marked = [&](Id id) {
    return ir::Decorations(module, id).has(Decoration::NonUniform);
  };
  bool is_non_uniform = is_marked(use.id(0));
  const Instruction& load = access_root(module, use.id(0));
  const ir::AccessPath path = access_path(module, load.is(Op::OpLoad) ? load.id(0) : load.result());
  if (!path.root->is(Op::OpVariable) || path.indices.size() > 1 ||
      !ir::Decorations(module, path.root->result()).has(Decoration::Binding)) {
    throw ir::Error(
        describe(use) +
        " needs formatless_reads, which cannot tell the binding of an image that comes from " +
        describe(*path.root) + ". Declare the image's format in the shader");
  }
  if (path.indices.empty()) {
    return {path.root, b.u32(0), false};
  }
  is_non_uniform |= is_marked(load.result()) || is_marked(load.id(0)) || is_marked(path.indices[0]);
  return {path.root, to_index(b.value(path.indices[0])), is_non_uniform};
}

}  // namespace downshift::passes::formatless
