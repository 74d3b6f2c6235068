#include "tests/passes/subgroup/batch.h"

#include <gtest/gtest.h>

#include <sstream>

#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

// A row of the input holds these three words and then the operand of each case.
constexpr uint32_t row_header_words = 3;

constexpr const char* functions = R"(
layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) writeonly buffer Output { uint outputs[]; };

bool takes_part(uint row) { return inputs[row * ${row_words}u] != 0u; }

void run_cases(uint row, uint record) {
  const uint in_base = row * ${row_words}u;
  const uint out_base = record * ${record_words}u;
  const uint pick = inputs[in_base + 1u];
  const uint common_pick = inputs[in_base + 2u];
${cases}}
)";

constexpr const char* compute_shader = R"(${header}
layout(local_size_x = ${workgroup_size}) in;
${declarations}
${functions}
void main() {
  const uint row = gl_WorkGroupID.x * ${rows_per_workgroup}u + gl_LocalInvocationIndex;
  if (${condition}) {
    run_cases(row, row);
  }
}
)";

// All, most, half or few of the lanes.
LaneMask draw_lanes(size_t subgroup, uint32_t lanes, Random& random) {
  LaneMask mask;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    mask[lane] = random.below(4) >= subgroup % 4;
  }
  return mask;
}

std::string to_hex(const Value& value, Type type) {
  std::ostringstream text;
  for (const uint64_t component : std::span(value).first(type.components)) {
    text << " 0x" << std::hex << component;
  }
  return text.str();
}

std::string describe(const Case& one, const Lane& lane, const Value& got, const Value& expected) {
  std::ostringstream text;
  text << "lane " << lane.index << " (pick " << lane.pick << ", common_pick " << lane.common_pick
       << ") got" << to_hex(got, one.result) << " instead of" << to_hex(expected, one.result);
  for (const uint32_t other : lanes_in(lane.active)) {
    text << "\n  active lane " << other << " has x =" << to_hex(lane.x[other], one.operand);
  }
  return text.str();
}

}  // namespace

Batch::Batch(Cases cases, uint32_t lanes, uint32_t subgroups, Flow flow)
    : cases_(std::move(cases)), lanes_(lanes), tallies_(cases_.size()) {
  for (const Case& one : cases_) {
    record_words_ += one.result.words();
  }
  Random random(cases_.size());
  while (subgroups_.size() < subgroups) {
    add_subgroup(flow, random);
  }
}

void Batch::add_subgroup(Flow flow, Random& random) {
  Subgroup subgroup{
      flow == Flow::uniform ? lanes_below(lanes_) : draw_lanes(subgroups_.size(), lanes_, random),
      random.below(lanes_)};
  for (const Case& one : cases_) {
    subgroup.operands.push_back(draw_operands(one.operands, one.operand, lanes_, random));
  }
  for (uint32_t lane = 0; lane < lanes_; ++lane) {
    subgroup.picks.push_back(random.below(lanes_));
    input_.insert(input_.end(), {subgroup.taking_part[lane] ? 1U : 0U, subgroup.picks[lane],
                                 subgroup.common_pick});
    for (size_t index = 0; index < cases_.size(); ++index) {
      cases_[index].operand.append_words(subgroup.operands[index][lane], input_);
    }
  }
  subgroups_.push_back(std::move(subgroup));
}

std::string Batch::glsl() const {
  std::string statements;
  uint32_t in_offset = row_header_words;
  uint32_t out_offset = 0;
  for (const Case& one : cases_) {
    statements += substitute("  { ${operand} x = ${load}; ${result} result = ${glsl}; ${store}}\n",
                             {{"operand", one.operand.glsl()},
                              {"load", one.operand.glsl_load(in_offset)},
                              {"result", one.result.glsl()},
                              {"glsl", one.glsl},
                              {"store", one.result.glsl_store(out_offset)}});
    in_offset += one.operand.words();
    out_offset += one.result.words();
  }
  return substitute(functions, {{"row_words", std::to_string(in_offset)},
                                {"record_words", std::to_string(record_words_)},
                                {"cases", statements}});
}

void Batch::check(uint32_t subgroup, uint32_t lane, const LaneMask& active,
                  std::span<const uint32_t> record) {
  const Subgroup& data = subgroups_[subgroup];
  for (size_t index = 0; index < cases_.size(); ++index) {
    const Case& one = cases_[index];
    const Lane view{lane, lanes_, active, data.operands[index], data.picks[lane], data.common_pick};
    const Value got = one.result.from_words(record);
    record = record.subspan(one.result.words());

    if (const std::optional<Value> expected = one.model(view)) {
      Tally& tally = tallies_[index];
      ++tally.compared;
      if (tally.first_mismatch.empty() && !one.result.equal(got, *expected)) {
        tally.first_mismatch = describe(one, view, got, *expected);
      }
    }
  }
}

void Batch::report() const {
  for (size_t index = 0; index < cases_.size(); ++index) {
    const std::string name = cases_[index].glsl + " on " + cases_[index].operand.glsl();
    EXPECT_NE(tallies_[index].compared, 0) << name << " never had a defined result";
    if (!tallies_[index].first_mismatch.empty()) {
      ADD_FAILURE() << name << ": " << tallies_[index].first_mismatch;
    }
  }
}

Words check_in_compute(const Gpu& gpu, const Cases& cases, const ComputeForm& form) {
  constexpr uint32_t workgroups = 8;
  constexpr uint32_t subgroups_each = 3;
  // A Vulkan 1.0 application cannot ask for the size.
  const bool can_ask = gpu.presented().api_version >= VK_API_VERSION_1_1;
  const uint32_t lanes = can_ask ? gpu.lanes() : current_driver().lanes;
  const bool is_full =
      form.fills_last_subgroup ||
      (form.stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT) != 0;
  const uint32_t last_lanes = is_full ? lanes : lanes / 2 + 1;

  Batch batch(cases, lanes, workgroups * subgroups_each, form.flow);
  runtime::Shader shader = form.stage;
  shader.code = runtime::compile_glsl(
      VK_SHADER_STAGE_COMPUTE_BIT,
      substitute(
          compute_shader,
          {{"header", subgroup_glsl_header},
           {"workgroup_size", std::to_string((subgroups_each - 1) * lanes + last_lanes)},
           {"rows_per_workgroup", std::to_string(subgroups_each * lanes)},
           {"declarations", form.declarations},
           {"condition", form.flow == Flow::uniform ? "gl_WorkGroupID.y == 0u" : "takes_part(row)"},
           {"functions", batch.glsl()}}),
      form.version);
  if (form.prepare) {
    shader.code = form.prepare(shader.code);
  }
  const size_t words = batch.record_words();
  const Words output =
      gpu.compute(shader, batch.input(), words * workgroups * subgroups_each * lanes, {workgroups});

  for (uint32_t subgroup = 0; subgroup < workgroups * subgroups_each; ++subgroup) {
    const bool is_last = subgroup % subgroups_each == subgroups_each - 1;
    const LaneMask active = batch.taking_part(subgroup) & lanes_below(is_last ? last_lanes : lanes);
    for (const uint32_t lane : lanes_in(active)) {
      batch.check(subgroup, lane, active,
                  std::span(output).subspan(words * (subgroup * lanes + lane), words));
    }
  }
  batch.report();
  return shader.code;
}

void check_lowered_in_compute(const Gpu& gpu, const Cases& cases, const ComputeForm& form) {
  // Compile time grows faster than the shader does.
  constexpr size_t cases_per_shader = 12;
  ASSERT_FALSE(cases.empty());
  const size_t shaders = (cases.size() + cases_per_shader - 1) / cases_per_shader;
  for (size_t shader = 0; shader < shaders; ++shader) {
    EXPECT_TRUE(gpu.rewrote(check_in_compute(gpu, sample(cases, shaders, shader), form)));
  }
}

}  // namespace downshift::test
