#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <utility>

#include "tests/support/divergent/program.h"

namespace downshift::test::divergent {
namespace {

// Invocations of a workgroup, by local index.
using Invocations = std::vector<uint32_t>;

void rejoin(Invocations& into, const Invocations& others) {
  into.insert(into.end(), others.begin(), others.end());
}

uint32_t scramble(uint32_t x, uint32_t salt) {
  x = (x + 1) * salt;
  return x ^ (x >> 15);
}

// Runs a whole workgroup in lockstep. Each `run` takes the invocations that enter a statement and
// returns those that reach its end. The others wait in `jumped_` for the construct they left.
class Workgroup {
 public:
  Workgroup(const Program& program, uint32_t index, std::span<const uint32_t> input)
      : program_(&program), index_(index), paths_(input.begin(), input.end()), sums_(paths_) {}

  std::vector<uint32_t> run_entry() && {
    Invocations everyone(paths_.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    run(Call{program_->functions.size() - 1}, everyone);
    return std::move(sums_);
  }

 private:
  Invocations run(const Block& block, Invocations active) {
    for (const Statement& statement : block) {
      active =
          std::visit([&](const auto& node) { return this->run(node, active); }, statement.node);
    }
    return active;
  }

  Invocations run(const Apply& node, const Invocations& active) {
    const uint32_t size = program_->shape.subgroup_size;
    std::map<uint32_t, Operands> subgroups;
    for (const uint32_t invocation : active) {
      Operands& operands = subgroups[invocation / size];
      operands.size = size;
      operands.active.set(invocation % size);
      operands.x.resize(size);
      operands.x[invocation % size] = sums_[invocation];
    }
    for (const uint32_t invocation : active) {
      sums_[invocation] = scramble(sums_[invocation], 2654435761U) +
                          node.operation.model(subgroups[invocation / size], invocation % size);
    }
    return active;
  }

  Invocations run(const Mix& node, const Invocations& active) {
    for (const uint32_t invocation : active) {
      sums_[invocation] = scramble(sums_[invocation], node.salt);
    }
    return active;
  }

  Invocations run(const CountedLoop& node, const Invocations& active) {
    const std::vector<uint32_t> first = sums_;
    run(node.after, run(node.body, run(node.body, active)));
    for (const uint32_t invocation : active) {
      sums_[invocation] += scramble(scramble(first[invocation], node.salt), node.salt);
    }
    return active;
  }

  Invocations run(const Waterfall& node, const Invocations& active) {
    Invocations done;
    for (const Invocations& alike : split(node.choice, active)) {
      rejoin(done, run(node.body, alike));
    }
    return done;
  }

  Invocations run(const If& node, const Invocations& active) {
    const std::vector<Invocations> by_value = split(node.choice, active);
    Invocations taken;
    for (const Invocations& some : std::span(by_value).subspan(1)) {
      rejoin(taken, some);
    }
    Invocations done = run(node.then, taken);
    rejoin(done, run(node.otherwise, by_value.front()));
    return done;
  }

  Invocations run(const Switch& node, const Invocations& active) {
    const std::vector<Invocations> by_value = split(node.choice, active);
    return catching(Jump::break_out, [&] {
      Invocations done;
      for (size_t value = 0; value < by_value.size(); ++value) {
        rejoin(done, run(node.cases[value], by_value[value]));
      }
      return done;
    });
  }

  Invocations run(const Loop& node, Invocations active) {
    const std::vector<Invocations> by_extra_trips = split(node.extra_trips, active);
    return catching(Jump::break_out, [&] {
      Invocations done;
      for (const Invocations& finishing : by_extra_trips) {
        Invocations survivors = catching(Jump::continue_loop,
                                         [&] { return run(node.body, std::exchange(active, {})); });
        for (const uint32_t invocation : survivors) {
          (std::ranges::count(finishing, invocation) != 0 ? done : active).push_back(invocation);
        }
      }
      return done;
    });
  }

  Invocations run(const Call& node, const Invocations& active) {
    return catching(Jump::return_early,
                    [&] { return run(program_->functions[node.function], active); });
  }

  Invocations run(const Share& node, const Invocations& active) {
    const std::vector<uint32_t> posts = sums_;
    for (const uint32_t invocation : active) {
      counter_ += posts[invocation];
    }
    for (const uint32_t invocation : active) {
      sums_[invocation] = scramble(sums_[invocation], counter_ | 1) +
                          posts[(invocation + node.distance) % posts.size()];
    }
    return active;
  }

  Invocations run(Jump jump, const Invocations& active) {
    rejoin(jumped_[jump], active);
    return {};
  }

  // Those that finish `body`, joined by those that took `jump` inside it.
  Invocations catching(Jump jump, const std::function<Invocations()>& body) {
    Invocations outer = std::exchange(jumped_[jump], {});
    Invocations done = body();
    rejoin(done, std::exchange(jumped_[jump], std::move(outer)));
    return done;
  }

  std::vector<Invocations> split(const Choice& choice, const Invocations& active) {
    std::vector<Invocations> by_value(choice.count);
    for (const uint32_t invocation : active) {
      if (!choice.is_uniform) {
        paths_[invocation] = scramble(paths_[invocation], choice.salt);
      }
      const uint32_t drawn = choice.is_uniform ? scramble(index_, choice.salt) : paths_[invocation];
      by_value[drawn % choice.count].push_back(invocation);
    }
    return by_value;
  }

  const Program* program_;
  uint32_t index_;
  std::vector<uint32_t> paths_;
  std::vector<uint32_t> sums_;
  uint32_t counter_ = 0;
  std::map<Jump, Invocations> jumped_;
};

}  // namespace

std::vector<uint32_t> evaluate(const Program& program, const std::vector<uint32_t>& input) {
  const size_t size = program.shape.workgroup_size;
  std::vector<uint32_t> output;
  for (uint32_t index = 0; index < input.size() / size; ++index) {
    const std::vector<uint32_t> sums =
        Workgroup(program, index, std::span(input).subspan(index * size, size)).run_entry();
    output.insert(output.end(), sums.begin(), sums.end());
  }
  return output;
}

}  // namespace downshift::test::divergent
