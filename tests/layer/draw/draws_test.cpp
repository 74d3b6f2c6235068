// Every kind of draw, pipeline and command buffer, against Vulkan's rules as Recorder has them.

#include <gmock/gmock.h>

#include <list>
#include <thread>

#include "samples/runtime/secondary.h"
#include "tests/layer/draw/scene.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

namespace downshift::test::draw {
namespace {

using runtime::SecondaryCommands;

std::vector<Draw> several_draws() {
  return {{5, 3}, {-7, 0, 3, 1}, {1, 1, 0}, {0, 1U << 30}, {40, 9, 1, 3}};
}

void draw_in(Scene& scene, const std::function<void(Recorder&)>& draws) {
  scene.device().run([&](VkCommandBuffer commands) {
    Scene::render(commands, [&](VkCommandBuffer) {
      Recorder recorder(scene, commands);
      draws(recorder);
    });
  });
  scene.check();
}

void make_every_call(Scene& scene, const Program& program) {
  draw_in(scene, [&](Recorder& recorder) {
    recorder.bind(program);
    for (const Call call : calls_of(scene.device().abilities())) {
      recorder.draw(call, several_draws());
      recorder.draw(call, {Draw{}});
      recorder.draw(call, {});
    }
  });
}

// The ways to make a program that this device has, with each kind of dynamic state.
std::vector<ProgramSpec> all_builds(const runtime::Abilities& abilities) {
  std::vector<ProgramSpec> specs = {
      {.build = Build::whole},
      {.build = Build::whole, .has_dynamic_input = true},
      {.build = Build::whole, .has_dynamic_strides = true},
      {.build = Build::inline_code, .has_dynamic_input = true, .has_dynamic_strides = true},
      {.build = Build::vertex_input_library},
      {.build = Build::shader_library},
      {.build = Build::two_libraries, .has_dynamic_input = true},
      {.build = Build::nested_libraries, .has_dynamic_strides = true},
  };
  if (abilities.shader_object.shaderObject == VK_TRUE) {
    specs.insert(specs.end(), {{.build = Build::shader_object}, {.build = Build::shader_binary}});
  }
  return specs;
}

TEST(Draws, EveryCallOnEveryBuild) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  for (int number = 0; const ProgramSpec& spec : all_builds(gpu.presented())) {
    SCOPED_TRACE("build " + std::to_string(number++));
    const Program program(gpu.device(), scene.bindings(), spec);
    make_every_call(scene, program);
    EXPECT_TRUE(gpu.rewrote(program.code()));
  }
}

TEST(Draws, ShareTheLastBindingsWithAttributesThatGoUnread) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const uint32_t bindings = gpu.presented().properties.limits.maxVertexInputBindings;
  const Program program(gpu.device(), scene.bindings(),
                        {.binding = 5, .describes_all_locations = true});
  draw_in(scene, [&](Recorder& recorder) {
    for (uint32_t binding = 0; binding < bindings; ++binding) {
      recorder.bind_vertices(binding, binding);
    }
    recorder.bind(program);
    recorder.draw(Call::indexed_indirect, several_draws());
  });
}

TEST(Draws, KeepAStrideThatReplacedTheOneOfTheVertexInput) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const Program program(gpu.device(), scene.bindings(),
                        {.has_dynamic_input = true, .has_dynamic_strides = true});
  draw_in(scene, [&](Recorder& recorder) {
    recorder.bind(program);
    recorder.set_vertex_input({{0, 0}}, 4);
    recorder.bind_vertices(0, 3, 12);
    recorder.draw(Call::indirect, several_draws());
  });
}

// Programs whose own attribute is, as often as not, where the layer would put one of its own.
class Mixture {
 public:
  Mixture(Scene& scene, uint64_t seed)
      : random_(seed), calls_(calls_of(scene.device().abilities())) {
    // The driver's limits, since those that are presented keep clear of the layer where they can.
    const VkPhysicalDeviceLimits limits = runtime::Abilities(runtime::Instance()).properties.limits;
    locations_ = {0, limits.maxVertexInputAttributes - 2, limits.maxVertexInputAttributes - 1};
    bindings_ = {0, limits.maxVertexInputBindings - 2, limits.maxVertexInputBindings - 1};
    for (ProgramSpec spec : all_builds(scene.device().abilities())) {
      const Reads some =
          random_.among(std::array<Reads, 3>{{{}, {.bases = false}, {.index = false}}});
      for (const Reads reads : {some, Reads{false, false}}) {
        spec.reads = reads;
        spec.location = random_.among(locations_);
        spec.binding = random_.among(bindings_);
        spec.stride = any_stride();
        programs_.emplace_back(scene.device(), scene.bindings(), spec);
      }
    }
  }

  void record(Recorder& recorder, uint32_t steps) {
    size_t current = random_.below(programs_.size());
    recorder.bind(programs_[current]);
    while (steps-- > 0) {
      if (random_.one_in(2)) {
        // Often to the twin that reads nothing, since dynamic state survives between the two.
        current = random_.one_in(3) ? random_.below(programs_.size()) : current ^ 1;
        recorder.bind(programs_[current]);
      }
      change_state(recorder);
      std::vector<Draw> draws(1 + random_.below(3));
      for (Draw& draw : draws) {
        draw = {static_cast<int32_t>(random_.below(3) * 20) - 20, random_.below(2) * 11,
                1 + random_.below(3), 1 + random_.below(2)};
      }
      recorder.draw(random_.among(calls_), draws);
    }
  }

 private:
  uint32_t any_stride() { return 4 * (1 + random_.below(4)); }

  void change_state(Recorder& recorder) {
    if (random_.one_in(4)) {
      // On lavapipe, setting one stride this way loses those that came with the vertex input.
      const bool is_faulty =
          recorder.spec().has_dynamic_input && current_driver().family == DriverFamily::lavapipe;
      const bool sets_stride =
          recorder.spec().has_dynamic_strides && !is_faulty && !random_.one_in(3);
      recorder.bind_vertices(random_.among(bindings_), random_.below(100),
                             sets_stride ? std::optional(any_stride()) : std::nullopt);
    }
    if (recorder.spec().has_dynamic_input && random_.one_in(4)) {
      const uint32_t turn = random_.below(3);
      recorder.set_vertex_input({{locations_[0], bindings_[turn]},
                                 {locations_[1], bindings_[(turn + 1) % 3]},
                                 {locations_[2], bindings_[(turn + 2) % 3]}},
                                any_stride());
    }
  }

  Random random_;
  std::vector<Call> calls_;
  std::array<uint32_t, 3> locations_{};
  std::array<uint32_t, 3> bindings_{};
  std::vector<Program> programs_;
};

TEST(Draws, LeaveTheApplicationsStateIntact) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  for (uint32_t seed = 0; seed < effort(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Mixture mixture(scene, seed);
    draw_in(scene, [&](Recorder& recorder) { mixture.record(recorder, 600); });
  }
}

void execute(VkCommandBuffer commands, const SecondaryCommands& secondary) {
  VkCommandBuffer handle = secondary.handle();
  Scene::render(
      commands, [&](VkCommandBuffer) { vkCmdExecuteCommands(commands, 1, &handle); },
      VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
}

TEST(Draws, InSecondaryCommandBuffersAndAfterThem) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const Program program(gpu.device(), scene.bindings(), {});
  const std::array secondaries = {SecondaryCommands(gpu.device()), SecondaryCommands(gpu.device())};
  for (const int32_t round : {0, 1}) {
    // The two are recorded in turns.
    Recorder first(scene, secondaries[0].begin());
    Recorder second(scene, secondaries[1].begin());
    first.bind(program);
    second.bind(program);
    for (const Call call : calls_of(gpu.presented())) {
      first.draw(call, several_draws());
      second.draw(call, {{round, 4}, {8, 2}});
    }
    std::ranges::for_each(secondaries, &SecondaryCommands::end);

    gpu.device().run([&](VkCommandBuffer commands) {
      // The same values each time, which the secondaries have replaced in between.
      const auto draw_inline = [&](VkCommandBuffer) {
        Recorder recorder(scene, commands);
        recorder.bind(program);
        recorder.draw(Call::direct, {{6, 6}});
      };
      Scene::render(commands, draw_inline);
      for (const SecondaryCommands& secondary : secondaries) {
        execute(commands, secondary);
        Scene::render(commands, draw_inline);
      }
    });
    scene.check();
  }
}

TEST(Draws, FromManyThreadsAndOverManyPagesOfValues) {
  const Gpu gpu(emulating());
  std::list<Scene> scenes;
  std::list<SecondaryCommands> secondaries;
  const Program program(gpu.device(), Scene(gpu.device()).bindings(), {});
  {
    std::vector<std::jthread> threads;
    threads.reserve(3);
    for (uint32_t thread = 0; thread < 3; ++thread) {
      threads.emplace_back([&program, thread, &scene = scenes.emplace_back(gpu.device()),
                            &secondary = secondaries.emplace_back(gpu.device())] {
        Recorder recorder(scene, secondary.begin());
        recorder.bind(program);
        for (uint32_t draw = 0; draw < 1100; ++draw) {
          recorder.draw(Call::direct, {{static_cast<int32_t>(thread), draw, 1, 1}});
        }
        secondary.end();
      });
    }
  }
  gpu.device().run([&](VkCommandBuffer commands) {
    for (const SecondaryCommands& secondary : secondaries) {
      execute(commands, secondary);
    }
  });
  std::ranges::for_each(scenes, &Scene::check);
}

}  // namespace
}  // namespace downshift::test::draw
