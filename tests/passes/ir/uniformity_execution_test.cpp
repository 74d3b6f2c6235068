// Runs random programs in which each block logs the values that the analysis calls uniform. Two
// invocations run a block together if they come by the same calls and in the same iterations.

#include <algorithm>
#include <map>
#include <tuple>

#include "passes/ir/analysis/uniformity.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"
#include "passes/ir/transform/promote_locals.h"
#include "tests/passes/ir/modules.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using ir::Divergence;
using ir::Value;
using spv::Op;

constexpr uint32_t logged_subgroups = 3;
constexpr uint32_t log_entries = 2048;  // For each invocation.

struct LogEntry {
  uint32_t instance;  // A hash of the block, the calls and the iterations. Zero ends the log.
  uint32_t control;   // Its Divergence.
  std::array<uint32_t, 2> hashes;  // Of the values that are uniform in the workgroup, or subgroup.
};
constexpr uint32_t entry_words = sizeof(LogEntry) / sizeof(uint32_t);

// What is claimed of one block.
struct Claim {
  ir::Block* block;
  Divergence control;
  std::array<std::vector<ir::Id>, 2> values;
  std::vector<const ir::Block*> loops;  // The headers of those around it.
};

// `most` caps every answer, which makes false claims for the test to catch.
std::vector<Claim> claims_about(ir::Module& module, Divergence most) {
  const ir::Uniformity uniformity(module);
  std::vector<Claim> claims;
  for (ir::Function& function : module.functions) {
    const ir::ControlDivergence& flow = uniformity.flow_of(function);
    for (ir::Block* block : flow.cfg().order()) {
      Claim claim{block, std::min(most, uniformity.of_control(*block))};
      for (const ir::Instruction& value : *block) {
        const bool is_word = value.type == ir::Type::uint(module).id() ||
                             value.type == ir::Type::boolean(module).id();
        if (const Divergence found =
                is_word ? std::min(most, uniformity.of(value.result())) : Divergence::invocations;
            found != Divergence::invocations) {
          claim.values.at(static_cast<size_t>(found)).push_back(value.result());
        }
      }
      for (const ir::Construct* loop = flow.constructs().innermost(*block).innermost_loop(); loop;
           loop = loop->parent->innermost_loop()) {
        claim.loops.push_back(loop->header);
      }
      claims.push_back(std::move(claim));
    }
  }
  return claims;
}

Value mixed(Value hash, const ir::Term& word) {
  const Value product = (hash + word) * 2654435761U;
  return product ^ product >> 15;
}

// The log goes to binding 1, after the program's own words.
class Logger {
 public:
  Logger(ir::Module& module, uint32_t invocations)
      : module_(module), invocations_(invocations), length_(add_private()), calls_(add_private()) {
    for (const ir::Instruction& global : module.globals) {
      if (ir::Decorations(module, global.result()).get(spv::Decoration::Binding) == 1) {
        buffer_ = global.result();
      }
    }
  }

  void add(const Claim& claim) {
    ir::Block& block = *claim.block;
    if (&block == &block.function().entry_block()) {
      ir::Builder b = ir::Builder::at_start(block);
      caller_ = load(b.global_variable(calls_)).id();
    }
    if (block.is_loop_header()) {
      count_iterations(block);
    }
    for (ir::Instruction& call : block) {
      if (call.is(Op::OpFunctionCall)) {
        ir::Builder b = ir::Builder::before(call);
        store(b.global_variable(calls_), instance_of(b, claim, call.result()));
      }
    }
    if (claim.control != Divergence::invocations || !claim.values[0].empty() ||
        !claim.values[1].empty()) {
      ir::Builder b = ir::Builder::before(block.merge() ? *block.merge() : block.terminator());
      append(b, {instance_of(b, claim, block.id()) | 1, b.u32(static_cast<uint32_t>(claim.control)),
                 hash_of(b, claim.values[0]), hash_of(b, claim.values[1])});
    }
  }

 private:
  ir::Id add_private() const {
    constexpr auto storage = spv::StorageClass::Private;
    const ir::Type uint = ir::Type::uint(module_);
    return module_.add_global(Op::OpVariable, uint.pointer(storage).id(),
                              {storage, module_.intern(Op::OpConstantNull, uint.id(), {})});
  }

  // A phi is right however the loop was left before.
  void count_iterations(ir::Block& header) {
    ir::Builder b = ir::Builder::before(*header.first());
    ir::Instruction& phi = module_.definition(b.emit(Op::OpPhi, b.uint(), {}).id());
    b.move_to(header, header.merge());
    const Value next = b.value(phi.result()) + 1;
    const ir::Cfg cfg(header.function());
    for (const ir::Instruction* branch : module_.users(header.id())) {
      if (const ir::Block& from = *branch->block(); branch->is_terminator()) {
        const bool repeats = cfg.is_reachable(from) && cfg.dominates(header, from);
        phi.add_operands({repeats ? next : b.u32(0), from.id()});
      }
    }
    iterations_[&header] = phi.result();
  }

  Value instance_of(ir::Builder& b, const Claim& claim, ir::Id site) const {
    Value hash = mixed(b.value(caller_), static_cast<uint32_t>(site));
    for (const ir::Block* header : claim.loops) {
      hash = mixed(hash, b.value(iterations_.at(header)));
    }
    return hash;
  }

  static Value hash_of(ir::Builder& b, const std::vector<ir::Id>& values) {
    Value hash = b.u32(0);
    for (const ir::Id id : values) {
      const Value value = b.value(id);
      hash = hash * 31 + (value.type().is_bool() ? select(value, 1, 0) : value);
    }
    return hash;
  }

  void append(ir::Builder& b, ir::Values words) const {
    const Value length = load(b.global_variable(length_));
    const Value entry = local_index(b) * log_entries + min(length, log_entries - 1);
    for (uint32_t i = 0; i < entry_words; ++i) {
      store(access(b.global_variable(buffer_), {0, entry * entry_words + (invocations_ + i)}),
            words[i]);
    }
    store(b.global_variable(length_), length + 1);
  }

  ir::Module& module_;
  uint32_t invocations_;
  ir::Id length_;
  ir::Id calls_;
  ir::Id buffer_ = ir::Id::none;
  ir::Id caller_ = ir::Id::none;  // What `calls_` held as the current function began.
  std::map<const ir::Block*, ir::Id> iterations_;
};

struct Verdict {
  size_t agreements = 0;
  size_t disagreements = 0;
};

// `scope` is the Divergence that is uniform among `width` invocations.
void judge(std::span<const uint32_t> logs, Divergence scope, uint32_t width, Verdict& verdict) {
  std::map<std::pair<size_t, uint32_t>, std::vector<LogEntry>> together;
  for (size_t index = 0; index < logs.size() / entry_words; ++index) {
    const std::span<const uint32_t> words = logs.subspan(index * entry_words);
    if (words[0] != 0) {
      ASSERT_NE(index % log_entries, log_entries - 1) << "the log is full";
      together[{index / log_entries / width, words[0]}].push_back(
          {words[0], words[1], {words[2], words[3]}});
    }
  }
  const auto level = static_cast<uint32_t>(scope);
  for (const auto& [key, entries] : together) {
    const LogEntry& first = entries.front();
    const bool agrees = (first.control > level || entries.size() == width) &&
                        std::ranges::all_of(entries, [&](const LogEntry& entry) {
                          return entry.hashes.at(level) == first.hashes.at(level);
                        });
    ++(agrees ? verdict.agreements : verdict.disagreements);
  }
}

// The seed chooses barriers, and whether the analysis sees calls and variables or SSA values.
Verdict run_logged(const Gpu& gpu, uint32_t seed, Divergence most) {
  const divergent::Shape shape{gpu.lanes(), logged_subgroups * gpu.lanes()};
  const auto module = ir::read(runtime::compile_glsl(
      VK_SHADER_STAGE_COMPUTE_BIT,
      divergent::to_glsl(seed % 2 == 0 ? divergent::generate(seed, shape)
                                       : divergent::generate_with_barriers(seed, shape))));
  if (seed % 3 != 0) {
    ir::Function& entry = module->function(module->entry_points.front().function);
    inline_calls(entry, [](const ir::Instruction&) { return true; });
    promote_locals(entry);
    remove_dead_code(*module);
  }
  Logger logger(*module, shape.workgroup_size);
  for (const Claim& claim : claims_about(*module, most)) {
    logger.add(claim);
  }

  Words input(shape.workgroup_size);
  std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
  const Words output =
      gpu.compute({write_valid(*module)}, input, input.size() * (1 + log_entries * entry_words));
  Verdict verdict;
  const std::span<const uint32_t> logs = std::span(output).subspan(input.size());
  judge(logs, Divergence::none, shape.workgroup_size, verdict);
  judge(logs, Divergence::subgroups, shape.subgroup_size, verdict);
  return verdict;
}

TEST(UniformityAtRunTime, WhatIsCalledUniformIsEqualInAllActiveLanes) {
  const Gpu gpu;
  for (uint32_t seed = 0; seed < 4 * effort(); ++seed) {
    const Verdict verdict = run_logged(gpu, seed, Divergence::invocations);
    EXPECT_GT(verdict.agreements, 0) << "seed " << seed;
    EXPECT_EQ(verdict.disagreements, 0) << "seed " << seed;
  }
}

TEST(UniformityAtRunTime, AFalseClaimIsCaught) {
  EXPECT_GT(run_logged(Gpu(), 2, Divergence::subgroups).disagreements, 0);
}

}  // namespace
}  // namespace downshift::test
