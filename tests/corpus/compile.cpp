#include "tests/corpus/compile.h"

#include <sys/resource.h>

#include <algorithm>

#include "passes/ir/binary/binary.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "samples/runtime/shader.h"
#include "tests/support/environment.h"
#include "tests/support/radv.h"

namespace downshift::test::corpus {
namespace {

using spv::Op;
using Bindings = std::map<uint32_t, VkDescriptorSetLayoutBinding>;

VkDescriptorType image_descriptor_type(const ir::Instruction& image) {
  const bool is_storage = image.literal(5) == 2;
  if (image.literal<spv::Dim>(1) == spv::Dim::Buffer) {
    return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                      : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
  }
  return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

VkDescriptorType descriptor_type(ir::Type type, spv::StorageClass storage) {
  switch (type.definition().opcode) {
    case Op::OpTypeSampler:
      return VK_DESCRIPTOR_TYPE_SAMPLER;
    case Op::OpTypeImage:
      return image_descriptor_type(type.definition());
    case Op::OpTypeSampledImage:
      return type.module().definition(type.definition().id(0)).literal<spv::Dim>(1) ==
                     spv::Dim::Buffer
                 ? VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER
                 : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case Op::OpTypeStruct:
      return storage == spv::StorageClass::Uniform &&
                     ir::Decorations(type.module(), type.id()).has(spv::Decoration::Block)
                 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                 : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    default:
      throw std::runtime_error("it has a kind of descriptor that this tool does not bind");
  }
}

std::vector<Bindings> descriptor_sets_of(ir::Module& module) {
  constexpr uint32_t most_sets = 4;  // What every device has.
  constexpr uint64_t runtime_array_length = 4;
  std::vector<Bindings> sets;
  for (const ir::Instruction& variable : module.globals) {
    const ir::Decorations decorations(module, variable.result());
    const auto set = decorations.get(spv::Decoration::DescriptorSet);
    if (!set) {
      continue;
    }
    if (*set >= most_sets) {
      throw std::runtime_error("it has more descriptor sets than this tool binds");
    }
    ir::Type type = ir::Type(module, variable.type).pointee();
    uint64_t count = 1;
    for (; type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray); type = type.element()) {
      count *= type.is(Op::OpTypeArray) ? type.element_count() : runtime_array_length;
    }
    const uint32_t binding = decorations.get(spv::Decoration::Binding).value_or(0);
    sets.resize(std::max<size_t>(sets.size(), *set + 1));
    sets[*set][binding] = {binding, descriptor_type(type, variable.literal<spv::StorageClass>(0)),
                           static_cast<uint32_t>(count), VK_SHADER_STAGE_COMPUTE_BIT};
  }
  return sets;
}

void make_pipeline(const runtime::Device& device, const runtime::Shader& shader,
                   const std::vector<Bindings>& sets) {
  std::vector<runtime::Owned<VkDescriptorSetLayout>> owned;
  std::vector<VkDescriptorSetLayout> set_layouts;
  for (const Bindings& set : sets) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::ranges::copy(std::views::values(set), std::back_inserter(bindings));
    const VkDescriptorSetLayoutCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = runtime::count_of(bindings),
        .pBindings = bindings.data()};
    owned.push_back(runtime::create(device.handle(), info, vkCreateDescriptorSetLayout,
                                    vkDestroyDescriptorSetLayout, "create a set layout"));
    set_layouts.push_back(owned.back().get());
  }
  const VkPushConstantRange push_range{VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                       device.abilities().properties.limits.maxPushConstantsSize};
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = runtime::count_of(set_layouts),
      .pSetLayouts = set_layouts.data(),
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &push_range};
  const auto layout = runtime::create(device.handle(), layout_info, vkCreatePipelineLayout,
                                      vkDestroyPipelineLayout, "create a pipeline layout");

  const runtime::ShaderStage stage(device, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stage.info(),
                                         .layout = layout.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  runtime::check(
      vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "create a compute pipeline");
  vkDestroyPipeline(device.handle(), pipeline, nullptr);
}

void cap(decltype(RLIMIT_CPU) resource, rlim_t most) {
  const rlimit limit{most, most};
  setrlimit(resource, &limit);
}

}  // namespace

void compile_under_caps(std::span<const uint32_t> words, std::string_view driver, const Row* row) {
  cap(RLIMIT_CPU, most_compile_seconds);
  cap(RLIMIT_DATA, rlim_t{most_compile_gibibytes} << 30);
  cap(RLIMIT_CORE, 0);

  const auto module = ir::read(words);
  const auto entry_point = std::ranges::find(module->entry_points, spv::ExecutionModel::GLCompute,
                                             &ir::EntryPoint::model);
  if (entry_point == module->entry_points.end()) {
    throw std::runtime_error("it has no compute shader");
  }
  std::vector<runtime::Layer> layers;
  if (row != nullptr) {
    layers.push_back({downshift_layer, row->settings});
  }
  if (driver != "radv") {
    select_driver(driver);
  }
  const runtime::Instance instance =
      driver == "radv" ? open_radv(layers) : runtime::Instance({.layers = layers});
  make_pipeline(runtime::Device(instance),
                {.code = {words.begin(), words.end()}, .entry_point = entry_point->name},
                descriptor_sets_of(*module));
}

}  // namespace downshift::test::corpus
