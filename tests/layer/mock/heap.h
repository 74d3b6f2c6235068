#pragma once

#include <cstddef>
#include <cstdint>

// This program replaces operator new, for itself and for the layer that it loads.
namespace downshift::test::mock {

int64_t live_allocations();

enum class Shortage { passing, lasting };

// While it lives, this thread gets `allowed` allocations. The next one fails, and so do all after
// that if the shortage lasts.
class MemoryShortage {
 public:
  MemoryShortage(size_t allowed, Shortage kind);
  ~MemoryShortage();
  MemoryShortage(const MemoryShortage&) = delete;
  MemoryShortage& operator=(const MemoryShortage&) = delete;

  bool has_struck() const { return asked_ > allowed_; }
  bool refuses_next();

 private:
  size_t allowed_;
  Shortage kind_;
  size_t asked_ = 0;
};

}  // namespace downshift::test::mock
