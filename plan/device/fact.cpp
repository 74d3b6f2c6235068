#include "plan/device/fact.h"

namespace downshift::plan {

Fact fact_named(std::string_view name) {
  const std::vector<FactId> found = facts_named(name);
  return found.empty() ? FactId::none : found.front();
}

std::vector<Fact> all_facts() {
  std::vector<Fact> all;
  all.reserve(fact_count());
  for (size_t index = 0; index < fact_count(); ++index) {
    all.emplace_back(static_cast<FactId>(index));
  }
  return all;
}

}  // namespace downshift::plan
