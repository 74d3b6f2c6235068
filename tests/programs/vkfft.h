#pragma once

#include <functional>

#include "samples/runtime/buffer.h"

namespace downshift::test {

enum class Precision { half, full_double };

// Has VkFFT compile a forward transform of each `length` complex numbers in `data`. The result runs
// it in place and waits.
std::function<void()> plan_fft(const runtime::Device& device, const runtime::Buffer& data,
                               Precision precision, size_t length);

}  // namespace downshift::test
