#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <utility>

namespace downshift::layer {

// Applications destroy devices from their own static destructors, which may run after ours would.
template <typename Value>
union NeverDestroyed {
  NeverDestroyed() : value() {}
  explicit NeverDestroyed(Value initial) : value(std::move(initial)) {}
  NeverDestroyed(const NeverDestroyed&) = delete;
  NeverDestroyed& operator=(const NeverDestroyed&) = delete;
  ~NeverDestroyed() {}  // NOLINT(modernize-use-equals-default): a defaulted one would be deleted.

  Value value;
};

// State kept by Vulkan handle, for many threads. The lock covers only the look-up: Vulkan's rules
// keep an object alive while it is in use.
template <typename Key, typename Value>
class SharedMap {
 public:
  Value* find(const Key& key) const {
    const std::shared_lock lock(mutex_);
    const auto found = values_.lower_bound(key);
    return found == values_.end() || found->first != key ? nullptr : found->second.get();
  }

  // A key may be inserted twice, since drivers may give equal objects the same handle. The first
  // value stays the one that is found, and is returned.
  Value& insert(const Key& key, std::unique_ptr<Value> value) {
    const std::scoped_lock lock(mutex_);
    values_.emplace(key, std::move(value));
    return *values_.lower_bound(key)->second;
  }

  // Undoes one insertion, if there was any.
  std::unique_ptr<Value> take(const Key& key) {
    const std::scoped_lock lock(mutex_);
    auto [first, end] = values_.equal_range(key);
    return first == end ? nullptr : std::move(values_.extract(--end).mapped());
  }

 private:
  mutable std::shared_mutex mutex_;
  std::multimap<Key, std::unique_ptr<Value>> values_;
};

}  // namespace downshift::layer
