// Builds the compute shader. Each invocation owns a band of rows in one column of the product, so
// no two of them add to the same element, and no type needs atomics.

#include "samples/sparse/kernel.h"

#include <map>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/decorations.h"

namespace downshift::sparse {
namespace {

using ir::Builder;
using ir::Decorations;
using ir::Id;
using ir::Literal;
using ir::Type;
using ir::Value;
using ir::Values;
using spv::Capability;
using spv::Decoration;
using spv::Op;

constexpr uint32_t workgroup_size = 64;

uint32_t divide_up(uint32_t count, uint32_t size) {
  return (count + size - 1) / size;
}

// Where columns come first, each band has to search all of them, so bands are few.
uint32_t rows_per_band(const Product& product) {
  const bool rows_come_first = product.format.levels.front().dimension == Dimension::row;
  return rows_come_first ? 1 : divide_up(product.matrix.rows, workgroup_size);
}

uint32_t band_count(const Product& product) {
  return divide_up(product.matrix.rows, rows_per_band(product));
}

void declare_storage(ir::Header& header, NumberType type) {
  if (type.width == 8) {
    header.declare(Capability::StorageBuffer8BitAccess);
  } else if (type.width == 16) {
    header.declare(Capability::StorageBuffer16BitAccess);
  } else if (type.width == 64) {
    header.declare(type.kind == Kind::floating ? Capability::Float64 : Capability::Int64);
  }
}

// Indices are widened as they are loaded, so only the values need this.
void declare_arithmetic(ir::Header& header, NumberType type) {
  if (type.width == 8) {
    header.declare(Capability::Int8);
  } else if (type.width == 16) {
    header.declare(type.kind == Kind::floating ? Capability::Float16 : Capability::Int16);
  }
}

Type spirv_type(Builder& b, NumberType type) {
  if (type.kind == Kind::floating) {
    return b.floating(type.width);
  }
  return type.kind == Kind::signed_integer ? b.sint(type.width) : b.uint(type.width);
}

// buffer { type elements[]; }
Id declare_buffer(Builder& b, uint32_t binding, NumberType type) {
  ir::Module& module = b.module();
  declare_storage(module.header, type);
  const Id array = module.add_global(Op::OpTypeRuntimeArray, Id::none, {spirv_type(b, type)});
  Decorations(module, array).add(Decoration::ArrayStride, {Literal{type.width / 8}});
  const Type block = Type::structure(module, {array});
  Decorations(module, block.id()).add(Decoration::Block);
  Decorations(module, block.id()).member(0).add(Decoration::Offset, {Literal{0}});

  constexpr auto storage = spv::StorageClass::StorageBuffer;
  const Id variable = module.add_global(Op::OpVariable, block.pointer(storage).id(), {storage});
  const Decorations decorations(module, variable);
  decorations.add(Decoration::DescriptorSet, {Literal{0}});
  decorations.add(Decoration::Binding, {Literal{binding}});
  if (binding != result_binding) {
    decorations.add(Decoration::NonWritable);
  }
  return variable;
}

struct Range {
  Value begin;
  Value end;
};

class LoopEmitter {
 public:
  LoopEmitter(Builder& b, const Product& product, Range band, Value result_column)
      : b_(b), product_(product), band_(band), result_column_(result_column) {}

  // Visits the children of `parent`, and below the last level multiplies.
  void emit_level(uint32_t depth, Value parent) {
    if (depth == product_.format.levels.size()) {
      accumulate(load(element(values_binding, product_.format.values, parent)));
      return;
    }
    const Level level = product_.format.levels.at(depth);
    const Range all = children(depth, parent);
    const auto first_from = [&](Value row) {
      return level.kind == LevelKind::dense ? all.begin + row : search(depth, all, row);
    };
    const Range own = level.dimension == Dimension::row
                          ? Range{first_from(band_.begin), first_from(band_.end)}
                          : all;
    b_.for_loop(own.begin, own.end, {}, [&](Value position, Values /*carried*/) {
      coordinates_.insert_or_assign(level.dimension, level.kind == LevelKind::dense
                                                         ? position - all.begin
                                                         : coordinate(depth, position));
      emit_level(depth + 1, position);
      return std::vector<Value>();
    });
  }

 private:
  Range children(uint32_t depth, Value parent) {
    const Level level = product_.format.levels.at(depth);
    if (level.kind == LevelKind::compressed) {
      const uint32_t width = product_.format.position_width;
      return {load_index(positions_binding(depth), width, parent),
              load_index(positions_binding(depth), width, parent + 1)};
    }
    const uint32_t count =
        level.kind == LevelKind::dense ? product_.matrix.along(level.dimension) : 1;
    const Value first = parent * count;
    return {first, first + count};
  }

  // The first position in `range` whose coordinate is at least `wanted`.
  Value search(uint32_t depth, Range range, Value wanted) {
    const auto is_open = [](Values ends) { return ends[0] < ends[1]; };
    const auto halve = [&](Values ends) {
      const Value middle = (ends[0] + ends[1]) >> 1;
      const Value is_below = coordinate(depth, middle) < wanted;
      return std::vector{select(is_below, middle + 1, ends[0]), select(is_below, ends[1], middle)};
    };
    return b_.while_loop({range.begin, range.end}, is_open, halve).front();
  }

  // result[reshape(i, j)] += value * operand[k, j]
  void accumulate(Value value) {
    const Value i = coordinates_.at(Dimension::row);
    const Value k = coordinates_.at(Dimension::column);
    const Value j = result_column_;
    const NumberType type = product_.format.values;

    const Value operand_index =
        linearize(pair(k, j), pair(product_.matrix.columns, product_.columns));
    const Value term = value * load(element(operand_binding, type, operand_index));

    const auto [rows, columns] = product_.result;
    const Value rank = linearize(pair(j, i), pair(product_.columns, product_.matrix.rows));
    const Value place = delinearize(rank, pair(columns, rows));
    const Value result_index = linearize(pair(place[1], place[0]), pair(rows, columns));
    const Value sum = element(result_binding, type, result_index);
    store(sum, load(sum) + term);
  }

  // The first varies fastest.
  Value pair(const ir::Term& first, const ir::Term& second) {
    return b_.construct(b_.uint().vector(2),
                        {first.like(b_, b_.uint()), second.like(b_, b_.uint())});
  }

  Value coordinate(uint32_t depth, Value position) {
    return load_index(coordinates_binding(depth), product_.format.coordinate_width, position);
  }

  Value load_index(uint32_t binding, uint32_t width, Value position) {
    return to_index(load(element(binding, {Kind::unsigned_integer, width}, position)));
  }

  // A buffer is declared when it is first used, so a kernel asks for no feature that it can spare.
  Value element(uint32_t binding, NumberType type, Value index) {
    Id& variable = buffers_[binding];
    if (variable == Id::none) {
      variable = declare_buffer(b_, binding, type);
    }
    return access(b_.global_variable(variable), {0, index});
  }

  Builder& b_;
  const Product& product_;
  Range band_;
  Value result_column_;
  std::map<Dimension, Value> coordinates_;  // Of the loops that are open.
  std::map<uint32_t, Id> buffers_;
};

void emit_main(Builder& b, const Product& product) {
  const Value invocation = global_index(b);
  const Value column = invocation / band_count(product);
  b.if_then(column < product.columns, [&] {
    const Value first_row = invocation % band_count(product) * rows_per_band(product);
    const Range band{first_row, min(first_row + rows_per_band(product), product.matrix.rows)};
    LoopEmitter(b, product, band, column).emit_level(0, b.u32(0));
  });
  b.emit(Op::OpReturn, {});
}

// Makes an empty module a compute shader, and returns the block where it starts.
ir::Block& add_entry_point(ir::Module& module) {
  module.header.declare(Capability::Shader);
  module.memory_model.push_back(
      module.make(Op::OpMemoryModel, Id::none, Id::none,
                  {spv::AddressingModel::Logical, spv::MemoryModel::GLSL450}));
  ir::Function& main = module.add_function(module.fresh_id());
  const Type nothing = Type::void_type(module);
  main.head.push_back(
      module.make(Op::OpFunction, nothing.id(), main.id(),
                  {spv::FunctionControlMask::MaskNone, Type::function(nothing, {})}));
  module.entry_points.push_back({spv::ExecutionModel::GLCompute, "main", main.id()});
  main.entry_point = &module.entry_points.back();
  set_workgroup_size(module, *main.entry_point, {workgroup_size, 1, 1});
  return module.add_block(main);
}

}  // namespace

Kernel generate_kernel(const Product& product) {
  ir::Module module({.version = ir::Version::v1_5});
  declare_arithmetic(module.header, product.format.values);
  Builder b = Builder::at_end(add_entry_point(module));
  emit_main(b, product);
  return {ir::write(module), module.header.capabilities,
          divide_up(band_count(product) * product.columns, workgroup_size)};
}

}  // namespace downshift::sparse
