// Emulated halves and doubles against the driver's own: how fast they run, and how fast they
// compile.

#include "bench/estimates.h"
#include "tests/programs/vkfft.h"
#include "tests/support/environment.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t workgroups = 64;
constexpr size_t workgroup_size = 64;

// Nothing but arithmetic, which is the worst case. The values stay between zero and one.
constexpr const char* shader = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = ${workgroup_size}) in;
layout(binding = 0) writeonly buffer Output { float results[]; };
void main() {
  float seed = float(gl_GlobalInvocationID.x % 509 + 1) / 512;
  precise ${T} x = ${T}(seed * vec4(1, 0.75, 0.5, 0.25));
  ${T} rate = ${T}(3.25 + seed / 2);
  for (uint step = 0; step < 256; ++step) {
    x = rate * x * (${T}(1) - x);
    x = (x * x + x) * ${T}(0.4375) + ${T}(0.0625);
  }
  results[gl_GlobalInvocationID.x] = float(${last});
})";

struct Arithmetic {
  const char* feature;
  const char* type;
  const char* last;  // Uses every component of x.
};

constexpr Arithmetic half_scalar{"float16", "float16_t", "x"};
constexpr Arithmetic half_vector{"float16", "f16vec4", "max(max(x.x, x.y), max(x.z, x.w))"};
// Without 16-bit storage, the driver's conversion cannot round them.
constexpr Arithmetic half_without_storage{"float16,storage16", "float16_t", "x"};
constexpr Arithmetic double_scalar{"float64", "double", "x"};

KernelComparison kernel_for(const Arithmetic& arithmetic, std::optional<double> target) {
  return {.driver = "lavapipe8",
          .settings = {{"force_lower", arithmetic.feature}},
          .glsl = test::substitute(shader, {{"workgroup_size", std::to_string(workgroup_size)},
                                            {"T", arithmetic.type},
                                            {"last", arithmetic.last}}),
          .output_words = workgroups * workgroup_size,
          .workgroups = {workgroups},
          .target = target};
}

void float_arithmetic(benchmark::State& state, const Arithmetic& arithmetic,
                      std::optional<double> target) {
  compare_kernels(state, kernel_for(arithmetic, target));
}

void float_compilation(benchmark::State& state, const Arithmetic& arithmetic,
                       std::optional<double> target) {
  compare_compilation(state, kernel_for(arithmetic, target));
}

void float_radv_cycles(benchmark::State& state, const Arithmetic& arithmetic,
                       std::optional<double> target) {
  compare_estimates(state, kernel_for(arithmetic, target), 64);
}

// The inner loop of a matrix product, where loads count as much as arithmetic.
void half_product_radv_cycles(benchmark::State& state, const char* type) {
  constexpr const char* product = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) writeonly buffer Output { ${T} results[]; };
layout(binding = 1) readonly buffer Left { ${T} left[]; };
layout(binding = 2) readonly buffer Right { ${T} right[]; };
void main() {
  ${T} sum = ${T}(0);
  for (uint k = 0; k < 256; ++k) {
    sum += left[gl_GlobalInvocationID.y * 256 + k] * right[k * 1024 + gl_GlobalInvocationID.x];
  }
  results[gl_GlobalInvocationID.y * 1024 + gl_GlobalInvocationID.x] = sum;
})";
  compare_estimates(state,
                    {.settings = {{"force_lower", "float16"}},
                     .glsl = test::substitute(product, {{"T", type}}),
                     .target = 4},
                    64);
}

BENCHMARK_CAPTURE(half_product_radv_cycles, half, "float16_t")->Iterations(1);
BENCHMARK_CAPTURE(half_product_radv_cycles, half4, "f16vec4")->Iterations(1);
BENCHMARK_CAPTURE(float_radv_cycles, half_without_storage, half_without_storage, std::nullopt)
    ->Iterations(1);
BENCHMARK_CAPTURE(float_radv_cycles, half, half_scalar, 4)->Iterations(1);
BENCHMARK_CAPTURE(float_radv_cycles, half4, half_vector, 4)->Iterations(1);
BENCHMARK_CAPTURE(float_radv_cycles, double, double_scalar, std::nullopt)->Iterations(1);
BENCHMARK_CAPTURE(float_arithmetic, half, half_scalar, 3)->UseRealTime();
BENCHMARK_CAPTURE(float_arithmetic, half4, half_vector, 3)->UseRealTime();
BENCHMARK_CAPTURE(float_arithmetic, double, double_scalar, std::nullopt)->UseRealTime();
BENCHMARK_CAPTURE(float_compilation, half, half_scalar, 5)->UseRealTime();
BENCHMARK_CAPTURE(float_compilation, half4, half_vector, 5)->UseRealTime();
BENCHMARK_CAPTURE(float_compilation, double, double_scalar, std::nullopt)->UseRealTime();

// VkFFT's transforms of 1,024 complex doubles, 64 at a time.
class Transforms {
 public:
  explicit Transforms(std::vector<runtime::Layer> layers)
      : instance_({.layers = std::move(layers)}),
        device_(instance_),
        signal_(2 * length * 64),
        data_(device_, signal_) {
    std::ranges::generate(signal_, [x = 0.1]() mutable { return x = 3.9 * x * (1 - x); });
  }

  // Includes VkFFT's own compiling of GLSL. Lavapipe does the rest at the first run.
  void compile() {
    transform_ = plan_fft(device_, data_, test::Precision::full_double, length);
    run();
  }

  void run() const {
    std::memcpy(data_.bytes().data(), signal_.data(), data_.bytes().size());
    transform_();
  }

  std::vector<double> spectrum() const { return data_.read<double>(); }

 private:
  static constexpr size_t length = 1024;

  runtime::Instance instance_;
  runtime::Device device_;
  std::vector<double> signal_;
  runtime::Buffer data_;
  std::function<void()> transform_;
};

void double_fft(benchmark::State& state) {
  test::select_driver("lavapipe8");
  Transforms native({});
  Transforms lowered({{test::downshift_layer, {{"force_lower", "float64"}}}});
  state.counters["baseline_compile_s"] = cpu_seconds_of([&] { native.compile(); });
  state.counters["subject_compile_s"] = cpu_seconds_of([&] { lowered.compile(); });
  compare(state,
          {.baseline = [&] { native.run(); }, .subject = [&] { lowered.run(); }, .target = 25});

  // The driver may fuse a product and a sum.
  const auto is_close = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  if (!std::ranges::equal(native.spectrum(), lowered.spectrum(), is_close)) {
    throw std::runtime_error(state.name() + ": the lowered shader gave other results");
  }
}

// With a fixed count the function runs once, and so does its long compilation.
BENCHMARK(double_fft)->UseRealTime()->Iterations(30);

}  // namespace
}  // namespace downshift::bench
