#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "samples/runtime/handle.h"

namespace downshift::runtime {

struct Layer {
  std::string name;
  std::map<std::string, std::string> settings;  // Passed through VK_EXT_layer_settings.
};

struct InstanceOptions {
  uint32_t api_version = VK_API_VERSION_1_4;
  std::vector<Layer> layers;                         // The first is nearest the application.
  std::function<void(std::string_view)> on_message;  // Hears warnings and errors.
};

class Instance {
 public:
  explicit Instance(InstanceOptions options = {});

  VkInstance handle() const { return instance_.get(); }
  uint32_t api_version() const { return options_->api_version; }
  VkPhysicalDevice first_physical_device() const;

 private:
  std::unique_ptr<InstanceOptions> options_;  // The messenger holds its address.
  Owned<VkInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT> messenger_;
};

}  // namespace downshift::runtime
