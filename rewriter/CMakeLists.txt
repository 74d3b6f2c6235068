downshift_add_library(downshift_rewriter <vulkan/vulkan.h>)
target_link_libraries(downshift_rewriter PUBLIC downshift_plan PRIVATE nlohmann_json::nlohmann_json)
