#include "passes/checks/taint/taint.h"

#include <algorithm>

#include "passes/checks/taint/reach.h"
#include "passes/checks/taint/shadow_variable.h"

namespace downshift::passes::checks {
namespace {

using spv::StorageClass;

constexpr Wording unset_read = {"reads {element} before it is set",
                                "Give it a value on every path to here."};
constexpr Wording unset_workgroup_read = {
    "reads {element} before it is set",
    "Workgroup memory starts undefined. Write it, and then wait at a barrier."};
constexpr Wording undefined_constant = {
    "uses a value that was never set (OpUndef)",
    "Look for a variable without a value. A build without optimization keeps its name."};

Site hazard_site(const CheckedHazard& checked) {
  return {.kind = SiteKind::origin,
          .check = checked.check,
          .wording = checked.hazard.wording,
          .number = checked.hazard.number,
          .value_kind = checked.hazard.culprit_kind};
}

// Whether others can see what is stored there. A ray payload, say, may be filled in piece by piece.
bool is_visible(StorageClass storage) {
  return storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform ||
         storage == StorageClass::PhysicalStorageBuffer || storage == StorageClass::Output;
}

class Tracker {
 public:
  Tracker(CheckedShader& shader, const std::vector<Variable>& variables)
      : shader_(shader), module_(shader.module), variables_(variables), reach_(shader, variables) {}

  void run() {
    shader_.recorder.expect_origins(reach_.origins);
    add_origins();
    for (const Variable& variable : variables_) {
      add_shadow_variable(variable);
    }
    Builder start = Builder::at_start(shader_.body.entry_block());
    for (const Instruction* constant : reach_.undefined_constants) {
      shadows_.set(constant->result(), constant->is(Op::OpUndef)
                                           ? of_undefined(start, *constant)
                                           : shadows_.propagate(start, *constant));
      visited_.insert(constant->result());
    }
    for (Instruction* instruction : shader_.code) {
      visit(*instruction);
      visited_.insert(instruction->result());
    }
    complete_phis();
    for (const Variable& variable : variables_) {
      if (is_read_at_end(shader_, variable) && memory_.contains(&variable)) {
        check_output_at_end(variable);
      }
    }
  }

 private:
  // In the order of the code, which is also the order of blame.
  void add_origins() {
    for (const Instruction* constant : reach_.undefined_constants) {
      add_unset_origin(*constant);
    }
    for (const Instruction* instruction : shader_.code) {
      add_unset_origin(*instruction);
      if (const auto found = reach_.hazards.find(instruction); found != reach_.hazards.end()) {
        for (const CheckedHazard& hazard : found->second) {
          shader_.add_site(*instruction, hazard_site(hazard));
        }
      }
    }
  }

  void add_unset_origin(const Instruction& instruction) {
    const Provenance& provenance = shader_.provenance(instruction);
    const auto tracked = reach_.accesses.find(&instruction);
    Site site{.kind = SiteKind::origin, .wording = unset_read};
    if (reach_.unset_reads.contains(&instruction)) {
      site.name = provenance.access;
      site.shape = shader_.names.shape_of(Type(module_, instruction.type));
    } else if (tracked != reach_.accesses.end() && instruction.result() != Id::none &&
               reach_.unset_variables.contains(tracked->second.variable)) {
      const Variable& variable = *tracked->second.variable;
      site.wording =
          variable.storage == StorageClass::Workgroup ? unset_workgroup_read : unset_read;
      site.name = provenance.variable;
      site.shape = shader_.names.shape_of(variable.type);
    } else if (instruction.is(Op::OpUndef) && provenance.role != Role::declaration &&
               reach_.values.contains(instruction.result())) {
      site.wording = undefined_constant;
    } else {
      return;
    }
    unset_origins_.emplace(&instruction, shader_.add_site(instruction, std::move(site)));
  }

  void add_shadow_variable(const Variable& variable) {
    if (!reach_.variables.contains(&variable)) {
      return;
    }
    if (auto made =
            ShadowVariable::make(shader_, variable, reach_.unset_variables.contains(&variable))) {
      memory_.emplace(&variable, *made);
    } else {
      shader_.leave_unchecked("undefined values are not followed through " +
                              shader_.name_of_variable(*variable.definition) +
                              ", for lack of workgroup memory");
    }
  }

  void visit(Instruction& instruction) {
    const Id result = instruction.result();
    if (is_non_semantic(instruction) || instruction.is(Op::OpSelectionMerge, Op::OpLoopMerge)) {
      return;
    }
    if (access_kind(instruction)) {
      visit_access(instruction);
    } else if (result == Id::none) {
      visit_effect(instruction);
    } else if (!reach_.values.contains(result) ||
               scalar_count(Type(module_, instruction.type)) > max_shadow_scalars) {
      return;
    } else if (instruction.is(Op::OpPhi)) {
      start_phi(instruction);
    } else {
      Builder b = Builder::after(instruction);
      Shadow shadow = instruction.is(Op::OpUndef) ? of_undefined(b, instruction)
                                                  : shadows_.propagate(b, instruction);
      if (reach_.unset_reads.contains(&instruction)) {
        blame_read(b, instruction, b.u32(0), shadow);
      }
      finish(b, instruction, std::move(shadow));
    }
  }

  Shadow of_undefined(Builder& b, const Instruction& undefined) const {
    const auto origin = unset_origins_.find(&undefined);
    const Value word = origin == unset_origins_.end()
                           ? b.u32(Recorder::unset)
                           : shader_.recorder.taint(origin->second, b.u32(0));
    const uint32_t scalars = scalar_count(Type(module_, undefined.type));
    return Shadow(scalars <= max_shadow_scalars ? scalars : 0, word.id());
  }

  // Makes `read` the origin of the scalars that are still unset. They are numbered from `first`.
  void blame_read(Builder& b, const Instruction& read, Value first, Shadow& shadow) const {
    for (uint32_t scalar = 0; scalar < shadow.size(); ++scalar) {
      if (shadow[scalar] != Id::none) {
        const Value element =
            first.known() ? b.u32(static_cast<uint32_t>(*first.known()) + scalar) : first + scalar;
        const Value origin = shader_.recorder.taint(unset_origins_.at(&read), element);
        const Value word = b.value(shadow[scalar]);
        shadow[scalar] = select(word == Recorder::unset, origin, word).id();
      }
    }
  }

  // Adds the instruction's own hazards to what it got from its operands.
  void finish(Builder& b, const Instruction& instruction, Shadow shadow) {
    if (const auto found = reach_.hazards.find(&instruction); found != reach_.hazards.end()) {
      shadow.resize(Type(module_, instruction.type).components());
      for (const CheckedHazard& checked : found->second) {
        add_hazard(b, checked.hazard, shader_.add_site(instruction, hazard_site(checked)), shadow);
      }
    }
    shadows_.set(instruction.result(), std::move(shadow));
  }

  void add_hazard(Builder& b, const Hazard& hazard, SiteIndex origin, Shadow& shadow) const {
    const Value happens = hazard.happens(b);
    const Value culprit = hazard.culprit == Id::none ? b.u32(0) : b.value(hazard.culprit);
    const bool is_for_each = happens.type().is_vector();
    Id own = Id::none;
    for (uint32_t i = 0; i < shadow.size(); ++i) {
      if (i == 0 || is_for_each) {
        const Value word =
            shader_.recorder.taint(origin, culprit[culprit.type().is_vector() ? i : 0]);
        own = select(happens[i], word, 0).id();
      }
      // What arrives from an absent lane is no shadow word at all.
      const bool is_garbage = hazard.voids_operands && shadow[i] != Id::none;
      shadow[i] = is_garbage ? select(happens, b.value(own), b.value(shadow[i])).id()
                             : worst_of(b, {shadow[i], own});
    }
  }

  void report(Builder& b, const Instruction& user, std::string_view what,
              const Shadow& words) const {
    if (const Id worst = worst_of(b, words); worst != Id::none) {
      const SiteIndex sink = shader_.add_site(
          user,
          {.kind = SiteKind::sink, .wording = {what, ""}, .name = shader_.provenance(user).access});
      shader_.recorder.record_use(sink, b.value(worst));
    }
  }

  Shadow operand_words(const Instruction& instruction, size_t first) const {
    Shadow words;
    for (size_t operand = first; operand < instruction.operands.size(); ++operand) {
      const Shadow used = shadows_.used_by(instruction, operand);
      words.insert(words.end(), used.begin(), used.end());
    }
    return words;
  }

  void visit_effect(Instruction& instruction) const {
    Instruction* merge = instruction.is_terminator() ? instruction.block()->merge() : nullptr;
    Builder b = Builder::before(merge ? *merge : instruction);
    std::string_view what = instruction.is(Op::OpImageWrite) ? "a write to an image" : "an operand";
    what = instruction.is(Op::OpBranchConditional, Op::OpSwitch) ? "a branch" : what;
    report(b, instruction, what, operand_words(instruction, 0));
  }

  void visit_access(Instruction& instruction) {
    const auto tracked = reach_.accesses.find(&instruction);
    const auto memory =
        memory_.find(tracked == reach_.accesses.end() ? nullptr : tracked->second.variable);
    const ShadowVariable* words = memory == memory_.end() ? nullptr : &memory->second;

    Builder b = Builder::before(instruction);
    report(b, instruction, "the address of {name}", shadows_.of(instruction.id(0)));
    if (instruction.is(Op::OpStore)) {
      const Shadow& stored = shadows_.of(instruction.id(1));
      if (words && shader_.provenance(instruction).role == Role::declaration) {
        if (instruction.block() != &shader_.body.entry_block()) {
          words->reset(b);
        }
      } else if (words) {
        words->store(b, *tracked->second.access, stored);
      } else if (is_visible(type_of(module_, instruction.id(0)).storage_class())) {
        report(b, instruction, "a store to {name}", stored);
      }
      return;
    }

    report(b, instruction, "an atomic operation on {name}", operand_words(instruction, 1));
    Builder after = Builder::after(instruction);
    Shadow shadow;
    if (words && instruction.result() != Id::none) {
      shadow = words->load(after, *tracked->second.access);
      if (words->starts_unset()) {
        blame_read(after, instruction, tracked->second.access->first_scalar(after), shadow);
      }
    }
    if (words && instruction.is(Op::OpAtomicStore, Op::OpAtomicExchange)) {
      words->store(after, *tracked->second.access, {});
    }
    if (instruction.result() != Id::none) {
      finish(after, instruction, std::move(shadow));
    }
  }

  void start_phi(Instruction& phi) {
    Builder b = Builder::before(phi);
    Shadow shadow(scalar_count(Type(module_, phi.type)));
    for (uint32_t scalar = 0; scalar < shadow.size(); ++scalar) {
      bool is_needed = false;
      for (size_t index = 0; index < phi.operands.size(); index += 2) {
        const Id incoming = phi.id(index);
        is_needed |= visited_.contains(incoming) ? shadows_.word_of(incoming, scalar) != Id::none
                                                 : reach_.values.contains(incoming);
      }
      shadow[scalar] = is_needed ? b.emit(Op::OpPhi, b.uint(), {}).id() : Id::none;
    }
    shadows_.set(phi.result(), std::move(shadow));
    phis_.push_back(&phi);
  }

  void complete_phis() const {
    const Id clean = Builder::at_start(shader_.body.entry_block()).u32(0).id();
    for (const Instruction* phi : phis_) {
      const Shadow& shadow = shadows_.of(phi->result());
      for (uint32_t scalar = 0; scalar < shadow.size(); ++scalar) {
        for (size_t index = 0; shadow[scalar] != Id::none && index < phi->operands.size();
             index += 2) {
          const Id word = shadows_.word_of(phi->id(index), scalar);
          module_.definition(shadow[scalar])
              .add_operands({word == Id::none ? clean : word, phi->id(index + 1)});
        }
      }
    }
  }

  void check_output_at_end(const Variable& output) const {
    const auto last_store = std::ranges::find(output.accesses.rbegin(), output.accesses.rend(),
                                              AccessKind::write, &Access::kind);
    const Instruction& place =
        last_store == output.accesses.rend() ? *shader_.code.back() : *last_store->instruction;
    const std::string& name = shader_.names.of(output.definition->result());
    const SiteIndex sink = shader_.add_site(place, {.kind = SiteKind::sink,
                                                    .wording = {"the output {name}", ""},
                                                    .name = shader_.provenance(place).access});
    const SiteIndex unwritten = shader_.add_site(
        place, {.wording = {"ends without having written the output {element}",
                            "Write every component of each output, or declare a smaller one."},
                .name = name,
                .shape = shader_.names.shape_of(output.type)});

    shader_.at_end.emplace_back([&recorder = shader_.recorder, words = memory_.at(&output),
                                 required = required_scalars(output), scalars = output.scalars,
                                 sink, unwritten](Builder& b) {
      Shadow shadow = words.load(b, {.kind = AccessKind::read, .scalars = scalars});
      Value first_unset = b.u32(scalars);
      for (uint32_t scalar = scalars; scalar-- > 0;) {
        const Value word = b.value(shadow[scalar]);
        const Value is_unset = word == Recorder::unset;
        shadow[scalar] = select(is_unset, 0, word).id();
        if (std::ranges::binary_search(required, scalar)) {
          first_unset = select(is_unset, scalar, first_unset);
        }
      }
      recorder.record(first_unset != scalars, unwritten, {first_unset});
      recorder.record_use(sink, b.value(worst_of(b, shadow)));
    });
  }

  CheckedShader& shader_;
  Module& module_;
  const std::vector<Variable>& variables_;
  TaintReach reach_;
  Shadows shadows_;
  std::unordered_map<const Variable*, ShadowVariable> memory_;
  std::unordered_map<const Instruction*, SiteIndex> unset_origins_;
  std::unordered_set<Id> visited_;
  std::vector<const Instruction*> phis_;
};

}  // namespace

void track_tainted_values(CheckedShader& shader, const std::vector<Variable>& variables) {
  Tracker(shader, variables).run();
}

}  // namespace downshift::passes::checks
