#include "passes/ir/transform/merge_returns.h"

#include <algorithm>

#include "passes/ir/analysis/constructs.h"
#include "passes/ir/constants.h"
#include "passes/ir/transform/promote_locals.h"
#include "passes/ir/transform/repair_ssa.h"

namespace downshift::ir {
namespace {

using spv::Op;

std::vector<Instruction*> phis_of(const Block& block) {
  std::vector<Instruction*> phis;
  for (Instruction* next = block.first(); next != block.first_ordinary(); next = next->next()) {
    if (next->is(Op::OpPhi)) {
      phis.push_back(next);
    }
  }
  return phis;
}

class ReturnMerger {
 public:
  explicit ReturnMerger(Function& function)
      : function_(function), module_(function.module()), cfg_(function), constructs_(cfg_) {}

  Change run() {
    std::vector<Block*> returning;
    for (Block& block : function_.blocks) {
      if (!block.terminator().is(Op::OpReturn, Op::OpReturnValue)) {
        continue;
      }
      if (cfg_.is_reachable(block)) {
        returning.push_back(&block);
      } else {
        block.terminator().become(Op::OpUnreachable, {});
      }
    }
    if (returning.empty() ||
        (returning.size() == 1 && constructs_.innermost(*returning.front()).depth == 0)) {
      return Change::unchanged;
    }

    wrap_in_loop();
    for (Block* block : returning) {
      Instruction& exit = block->terminator();
      const Construct* loop = constructs_.innermost(*block).innermost_loop();
      Builder b = Builder::before(exit);
      if (exit.is(Op::OpReturnValue)) {
        store(b.value(result_), b.value(exit.id(0)));
      }
      store(b.value(done_), b.constant(b.boolean(), 1));
      exit.become(Op::OpBranch, {break_out_of(loop, *block)});
    }
    repair_ssa(function_);
    promote_locals(function_, variables_);
    return Change::changed;
  }

 private:
  void wrap_in_loop() {
    Block& body = function_.entry_block();
    Block& entry = body.split_before(body.first_ordinary());
    Block& header = module_.add_block(function_, &body);
    Block& latch = module_.add_block(function_);
    exit_ = &module_.add_block(function_);

    Builder b = Builder::at_end(entry);
    b.emit(Op::OpBranch, {header.id()});
    b.move_to(header);
    b.emit(Op::OpLoopMerge, {exit_->id(), latch.id(), spv::LoopControlMask::MaskNone});
    b.emit(Op::OpBranch, {body.id()});
    b.move_to(latch);
    b.emit(Op::OpBranch, {header.id()});

    b.move_to(entry, entry.last());
    done_ = add_variable(b, b.boolean());
    store(b.value(done_), b.zero(b.boolean()));
    b.move_to(*exit_);
    if (const Type type(module_, function_.declaration().type); type.is(Op::OpTypeVoid)) {
      b.emit(Op::OpReturn, {});
    } else {
      result_ = add_variable(b, type);
      b.emit(Op::OpReturnValue, {load(b.value(result_))});
    }
  }

  Id add_variable(Builder& b, Type type) {
    variables_.push_back(&module_.definition(b.local_variable(type).id()));
    return variables_.back()->result();
  }

  // The label for a new edge from `from` that leaves `loop` on its way to the function's exit.
  Id break_out_of(const Construct* loop, const Block& from) {
    if (!loop) {
      return exit_->id();
    }
    if (!tests_.contains(loop)) {
      add_test_after(*loop);
    }
    const Block& test = *tests_.at(loop);
    for (Instruction* phi : phis_of(test)) {
      phi->add_operands({undefined(Type(module_, phi->type)), from.id()});
    }
    return test.id();
  }

  // Gives the loop a new merge block, which goes on to the old one unless the function is done.
  // The old one may be a loop's header or continue target, and so have other predecessors.
  void add_test_after(const Construct& loop) {
    Block& old_merge = *loop.merge;
    Block& test = module_.add_block(function_, &old_merge);
    tests_.emplace(&loop, &test);
    const auto is_inside = [&](const Block& block) {
      return cfg_.is_reachable(block) ? loop.contains(constructs_.innermost(block))
                                      : !old_merge.is_loop_header();
    };

    Builder b = Builder::at_end(test);
    for (Instruction* phi : phis_of(old_merge)) {
      std::vector<Operand> from_loop;
      for (size_t i = phi->operands.size(); i >= 2; i -= 2) {
        if (is_inside(module_.block(phi->id(i - 1)))) {
          from_loop.insert(from_loop.end(), {phi->id(i - 2), phi->id(i - 1)});
          phi->remove_operands(i - 2, 2);
        }
      }
      phi->add_operands({b.emit(Op::OpPhi, Type(module_, phi->type), from_loop), test.id()});
    }
    for (Instruction* user : module_.users(old_merge.id())) {
      if (user == loop.header->merge() || (user->is_terminator() && is_inside(*user->block()))) {
        user->map_ids([&](Id id) { return id == old_merge.id() ? test.id() : id; });
      }
    }
    const Value done = load(b.value(done_));
    const Id outward = break_out_of(loop.parent->innermost_loop(), test);
    b.emit(Op::OpBranchConditional, {done, outward, old_merge.id()});
  }

  Function& function_;
  Module& module_;
  const Cfg cfg_;  // As the function was.
  const Constructs constructs_;
  Block* exit_ = nullptr;
  Id done_ = Id::none;
  Id result_ = Id::none;
  std::vector<Instruction*> variables_;
  std::unordered_map<const Construct*, Block*> tests_;
};

}  // namespace

Change merge_returns(Function& function) {
  return ReturnMerger(function).run();
}

}  // namespace downshift::ir
