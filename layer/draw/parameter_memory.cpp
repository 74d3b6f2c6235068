#include "layer/draw/parameter_memory.h"

#include "layer/core/hook.h"

namespace downshift::layer::draw {
namespace {

constexpr size_t pairs_per_page = 512;
constexpr size_t pages_per_block = 256;
constexpr size_t page_size = pairs_per_page * sizeof(WordPair);

}  // namespace

Page ParameterMemory::take() {
  const std::scoped_lock lock(mutex_);
  if (free_pages_.empty()) {
    add_block();
  }
  const Page page = free_pages_.back();
  free_pages_.pop_back();
  return page;
}

void ParameterMemory::give_back(std::span<const Page> pages) noexcept {
  const std::scoped_lock lock(mutex_);
  free_pages_.insert(free_pages_.end(), pages.begin(), pages.end());
}

void ParameterMemory::add_block() {
  free_pages_.reserve((blocks_.size() + 1) * pages_per_block);
  const MappedBuffer& block = blocks_.emplace_back(
      device_, MappedBuffer::Request{.size = pages_per_block * page_size,
                                     .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                                     .purpose = "emulated draw parameters"});
  auto* pairs = reinterpret_cast<WordPair*>(block.bytes().data());
  for (size_t page = 0; page < pages_per_block; ++page) {
    free_pages_.push_back(
        {{block.handle(), page * page_size}, {pairs + page * pairs_per_page, pairs_per_page}});
  }
}

void ParameterWriter::clear() noexcept {
  if (!pages_.empty()) {
    memory_.give_back(pages_);
  }
  pages_.clear();
  rest_ = {};
}

void ParameterWriter::turn_page() {
  const Page page = memory_.take();
  UndoOnThrow undo([&] { memory_.give_back({&page, 1}); });
  rest_ = pages_.emplace_back(page);
}

}  // namespace downshift::layer::draw
