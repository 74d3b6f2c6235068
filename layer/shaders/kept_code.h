#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/hash.h"
#include "passes/needs.h"

namespace downshift::layer {

struct Device;

// A shader as the driver must get it.
struct DriverCode {
  std::optional<std::vector<uint32_t>> replacement;  // Absent if the original will do.
  passes::LayerNeeds needs;
};

// The application's code for a placeholder module, and what it became for the latest stages.
// Pipelines that differ only in their other state therefore share one lowering.
class KeptCode {
 public:
  explicit KeptCode(std::span<const uint32_t> words)
      : words_(words.begin(), words.end()), hash_(base::shader_hash(words)) {}

  std::span<const uint32_t> words() const { return words_; }
  bool was_lowered() const;
  // Holds no lock while it lowers. Throws Refusal for a Failure.
  std::shared_ptr<const DriverCode> lowered_for(const passes::Stage& stage,
                                                const Device& device) const;

 private:
  struct Variant {
    passes::Stage stage;
    bool is_selected;  // A name that comes later can change this.
    std::shared_ptr<const DriverCode> code;
  };

  std::vector<uint32_t> words_;
  std::string hash_;
  mutable std::mutex mutex_;
  mutable std::deque<Variant> variants_;  // The oldest first.
};

}  // namespace downshift::layer
