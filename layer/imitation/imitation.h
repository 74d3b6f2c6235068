#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "layer/core/hook.h"

// What `imitate = all` hooks besides shaders and the queries for features and properties.
namespace downshift::layer::imitation {

inline bool is_whole_device(const Device& device) {
  return device.plan.is_whole_device;
}

// The reasons why the imitated device would not create an object.
class Objections {
 public:
  explicit Objections(const plan::Plan& plan, std::vector<std::string> texts = {})
      : plan_(plan), texts_(std::move(texts)) {}

  void add(std::string text) { texts_.push_back(std::move(text)); }
  // Adds one if the device has the limit, and `amount` is more.
  void hold_to(const plan::Fact& limit, uint64_t amount);
  // Throws a Refusal that lists them, if there are any.
  void refuse(std::string_view command, std::string_view object) const;

 private:
  const plan::Plan& plan_;
  std::vector<std::string> texts_;
};

std::span<const Hook> format_query_hooks();
std::span<const Hook> queue_query_hooks();
std::span<const Hook> copy_layout_hooks();
std::span<const Hook> image_hooks();
std::span<const Hook> layout_hooks();
std::span<const Hook> pipeline_cache_hooks();

}  // namespace downshift::layer::imitation
