#include "passes/checks/taint/shadow_variable.h"

#include <algorithm>

namespace downshift::passes::checks {

std::optional<ShadowVariable> ShadowVariable::make(CheckedShader& shader, const Variable& variable,
                                                   bool starts_unset) {
  uint32_t spare = 0;
  for (const Access& access : variable.accesses) {
    spare = access.stays_inside ? spare : std::max(spare, access.scalars);
  }
  ShadowVariable made(variable.scalars, starts_unset);
  if (variable.storage != spv::StorageClass::Workgroup) {
    made.private_words_ =
        add_private_variable(Type::uint(shader.module).array(variable.scalars + spare), "shadow");
    return made;
  }
  made.workgroup_words_ = shader.workgroup_shadow.allocate(variable.scalars + spare);
  return made.workgroup_words_ ? std::optional(made) : std::nullopt;
}

ShadowVariable::Position ShadowVariable::locate(Builder& b, const Access& access) const {
  const Value first = access.first_scalar(b);
  if (access.stays_inside) {
    return {first, std::nullopt};
  }
  const Value is_inside = first <= scalars_ - access.scalars;
  return {select(is_inside, first, scalars_), is_inside};
}

Value ShadowVariable::pointer(Value first, uint32_t scalar) const {
  Builder& b = first.builder();
  if (scalar != 0) {
    first = first.known() ? b.u32(static_cast<uint32_t>(*first.known()) + scalar) : first + scalar;
  }
  return workgroup_words_ ? workgroup_words_->pointer(first)
                          : access(b.global_variable(private_words_), {first});
}

Shadow ShadowVariable::load(Builder& b, const Access& access) const {
  const Position position = locate(b, access);
  const bool is_atomic = workgroup_words_ && !access.instruction->is(Op::OpLoad);
  Shadow shadow(access.scalars);
  for (uint32_t scalar = 0; scalar < access.scalars; ++scalar) {
    Value word = is_atomic ? workgroup_words_->load(position.first + scalar)
                           : load_shared(pointer(position.first, scalar));
    word = starts_unset_ ? ~word : word;
    shadow[scalar] = (position.is_inside ? select(*position.is_inside, word, 0) : word).id();
  }
  return shadow;
}

void ShadowVariable::store(Builder& b, const Access& access, const Shadow& shadow) const {
  const Position position = locate(b, access);
  const bool is_atomic = workgroup_words_ && !access.instruction->is(Op::OpStore);
  for (uint32_t scalar = 0; scalar < access.scalars; ++scalar) {
    Value word = b.u32(starts_unset_ ? ~0U : 0);
    if (scalar < shadow.size() && shadow[scalar] != Id::none) {
      word = starts_unset_ ? ~b.value(shadow[scalar]) : b.value(shadow[scalar]);
    }
    if (is_atomic) {
      workgroup_words_->store(position.first + scalar, word);
    } else {
      store_shared(pointer(position.first, scalar), word);
    }
  }
}

void ShadowVariable::reset(Builder& b) const {
  const Value words = b.global_variable(private_words_);
  ir::store(words, b.value(zeros_of(words.type().pointee())));
}

bool is_always_set(const CheckedShader& shader, const Variable& variable, uint32_t first,
                   uint32_t scalars, const Instruction& user) {
  std::vector<std::pair<uint32_t, uint32_t>> stored;
  // Accesses are in an order that puts each after those that dominate it.
  for (const Access& access : variable.accesses) {
    if (access.instruction == &user) {
      break;
    }
    if (access.kind == AccessKind::write && access.terms.empty() &&
        shader.provenance(*access.instruction).role != Role::declaration &&
        shader.cfg.dominates(*access.instruction->block(), *user.block())) {
      if (access.offset <= first && access.offset + access.scalars >= first + scalars) {
        return true;
      }
      stored.emplace_back(access.offset, access.offset + access.scalars);
    }
  }
  std::ranges::sort(stored);
  uint32_t covered = first;
  for (const auto& [begin, end] : stored) {
    covered = begin <= covered ? std::max(covered, end) : covered;
  }
  return covered >= first + scalars;
}

}  // namespace downshift::passes::checks
