// Whether each family of passes takes time and memory in proportion to the module.

#include <malloc.h>

#include "base/platform.h"
#include "bench/compare.h"
#include "bench/rewriting.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/builder/builder.h"
#include "passes/ir/transform/clone.h"
#include "tests/support/files.h"

namespace downshift::bench {
namespace {

using spv::Op;

constexpr size_t smallest_bytes = 100'000;

enum class Shape { one_function, many_functions };

void append_body(ir::Function& copy, ir::Builder& end) {
  ir::Function& main = end.function();
  end.emit(Op::OpBranch, {copy.entry_block().id()});
  for (ir::Block& block : copy.blocks) {
    block.move_to(main);
    for (ir::Instruction& instruction : block) {
      if (instruction.is(Op::OpVariable)) {
        main.entry_block().insert_before(main.entry_block().first(), instruction);
      } else if (instruction.is(Op::OpReturn)) {
        main.module().remove(instruction);
        end.move_to(block, nullptr);
      }
    }
  }
  main.module().remove(copy);
}

// Repeats the code of an optimized fuzzing seed, which is one function with one return.
test::Words enlarge(const std::string& seed_name, Shape shape, size_t bytes) {
  const auto module =
      ir::read(test::read_words(DOWNSHIFT_SEED_DIR "/" + seed_name + ".optimized.spv"));
  ir::Function& original = *module->functions.first();
  const size_t alone = ir::write(*module).size();
  ir::Function& main = ir::clone(original);
  const size_t bytes_per_copy = (ir::write(*module).size() - alone) * sizeof(uint32_t);

  module->entry_points.front().function = main.id();
  for (ir::Block& block : main.blocks) {
    module->remove(block);
  }
  ir::Builder end = ir::Builder::at_end(module->add_block(main));
  for (size_t made = 0; made < bytes; made += bytes_per_copy) {
    ir::Function& copy = ir::clone(original);
    if (shape == Shape::one_function) {
      append_body(copy, end);
    } else {
      end.emit(Op::OpFunctionCall, ir::Type::void_type(*module), {copy.id()});
    }
  }
  end.emit(Op::OpReturn, {});
  module->remove(original);
  return ir::write(*module);
}

double status_in_bytes(const std::string& field) {
  const std::string status = base::read_file("/proc/self/status");
  return 1024 * std::stod(status.substr(status.find(field) + field.size()));
}

// How far `work` raises this process's resident memory.
double peak_bytes_of(const std::function<void()>& work) {
  malloc_trim(0);
  test::write_text("/proc/self/clear_refs", "5");  // Resets the high-water mark.
  const double before = status_in_bytes("VmRSS:");
  work();
  return status_in_bytes("VmHWM:") - before;
}

struct Family {
  std::string name;
  std::string seed;
  Settings settings;
  size_t most_megabytes = 10;
};

// The time for one large module, against that for as many bytes of small ones.
void time(benchmark::State& state, const Family& family, Shape shape, size_t bytes) {
  const passes::Options options = options_for(family.settings);
  const test::Words small = enlarge(family.seed, shape, smallest_bytes);
  const test::Words large = enlarge(family.seed, shape, bytes);
  // Copies in separate functions have no uniform loads in common, but are still searched.
  if (rewrite(small, options) == 0 && shape == Shape::one_function) {
    throw std::runtime_error(state.name() + ": nothing was rewritten");
  }
  const double times = static_cast<double>(large.size()) / static_cast<double>(small.size());
  compare_measured(
      state,
      {.baseline = [&] { return times * cpu_seconds_of([&] { rewrite(small, options); }); },
       .subject = [&] { return cpu_seconds_of([&] { rewrite(large, options); }); },
       .target = 3});  // The small one fits in the processor's cache. Quadratic would be 100.
}

void megabytes(benchmark::State& state, const Family& family, Shape shape, size_t bytes) {
  const passes::Options options = options_for(family.settings);
  const test::Words input = enlarge(family.seed, shape, bytes);
  size_t larger = std::span(input).size_bytes();
  const double peak = peak_bytes_of([&] { larger = std::max(larger, rewrite(input, options)); });
  compare_measured(state, {.baseline = [&] { return static_cast<double>(larger); },
                           .subject = [&] { return peak; },
                           .target = 20,
                           .scale = 1e-6});
}

std::vector<Family> families() {
  return {
      {"subgroups",
       "subgroups.comp",
       {{"force_lower",
         "subgroup_vote,subgroup_ballot,subgroup_arithmetic,subgroup_clustered,subgroup_rotate,"
         "subgroup_quad,subgroup_shuffle_relative"}}},
      {"shared_memory",
       "subgroups.comp",
       {{"force_lower",
         "subgroup_vote,subgroup_ballot,subgroup_arithmetic,subgroup_clustered,subgroup_rotate,"
         "subgroup_quad,subgroup_shuffle_relative,subgroup_shuffle"}}},
      {"subgroup_passes",
       "subgroups.comp",
       {{"passes",
         "subgroup_scalarize,subgroup_split_64bit,all_equal_from_ballot,masks_from_lane,ballot_bit_"
         "count,ballot_find_msb,inverse_ballot,elect_from_ballot,shuffle_xor_indexed,subgroup_size_"
         "constant"}}},
      {"narrower", "flow.comp", {{"subgroup_size", "2"}}},
      {"wider", "flow.comp", {{"subgroup_size", "32"}}},
      {"large_workgroups", "flow.comp", {{"force_lower", "large_workgroups"}}},
      {"built_ins",
       "flow.comp",
       {{"passes", "local_id_from_index,global_id_from_workgroup,workgroup_size_constant"}}},
      {"int_to_float", "flow.comp", {{"passes", "int_to_float"}}},
      {"uniforms", "draw.vert", {{"passes", "common_uniform_elim"}}},
      {"draw_parameters", "draw.vert", {{"force_lower", "draw_parameters"}}},
      {"integers", "integers.comp", {{"force_lower", "int8,int16,int64"}}},
      {"floats",
       "floats.comp",
       {{"force_lower", "float16,float64"}},
       5},  // 10 would use up the ids.
      {"storage", "storage.comp", {{"force_lower", "storage8,storage16"}}},
      {"poison", "subgroups.comp", {{"checks", "poison"}}},
  };
}

bool register_all() {
  for (const Family& family : families()) {
    for (const auto& [shape, shape_name] : {std::pair(Shape::one_function, "one_function"),
                                            std::pair(Shape::many_functions, "many_functions")}) {
      for (const size_t size : {size_t{1}, family.most_megabytes}) {
        const std::string name =
            "scaling/" + family.name + "/" + shape_name + "/" + std::to_string(size) + "MB";
        benchmark::RegisterBenchmark(name, time, family, shape, size * 1'000'000)->Iterations(1);
        benchmark::RegisterBenchmark(name + "/megabytes", megabytes, family, shape,
                                     size * 1'000'000)
            ->Iterations(1);
      }
    }
  }
  return true;
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as in the library's own macros.
const bool is_registered = register_all();

}  // namespace
}  // namespace downshift::bench
