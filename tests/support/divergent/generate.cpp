#include "tests/support/divergent/program.h"
#include "tests/support/random.h"

namespace downshift::test::divergent {
namespace {

// Drivers inline everything and compile slowly, so programs are small and many.
constexpr uint32_t max_depth = 3;
constexpr int callee_operations = 2;
constexpr int entry_operations = 6;

struct Place {
  uint32_t depth = 0;
  bool is_in_loop = false;

  Place inner() const { return {depth + 1, is_in_loop}; }
};

class Generator {
 public:
  Generator(uint64_t seed, Shape shape)
      : random_(seed), operations_(operations_for(shape.subgroup_size)), program_{shape, {}} {}

  Program run() && {
    add_function(callee_operations);
    add_function(entry_operations);
    return std::move(program_);
  }

 private:
  void add_function(int operations) {
    budget_ = operations;
    Block body;
    while (budget_ > 0) {
      body.push_back(construct({}));
    }
    // Shows who came back together after everything else.
    body.push_back(apply());
    program_.functions.push_back(std::move(body));
  }

  Statement statement(Place place) {
    if (!program_.functions.empty() && budget_ > callee_operations && random_.one_in(6)) {
      budget_ -= callee_operations;
      return {Call{random_.below(program_.functions.size())}};
    }
    return place.depth < max_depth && random_.one_in(2) ? construct(place) : apply();
  }

  Statement construct(Place place) {
    switch (random_.below(5)) {
      case 0:
        return switch_statement(place);
      case 1:
      case 2:
        return loop(place);
      default:
        return {If{choice(2 + random_.below(3)), block(place.inner()), arm(place.inner())}};
    }
  }

  Statement switch_statement(Place place) {
    Switch node{choice(3), {}};
    for (uint32_t value = 0; value < node.choice.count; ++value) {
      node.cases.push_back(arm(place.inner()));
    }
    return {std::move(node)};
  }

  Statement loop(Place place) {
    const Place inside{place.depth + 1, true};
    Loop node{choice(3), block(inside)};
    if (!random_.one_in(3)) {
      Block leave = random_.one_in(2) ? block({max_depth, true}) : Block{};
      leave.push_back({jump(inside)});
      const auto position = node.body.begin() + random_.below(node.body.size() + 1);
      node.body.insert(position, {If{choice(4), {}, std::move(leave)}});
    }
    return {std::move(node)};
  }

  Block block(Place place) {
    Block statements;
    for (uint32_t left = 1 + random_.below(2); left > 0 && budget_ > 0; --left) {
      statements.push_back(statement(place));
    }
    return statements;
  }

  // A block that may end by leaving.
  Block arm(Place place) {
    Block statements = random_.one_in(3) ? Block{} : block(place);
    if (random_.one_in(5)) {
      statements.push_back({jump(place)});
    }
    return statements;
  }

  Jump jump(Place place) {
    if (!place.is_in_loop || random_.one_in(5)) {
      return Jump::return_early;
    }
    return random_.one_in(2) ? Jump::break_out : Jump::continue_loop;
  }

  Statement apply() {
    --budget_;
    return {Apply{random_.among(operations_)}};
  }

  Choice choice(uint32_t count) { return {count, random_.one_in(6), random_.word() | 1}; }

  Random random_;
  std::vector<Operation> operations_;
  Program program_;
  int budget_ = 0;  // Subgroup operations left for the current function.
};

}  // namespace

Program generate(uint64_t seed, Shape shape) {
  return Generator(seed, shape).run();
}

}  // namespace downshift::test::divergent
