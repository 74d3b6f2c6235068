#include "tests/layer/draw/scene.h"

#include <gmock/gmock.h>

#include <numeric>

namespace downshift::test::draw {
namespace {

using runtime::count_of;

constexpr uint32_t word = sizeof(uint32_t);
constexpr uint32_t first_index = 3;
constexpr uint32_t first_index_value = 50;  // So that a vertex offset may be negative.
constexpr uint32_t first_attribute_value = 7000;

Words counting_from(uint32_t first, size_t count) {
  Words words(count);
  std::iota(words.begin(), words.end(), first);
  return words;
}

bool is_indexed(Call call) {
  return call == Call::indexed || call == Call::indexed_indirect || call == Call::multi_indexed ||
         call == Call::multi_indexed_at_one_offset;
}

// Takes from the draws what this call cannot express.
void fit(std::vector<Draw>& draws, Call call) {
  if (call == Call::direct || call == Call::indexed || call == Call::byte_count) {
    draws.resize(1);
  }
  for (Draw& draw : draws) {
    if (!is_indexed(call)) {
      draw.base_vertex = call == Call::byte_count ? 0 : std::abs(draw.base_vertex);
    }
    if (call != Call::indirect && call != Call::indexed_indirect) {
      draw.base_instance = draws.front().base_instance;
      draw.instances = draws.front().instances;
    }
    if (call == Call::multi_indexed_at_one_offset) {
      draw.base_vertex = draws.front().base_vertex;
    }
  }
}

std::vector<Sighting> difference(const std::set<Sighting>& from, const std::set<Sighting>& taken) {
  std::vector<Sighting> rest;
  std::ranges::set_difference(from, taken, std::back_inserter(rest));
  return rest;
}

}  // namespace

std::vector<Call> calls_of(const runtime::Abilities& abilities) {
  std::vector calls = {Call::direct, Call::indexed, Call::indirect, Call::indexed_indirect};
  if (abilities.multi_draw.multiDraw == VK_TRUE) {
    calls.insert(calls.end(),
                 {Call::multi, Call::multi_indexed, Call::multi_indexed_at_one_offset});
  }
  if (abilities.transform_feedback.transformFeedback == VK_TRUE) {
    calls.push_back(Call::byte_count);
  }
  return calls;
}

Scene::Scene(const runtime::Device& device)
    : device_(device),
      log_(device, size_t{1} << 21),
      vertices_(device, counting_from(first_attribute_value, 4096)),
      indices_(device, counting_from(first_index_value - first_index, 64)),
      arguments_(device, size_t{1} << 16,
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                     VK_BUFFER_USAGE_TRANSFER_DST_BIT),
      bindings_(device, {{log_}, runtime::bytes_of(PushConstants{})}) {}

void Scene::render(VkCommandBuffer commands, const runtime::Commands& draws,
                   VkRenderingFlags flags) {
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .flags = flags,
                             .renderArea = {.extent = {1, 1}},
                             .layerCount = 1};
  vkCmdBeginRendering(commands, &info);
  draws(commands);
  vkCmdEndRendering(commands);
}

void Scene::check() {
  uint32_t count = 0;
  std::memcpy(&count, log_.bytes().data(), word);
  ASSERT_LT(count * sizeof(Sighting), log_.bytes().size());
  // A driver may shade a vertex more than once.
  const auto* first = reinterpret_cast<const Sighting*>(log_.bytes().data() + word);
  const std::set<Sighting> seen(first, first + count);

  EXPECT_FALSE(expected_.empty());
  EXPECT_THAT(difference(expected_, seen), testing::IsEmpty()) << "were not seen";
  EXPECT_THAT(difference(seen, expected_), testing::IsEmpty()) << "were not drawn";
  std::memset(log_.bytes().data(), 0, word);
  expected_.clear();
  arguments_used_ = 0;
}

VkDeviceSize Scene::add_arguments(const Words& words) {
  const auto bytes = std::as_bytes(std::span(words));
  if (arguments_used_ + bytes.size() > arguments_.bytes().size()) {
    throw std::length_error("the argument buffer is full");
  }
  std::ranges::copy(bytes, arguments_.bytes().subspan(arguments_used_).begin());
  return std::exchange(arguments_used_, arguments_used_ + bytes.size());
}

Recorder::Recorder(Scene& scene, VkCommandBuffer commands) : scene_(scene), commands_(commands) {
  scene.bindings_.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
  vkCmdBindIndexBuffer(commands, scene.indices_.handle(), 0, VK_INDEX_TYPE_UINT32);
}

void Recorder::bind(const Program& program) {
  program.bind(commands_);
  // Static state replaces dynamic state. Strides are part of both kinds that matter here, so both
  // are taken to survive only between programs that agree on them.
  if (!program_ || spec().has_dynamic_input != program.spec().has_dynamic_input ||
      spec().has_dynamic_strides != program.spec().has_dynamic_strides) {
    described_.clear();
    strides_.clear();
  }
  program_ = &program;
}

void Recorder::bind_vertices(uint32_t binding, uint32_t first_word,
                             std::optional<uint32_t> stride) {
  VkBuffer buffer = scene_.vertices_.handle();
  const VkDeviceSize offset = VkDeviceSize{first_word} * word;
  first_words_[binding] = first_word;
  if (stride) {
    const VkDeviceSize wide_stride = strides_[binding] = *stride;
    vkCmdBindVertexBuffers2(commands_, binding, 1, &buffer, &offset, nullptr, &wide_stride);
  } else {
    vkCmdBindVertexBuffers(commands_, binding, 1, &buffer, &offset);
  }
}

void Recorder::set_vertex_input(const std::map<uint32_t, uint32_t>& bindings, uint32_t stride) {
  std::vector<VkVertexInputBindingDescription2EXT> buffers;
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  for (const auto& [location, binding] : bindings) {
    buffers.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, binding,
                       stride, VK_VERTEX_INPUT_RATE_VERTEX, 1});
    attributes.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr,
                          location, binding, VK_FORMAT_R32_UINT, 0});
    strides_[binding] = stride;
    if (!first_words_.contains(binding)) {
      bind_vertices(binding, binding);
    }
  }
  DEVICE_COMMAND(scene_.device_, vkCmdSetVertexInputEXT)(
      commands_, count_of(buffers), buffers.data(), count_of(attributes), attributes.data());
  described_ = bindings;
}

void Recorder::complete_state() {
  if (spec().has_dynamic_input) {
    if (!described_.contains(spec().location)) {
      set_vertex_input({{spec().location, spec().binding}}, spec().stride);
    }
  } else if (spec().has_dynamic_strides && !strides_.contains(spec().binding)) {
    bind_vertices(spec().binding, 1, spec().stride);
  } else if (!first_words_.contains(spec().binding)) {
    bind_vertices(spec().binding, 2);
  }
}

void Recorder::draw(Call call, std::vector<Draw> draws) {
  complete_state();
  PushConstants constants{1};
  constants.back() = scene_.last_tag_++;
  vkCmdPushConstants(commands_, scene_.bindings_.layout(), VK_SHADER_STAGE_ALL, 0, sizeof constants,
                     constants.data());
  fit(draws, call);
  record(call, draws);
  for (uint32_t index = 0; index < draws.size(); ++index) {
    expect(draws[index], index, is_indexed(call) ? first_index_value : 0);
  }
}

void Recorder::record(Call call, const std::vector<Draw>& draws) {
  const runtime::Device& device = scene_.device_;
  const Draw first = draws.empty() ? Draw{} : draws.front();
  // Both kinds of multi-draw can be read from these, and neither finds them tightly packed.
  struct MultiDraw {
    VkMultiDrawIndexedInfoEXT indexed;
    VkMultiDrawInfoEXT plain;
  };
  std::vector<MultiDraw> multi(draws.size() + 1);
  std::ranges::transform(draws, multi.begin(), [&](const Draw& draw) {
    return MultiDraw{
        {first_index, draw.vertices, call == Call::multi_indexed ? draw.base_vertex : 9},
        {static_cast<uint32_t>(draw.base_vertex), draw.vertices}};
  });

  switch (call) {
    case Call::direct:
      vkCmdDraw(commands_, first.vertices, first.instances,
                static_cast<uint32_t>(first.base_vertex), first.base_instance);
      break;
    case Call::indexed:
      vkCmdDrawIndexed(commands_, first.vertices, first.instances, first_index, first.base_vertex,
                       first.base_instance);
      break;
    case Call::indirect:
    case Call::indexed_indirect:
      record_indirect(call, draws);
      break;
    case Call::multi:
      DEVICE_COMMAND(device, vkCmdDrawMultiEXT)(commands_, count_of(draws), &multi[0].plain,
                                                first.instances, first.base_instance,
                                                sizeof(MultiDraw));
      break;
    case Call::multi_indexed:
    case Call::multi_indexed_at_one_offset:
      DEVICE_COMMAND(device, vkCmdDrawMultiIndexedEXT)(
          commands_, count_of(draws), &multi[0].indexed, first.instances, first.base_instance,
          sizeof(MultiDraw), call == Call::multi_indexed ? nullptr : &first.base_vertex);
      break;
    case Call::byte_count:
      DEVICE_COMMAND(device, vkCmdDrawIndirectByteCountEXT)(
          commands_, first.instances, first.base_instance, scene_.arguments_.handle(),
          scene_.add_arguments({first.vertices * word}), 0, word);
  }
}

void Recorder::record_indirect(Call call, const std::vector<Draw>& draws) {
  constexpr uint32_t stride = 7 * word;
  Words words;
  for (const Draw& draw : draws) {
    const auto base_vertex = static_cast<uint32_t>(draw.base_vertex);
    const Words command =
        call == Call::indirect
            ? Words{draw.vertices, draw.instances, base_vertex, draw.base_instance, 91, 92, 93}
            : Words{draw.vertices,
                    draw.instances,
                    first_index,
                    base_vertex,
                    draw.base_instance,
                    92,
                    93};
    words.insert(words.end(), command.begin(), command.end());
  }
  (call == Call::indirect ? vkCmdDrawIndirect : vkCmdDrawIndexedIndirect)(
      commands_, scene_.arguments_.handle(), scene_.add_arguments(words), count_of(draws), stride);
}

void Recorder::expect(const Draw& draw, uint32_t index, uint32_t first_vertex) {
  const uint32_t binding =
      spec().has_dynamic_input ? described_.at(spec().location) : spec().binding;
  const bool is_dynamic = spec().has_dynamic_input || spec().has_dynamic_strides;
  const uint32_t stride = is_dynamic ? strides_.at(binding) : spec().stride;
  const auto base_vertex = static_cast<uint32_t>(draw.base_vertex);
  const Reads reads = spec().reads;
  for (const uint32_t instance : counting_from(draw.base_instance, draw.instances)) {
    for (const uint32_t vertex : counting_from(first_vertex + base_vertex, draw.vertices)) {
      scene_.expected_.insert(
          {.tag = scene_.last_tag_,
           .vertex = vertex,
           .instance = instance,
           .base_vertex = reads.bases ? base_vertex : 0,
           .base_instance = reads.bases ? draw.base_instance : 0,
           .draw = reads.index ? index : 0,
           .attribute = first_attribute_value + first_words_.at(binding) + vertex * stride / word});
    }
  }
}

}  // namespace downshift::test::draw
