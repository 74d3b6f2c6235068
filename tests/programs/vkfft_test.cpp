#include "tests/programs/vkfft.h"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using Complex = std::complex<long double>;

constexpr size_t length = 1024;

template <typename Number>
std::vector<Complex> as_complex(const std::vector<Number>& parts) {
  std::vector<Complex> numbers;
  for (size_t i = 0; i < parts.size(); i += 2) {
    numbers.emplace_back(parts[i], parts[i + 1]);
  }
  return numbers;
}

// The distance of `spectrum` from the Fourier transform of `signal`, relative to the latter's norm.
double relative_error(const std::vector<Complex>& signal, const std::vector<Complex>& spectrum) {
  std::vector<Complex> roots(length);
  for (size_t i = 0; i < length; ++i) {
    roots[i] = std::polar(1.0L, -2 * std::numbers::pi_v<long double> * i / length);
  }
  long double error = 0;
  long double total = 0;
  for (size_t frequency = 0; frequency < length; ++frequency) {
    Complex exact;
    for (size_t i = 0; i < length; ++i) {
      exact += signal[i] * roots[i * frequency % length];
    }
    error += std::norm(spectrum[frequency] - exact);
    total += std::norm(exact);
  }
  return static_cast<double>(std::sqrt(error / total));
}

template <typename Number>
double error_of_transform(Precision precision,
                          const std::map<std::string, std::string>& settings = {}) {
  Random random(1);
  std::vector<Number> signal(2 * length);
  for (Number& part : signal) {
    part = static_cast<Number>(static_cast<double>(random.bits()) * 0x1p-63 - 1);
  }

  // The Gpu checks that no shader reached the driver with a type that it lacks.
  const Gpu gpu({.force_lower = {Feature::float64, Feature::float16, Feature::storage16},
                 .settings = settings});
  const runtime::Buffer data(gpu.device(), signal);
  plan_fft(gpu.device(), data, precision, length)();

  const double error = relative_error(as_complex(signal), as_complex(data.read<Number>()));
  std::cout << "relative error " << error << '\n';
  return error;
}

TEST(VkFFT, IsAccurateInDoublePrecision) {
  EXPECT_LT(error_of_transform<double>(Precision::full_double), 1e-15);
}

// It computes in floats. The error comes from rounding the results, and from the device's sine.
TEST(VkFFT, RunsInHalfPrecision) {
  EXPECT_LT(error_of_transform<_Float16>(Precision::half), 0x1p-11);
}

// A finding would fail the test as a message.
TEST(VkFFT, IsSilentUnderTheChecks) {
  EXPECT_LT(error_of_transform<_Float16>(Precision::half, {{"checks", "all"}}), 0x1p-11);
  if (effort() > 1) {
    EXPECT_LT(error_of_transform<double>(Precision::full_double, {{"checks", "all"}}), 1e-15);
  }
}

// Truncating the results to halves doubles their error.
TEST(VkFFT, SurvivesAllQuirks) {
  EXPECT_LT(error_of_transform<_Float16>(Precision::half, {{"quirks", "all"}}), 0x1p-10);
  if (effort() > 1) {
    EXPECT_LT(error_of_transform<double>(Precision::full_double, {{"quirks", "all"}}), 1e-15);
  }
}

}  // namespace
}  // namespace downshift::test
