#include "passes/formatless/reads.h"

#include <algorithm>
#include <array>
#include <map>

#include "passes/formatless/format_table.h"
#include "passes/formatless/images.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/words/word_buffer.h"

namespace downshift::passes::formatless {
namespace {

using ir::Builder;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Decoration;
using spv::ImageFormat;
using spv::Op;
using Formats = std::span<const ImageFormat>;

// The operands of OpTypeImage.
constexpr size_t sampled_type_operand = 0;
constexpr size_t format_operand = 6;

// In ascending order, for the binary search.
Formats formats_read_as(Type texel) {
  using enum ImageFormat;
  static constexpr std::array floats = {Rgba32f,     Rgba16f,   R32f,         Rgba8,    Rgba8Snorm,
                                        Rg32f,       Rg16f,     R11fG11fB10f, R16f,     Rgba16,
                                        Rgb10A2,     Rg16,      Rg8,          R16,      R8,
                                        Rgba16Snorm, Rg16Snorm, Rg8Snorm,     R16Snorm, R8Snorm};
  static constexpr std::array sints = {Rgba32i, Rgba16i, Rgba8i, R32i, Rg32i,
                                       Rg16i,   Rg8i,    R16i,   R8i};
  static constexpr std::array uints = {Rgba32ui, Rgba16ui, Rgba8ui, R32ui, Rgb10a2ui,
                                       Rg32ui,   Rg16ui,   Rg8ui,   R16ui, R8ui};
  static constexpr std::array wide = {R64ui, R64i};
  static_assert(std::ranges::is_sorted(floats) && std::ranges::is_sorted(sints) &&
                std::ranges::is_sorted(uints));
  if (texel.is_float()) {
    return floats;
  }
  if (texel.width() == 64) {
    return Formats(wide).subspan(texel.is_signed() ? 1 : 0, 1);
  }
  return texel.is_signed() ? Formats(sints) : Formats(uints);
}

// SignExtend and ZeroExtend overrule the signedness of the image's type.
Type texel_type_of(Builder& b, const Instruction& read) {
  using Mask = spv::ImageOperandsMask;
  const Type image = type_of(b.module(), read.id(0));
  const Type declared(b.module(), image.definition().id(sampled_type_operand));
  const Mask mask = read.operands.size() > 2 ? read.literal<Mask>(2) : Mask::MaskNone;
  if ((mask & Mask::SignExtend) != Mask::MaskNone) {
    return b.sint(declared.width());
  }
  return (mask & Mask::ZeroExtend) != Mask::MaskNone ? b.uint(declared.width()) : declared;
}

Value from_bgra(Value texel, Value is_srgb) {
  Builder& b = texel.builder();
  const Value encoded = b.emit(Op::OpVectorShuffle, b.floating().vector(3),
                               {texel, texel, ir::Literal{2}, ir::Literal{1}, ir::Literal{0}});
  const Value exponent = ir::Term(2.4).like(b, encoded.type());
  const Value curve = ir::glsl(GLSLstd450Pow, {(encoded + 0.055) / 1.055, exponent});
  const Value line = encoded / 12.92;
  const Value linear = select(encoded <= 0.04045, line, curve);
  const Value color = select(is_srgb, linear, encoded);
  return b.emit(Op::OpCompositeConstruct, texel.type(), {color, texel[3]});
}

class FormattedReads {
 public:
  FormattedReads(Module& module, const Target& target) : module_(module), target_(target) {}

  Value lower(Builder& b, const Instruction& read) {
    const ImageSource source = source_of(b, read);
    const Type texel = texel_type_of(b, read);
    const Value code = look_up(b, source);
    if (!target_.decodes_declared_format || read.type != b.floating().vector(4).id()) {
      return search(read, source, code, formats_read_as(texel));
    }
    const auto is_code = [&](FormatCode other) { return code == static_cast<uint32_t>(other); };
    const Value is_srgb = is_code(FormatCode::bgra8_srgb);
    const Value is_bgra = is_srgb || is_code(FormatCode::bgra8);
    const Value named = select(is_bgra, static_cast<uint32_t>(ImageFormat::Rgba8), code);
    const Value value = search(read, source, named, formats_read_as(texel));
    return select(is_bgra, from_bgra(value, is_srgb), value);
  }

  void finish(std::set<uint32_t>& sets) const {
    for (const auto& [key, alias] : aliases_) {
      ir::Decorations(module_, key.first).add(Decoration::NonReadable);
    }
    for (const auto& [set, table] : tables_) {
      sets.insert(set);
    }
  }

 private:
  Value look_up(Builder& b, const ImageSource& source) {
    const ir::Decorations decorations(module_, source.variable->result());
    const Value table =
        b.global_variable(table_of(decorations.get(Decoration::DescriptorSet).value_or(0)));
    const Value first = load(access(table, {0, decorations.get(Decoration::Binding).value_or(0)}));
    return load(access(table, {0, first + source.index}));
  }

  Id table_of(uint32_t set) {
    Id& table = tables_[set];
    if (table == Id::none) {
      const auto storage = module_.header.version < ir::Version::v1_3
                               ? spv::StorageClass::Uniform
                               : spv::StorageClass::StorageBuffer;
      const Type block = words::word_buffer_type(module_, storage);
      ir::Decorations(module_, block.id()).member(0).add(Decoration::NonWritable);
      table = module_.add_global(Op::OpVariable, block.pointer(storage).id(), {storage});
      set_name(module_, table, "downshift.formats");
      const ir::Decorations decorations(module_, table);
      decorations.add(Decoration::DescriptorSet, {ir::Literal{set}});
      decorations.add(Decoration::Binding, {ir::Literal{table_binding}});
    }
    return table;
  }

  Value search(const Instruction& read, const ImageSource& source, Value code, Formats formats) {
    Builder& b = code.builder();
    if (formats.size() == 1) {
      return read_as(b, read, source, formats.front());
    }
    const size_t half = formats.size() / 2;
    return b.if_else(
        code < static_cast<uint32_t>(formats[half]),
        [&] { return search(read, source, code, formats.first(half)); },
        [&] { return search(read, source, code, formats.subspan(half)); });
  }

  Value read_as(Builder& b, const Instruction& read, const ImageSource& source,
                ImageFormat format) {
    const Type texel = texel_type_of(b, read);
    Id& alias = aliases_[{source.variable->result(), format}];
    if (alias == Id::none) {
      const Instruction& image = type_of(module_, read.id(0)).definition();
      std::vector<ir::Operand> declared(image.operands.begin(), image.operands.end());
      declared[sampled_type_operand] = texel;
      declared[format_operand] = format;
      alias = words::add_descriptor_alias(
          module_, *source.variable,
          {module_, module_.intern(Op::OpTypeImage, Id::none, declared)});
    }
    const Value pointer =
        words::descriptor_of(b.global_variable(alias), source.index, source.is_non_uniform);
    std::vector<ir::Operand> operands(read.operands.begin(), read.operands.end());
    operands.front() = words::mark_non_uniform(load(pointer), source.is_non_uniform);
    const Type result(module_, read.type);
    return b.emit(read.opcode, read.is(Op::OpImageRead) ? result.with_scalar(texel) : result,
                  operands);
  }

  Module& module_;
  const Target& target_;
  std::map<uint32_t, Id> tables_;  // By descriptor set.
  std::map<std::pair<Id, ImageFormat>, Id> aliases_;
};

}  // namespace

ir::Change read_by_format(Module& module, const Target& target, std::set<uint32_t>* sets) {
  FormattedReads reads(module, target);
  const std::vector<Instruction*> formatless =
      formatless_image_uses(module, {Op::OpImageRead, Op::OpImageSparseRead});
  for (Instruction* read : formatless) {
    const Id first_new_id{module.header.id_bound};
    Builder b = Builder::before(*read);
    replace(*read, reads.lower(b, *read), first_new_id);
  }
  if (!formatless.empty()) {
    reads.finish(*sets);
    module.header.declare(spv::Capability::StorageImageExtendedFormats);
    remove_dead_code(module);
  }
  module.header.withdraw(spv::Capability::StorageImageReadWithoutFormat);
  return ir::Change::changed;
}

}  // namespace downshift::passes::formatless
