#include "layer/imitation/imitation.h"

#include "base/text.h"

namespace downshift::layer::imitation {

void Objections::hold_to(const plan::Fact& limit, uint64_t amount) {
  if (plan_.presented.states(limit) && amount > plan_.presented.value(limit)) {
    add("its " + std::string(name_of(limit)) + " is " +
        std::to_string(plan_.presented.value(limit)) + ", and this takes " +
        std::to_string(amount));
  }
}

void Objections::refuse(std::string_view command, std::string_view object) const {
  if (!texts_.empty()) {
    throw Refusal(VK_ERROR_UNKNOWN, std::string(command) + ": '" + plan_.profile +
                                        "', as presented, cannot have this " + std::string(object) +
                                        ": " + base::join(texts_, "; "));
  }
}

}  // namespace downshift::layer::imitation
