#include "tests/layer/mock/heap.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace downshift::test::mock {
namespace {

// Relaxed, so that counting does not order threads and hide their races.
std::atomic<int64_t> live = 0;
thread_local MemoryShortage* shortage = nullptr;

void* allocate(size_t size, size_t alignment) {
  void* block = nullptr;
  if ((shortage != nullptr && shortage->refuses_next()) ||
      posix_memalign(&block, std::max(alignment, sizeof(void*)), size) != 0) {
    throw std::bad_alloc();
  }
  live.fetch_add(1, std::memory_order_relaxed);
  return block;
}

void release(void* block) {
  live.fetch_sub(block ? 1 : 0, std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

int64_t live_allocations() {
  return live;
}

MemoryShortage::MemoryShortage(size_t allowed, Shortage kind) : allowed_(allowed), kind_(kind) {
  shortage = this;
}

MemoryShortage::~MemoryShortage() {
  shortage = nullptr;
}

bool MemoryShortage::refuses_next() {
  ++asked_;
  return kind_ == Shortage::lasting ? has_struck() : asked_ == allowed_ + 1;
}

}  // namespace downshift::test::mock

namespace heap = downshift::test::mock;

void* operator new(size_t size) {
  return heap::allocate(size, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}
void* operator new(size_t size, std::align_val_t alignment) {
  return heap::allocate(size, static_cast<size_t>(alignment));
}
// AddressSanitizer has its own of this form, whose blocks would come to the plain delete below.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* block) noexcept {
  heap::release(block);
}
void operator delete(void* block, size_t /*size*/) noexcept {
  heap::release(block);
}
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept {
  heap::release(block);
}
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  heap::release(block);
}
