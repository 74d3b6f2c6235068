#include "tests/passes/floats/properties.h"

#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include "passes/ir/binary/binary.h"
#include "passes/lower.h"
#include "tests/support/effort.h"
#include "tests/support/inexact.h"

namespace downshift::test {
namespace {

constexpr uint32_t workgroup_size = 64;

size_t count_results(const Properties& properties) {
  size_t count = 0;
  for (const Property& property : properties.list) {
    count += size_t{property.rows} * property.columns;
  }
  return count;
}

void write_property(std::ostream& glsl, const Property& property) {
  const std::string prefix = property.result->vector_prefix;
  std::string type = property.result->name;
  if (property.columns > 1) {
    type = prefix + "mat" + std::to_string(property.columns) + "x" + std::to_string(property.rows);
  } else if (property.rows > 1) {
    type = prefix + "vec" + std::to_string(property.rows);
  }

  glsl << "  {\n    " << type << " result = " << type << '(' << property.expression << ");\n";
  for (uint32_t i = 0; i < property.rows * property.columns; ++i) {
    std::string component = "result";
    component += property.columns > 1 ? '[' + std::to_string(i / property.rows) + ']' : "";
    component += property.rows > 1 ? '[' + std::to_string(i % property.rows) + ']' : "";
    glsl << "    results[next++] = " << property.result->to_words(component) << ";\n";
  }
  glsl << "  }\n";
}

std::string shader_for(const Properties& properties) {
  std::ostringstream glsl;
  glsl << R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
layout(binding = 0) readonly buffer Inputs { uvec2 inputs[]; };
layout(binding = 1) writeonly buffer Results { uvec2 results[]; };
)";
  glsl << "layout(local_size_x = " << workgroup_size << ") in;\n"
       << properties.functions << "\nvoid main() {\n"
       << "  uint first = gl_GlobalInvocationID.x * " << properties.inputs.size() << ";\n"
       << "  uint next = gl_GlobalInvocationID.x * " << count_results(properties) << ";\n";
  for (size_t i = 0; i < properties.inputs.size(); ++i) {
    const NumberType& type = *properties.inputs[i];
    glsl << "  " << type.name << " v" << i << " = "
         << type.from_words("inputs[first + " + std::to_string(i) + "]") << ";\n";
  }
  glsl << properties.variables << '\n';
  for (const Property& property : properties.list) {
    write_property(glsl, property);
  }
  glsl << "}\n";
  return glsl.str();
}

Words rounded_by_the_driver(const Words& code, FeatureSet native) {
  const passes::Target target{.features = native - FeatureSet{Feature::float16},
                              .half_conversion = passes::HalfConversion::exact};
  const passes::Outcome outcome = passes::lower(code, {.target = target, .validate = true}, {});
  const auto module = ir::read(std::get<passes::Lowered>(outcome).words);
  EXPECT_TRUE(module->header.declares(spv::Capability::DenormPreserve));
  module->header.withdraw(spv::Capability::DenormPreserve);
  std::erase_if(module->entry_points.front().modes, [](const ir::ExecutionMode& mode) {
    return mode.mode == spv::ExecutionMode::DenormPreserve;
  });
  return ir::write(*module);
}

Words code_to_run(const Gpu& gpu, const Words& code, const Properties& properties) {
  if (properties.trusts_conversion) {
    return rounded_by_the_driver(code, gpu.native_features());
  }
  if (properties.division_error == 0) {
    return code;
  }
  const runtime::ShaderStage seen_by_the_layer(gpu.device(), {code}, VK_SHADER_STAGE_COMPUTE_BIT);
  return with_inexact_division(gpu.lowered(code).at(0), properties.division_error);
}

bool is_acceptable(Real got, Real wanted, Real tolerance) {
  if (std::isnan(wanted)) {
    return std::isnan(got);
  }
  if (tolerance == 0) {
    return got == wanted && std::signbit(got) == std::signbit(wanted);
  }
  return got == wanted || (std::isfinite(wanted) &&
                           std::abs(got - wanted) <= tolerance * std::max(std::abs(wanted), 1.0L));
}

std::string to_string(const Reals& numbers) {
  std::ostringstream text;
  for (const Real number : numbers) {
    text << ' ' << std::hexfloat << static_cast<double>(number);
  }
  return text.str();
}

// What has been seen of one property.
struct Tally {
  uint32_t defined = 0;
  bool has_failed = false;

  void compare(const Property& property, const Reals& inputs, const uint64_t* results) {
    const NumberType& type = *property.result;
    const Reals model = has_failed ? Reals{} : property.model(inputs);
    ASSERT_TRUE(model.empty() || model.size() == size_t{property.rows} * property.columns);
    for (size_t i = 0; i < model.size(); ++i) {
      const std::optional<uint64_t> bits = type.encode(model[i]);
      defined += bits && i == 0 ? 1 : 0;
      if (bits && !is_acceptable(type.decode(results[i]), type.decode(*bits), property.tolerance)) {
        has_failed = true;
        FAIL() << type.name << " result = " << property.expression << "\n  component " << i << " is"
               << to_string({type.decode(results[i])}) << ", not" << to_string({type.decode(*bits)})
               << "\n  for" << to_string(inputs);
      }
    }
  }
};

}  // namespace

void check(const Gpu& gpu, const Properties& properties) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, shader_for(properties));
  const runtime::Buffer in(gpu.device(),
                           properties.samples * properties.inputs.size() * sizeof(uint64_t));
  const runtime::Buffer out(gpu.device(),
                            properties.samples * count_results(properties) * sizeof(uint64_t));
  const runtime::Kernel kernel(gpu.device(), {code_to_run(gpu, code, properties)},
                               {.buffers = {in, out}});
  EXPECT_TRUE(properties.trusts_conversion || gpu.rewrote(code));

  std::vector<Tally> tallies(properties.list.size());
  for (uint32_t seed = 0; seed < effort(); ++seed) {
    Random random(seed);
    std::vector<uint64_t> bits;
    std::vector<Reals> samples(properties.samples);
    for (Reals& sample : samples) {
      for (const uint64_t input : properties.generate(random)) {
        bits.push_back(input);
        sample.push_back(properties.inputs.at(sample.size())->decode(input));
      }
    }
    std::memcpy(in.bytes().data(), bits.data(), in.bytes().size());
    kernel.dispatch({properties.samples / workgroup_size});

    const std::vector<uint64_t> results = out.read<uint64_t>();
    const uint64_t* next = results.data();
    for (const Reals& sample : samples) {
      for (size_t i = 0; i < tallies.size(); ++i) {
        const Property& property = properties.list[i];
        tallies[i].compare(property, sample, next);
        next += size_t{property.rows} * property.columns;
      }
    }
  }

  for (size_t i = 0; i < tallies.size(); ++i) {
    EXPECT_TRUE(tallies[i].has_failed || tallies[i].defined >= properties.samples / 20)
        << properties.list[i].expression << " is hardly ever defined";
  }
}

}  // namespace downshift::test
