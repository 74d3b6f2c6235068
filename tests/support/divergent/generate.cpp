#include "tests/support/divergent/program.h"
#include "tests/support/random.h"

namespace downshift::test::divergent {
namespace {

// Drivers inline everything and compile slowly, so programs are small and many.
constexpr uint32_t max_depth = 3;
constexpr int callee_operations = 2;
constexpr int entry_operations = 6;

// What a workgroup may do at a point in the program.
struct Context {
  uint32_t depth = 0;
  bool is_in_loop = false;  // One that it may break out of or continue.
  bool may_return = true;
  bool is_uniform = false;  // All invocations are here, and must stay together.

  Context inner() const { return {depth + 1, is_in_loop, may_return, is_uniform}; }
};

class Generator {
 public:
  Generator(uint64_t seed, Shape shape)
      : random_(seed), operations_(operations_for(shape.subgroup_size)), program_{shape, {}} {}

  Program run() && {
    add_function(callee_operations, {});
    add_function(entry_operations, {});
    return std::move(program_);
  }

  Program run_with_barriers() && {
    add_function(1, {});
    add_function(callee_operations, {.is_uniform = true});
    add_function(entry_operations, {.is_uniform = true});
    return std::move(program_);
  }

 private:
  void add_function(int operations, Context context) {
    budget_ = operations;
    Block body;
    while (budget_ > 0) {
      body.push_back(construct(context));
    }
    if (context.is_uniform) {
      body.push_back(share());
    }
    // Shows who came back together after everything else.
    body.push_back(apply());
    program_.functions.push_back(std::move(body));
  }

  Statement statement(Context context) {
    if (!program_.functions.empty() && budget_ > callee_operations && random_.one_in(6)) {
      budget_ -= callee_operations;
      // Only the first function is sure to have no barrier.
      return {Call{context.is_uniform ? random_.below(program_.functions.size()) : 0}};
    }
    if (context.is_uniform && random_.one_in(3)) {
      return share();
    }
    if (random_.one_in(5)) {
      return {Mix{random_.word() | 1}};
    }
    return context.depth < max_depth && random_.one_in(2) ? construct(context) : apply();
  }

  Statement construct(Context context) {
    if (context.is_uniform && random_.one_in(2)) {
      context = {.depth = context.depth, .may_return = false};
    }
    switch (random_.below(7)) {
      case 0:
        return switch_statement(context);
      case 1:
      case 2:
        return loop(context);
      case 3:
        return counted_loop(context);
      case 4:
        return waterfall(context);
      default:
        return {If{choice(2 + random_.below(3), context), block(context.inner()),
                   arm(context.inner())}};
    }
  }

  Statement switch_statement(Context context) {
    Switch node{choice(3, context), {}};
    for (uint32_t value = 0; value < node.choice.count; ++value) {
      node.cases.push_back(arm(context.inner()));
    }
    return {std::move(node)};
  }

  Statement loop(Context context) {
    Context inside = context.inner();
    inside.is_in_loop = true;
    Loop node{choice(3, context), block(inside)};
    if (!random_.one_in(3)) {
      inside.depth = max_depth;
      Block leave = random_.one_in(2) ? block(inside) : Block{};
      leave.push_back({jump(inside)});
      const auto position = node.body.begin() + random_.below(node.body.size() + 1);
      node.body.insert(position, {If{choice(4, context), {}, std::move(leave)}});
    }
    return {std::move(node)};
  }

  // Unrollers give up on a loop with a second way out.
  Statement counted_loop(Context context) {
    const Context inside = {
        .depth = max_depth, .may_return = false, .is_uniform = context.is_uniform};
    CountedLoop node{.salt = random_.word() | 1};
    if (random_.one_in(2)) {
      node.body = block(inside);
    }
    node.after.push_back(apply());
    return {std::move(node)};
  }

  Statement waterfall(Context context) {
    const Context inside = {.depth = context.depth + 1,
                            .may_return = context.may_return && !context.is_uniform};
    return {Waterfall{choice(3, inside), block(inside)}};
  }

  Block block(Context context) {
    Block statements;
    for (uint32_t left = 1 + random_.below(2); left > 0 && budget_ > 0; --left) {
      statements.push_back(statement(context));
    }
    return statements;
  }

  // A block that may end by leaving.
  Block arm(Context context) {
    Block statements = random_.one_in(3) ? Block{} : block(context);
    if (random_.one_in(5) && (context.is_in_loop || context.may_return)) {
      statements.push_back({jump(context)});
    }
    return statements;
  }

  Jump jump(Context context) {
    if (context.may_return && (!context.is_in_loop || random_.one_in(5))) {
      return Jump::return_early;
    }
    return random_.one_in(2) ? Jump::break_out : Jump::continue_loop;
  }

  Statement share() {
    --budget_;
    return {Share{random_.below(program_.shape.workgroup_size)}};
  }

  Statement apply() {
    --budget_;
    return {Apply{random_.among(operations_)}};
  }

  Choice choice(uint32_t count, Context context) {
    return {count, random_.one_in(6) || context.is_uniform, random_.word() | 1};
  }

  Random random_;
  std::vector<Operation> operations_;
  Program program_;
  int budget_ = 0;  // Subgroup operations left for the current function.
};

}  // namespace

Program generate(uint64_t seed, Shape shape) {
  return Generator(seed, shape).run();
}

Program generate_with_barriers(uint64_t seed, Shape shape) {
  return Generator(seed, shape).run_with_barriers();
}

}  // namespace downshift::test::divergent
