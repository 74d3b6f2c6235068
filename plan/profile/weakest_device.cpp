#include "plan/profile/weakest_device.h"

#include <algorithm>

#include "plan/device/fact_value.h"
#include "plan/device/required_limits.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

// A file's own `false` stands, and so does a dump's list of extensions.
bool can_add(const Term& term, const DeviceDescription& device, Origin origin) {
  if (term.kind == Term::Kind::flag) {
    const Fact fact = FactId{term.index};
    return !device.states(fact) || fact.info().type == ValueType::flags;
  }
  return term.kind == Term::Kind::extension && origin == Origin::requirement;
}

// The one way in which the device can come to meet the condition, if there is exactly one.
const Clause* only_way_to_meet(const Condition& condition, const DeviceDescription& device,
                               Origin origin) {
  const auto is_open = [&](const Clause& clause) {
    return std::ranges::all_of(clause.terms(), [&](const Term& term) {
      return device.meets(term) || can_add(term, device, origin);
    });
  };
  const std::span<const Clause> clauses = condition.clauses();
  return std::ranges::count_if(clauses, is_open) == 1 ? &*std::ranges::find_if(clauses, is_open)
                                                      : nullptr;
}

void add_what_is_required(DeviceDescription& device, Origin origin) {
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const auto& [when, needs] : requirements()) {
      const Clause* clause = device.meets(when) && !device.meets(needs)
                                 ? only_way_to_meet(needs, device, origin)
                                 : nullptr;
      for (const Term& term : clause ? clause->terms() : std::span<const Term>()) {
        if (term.kind == Term::Kind::flag) {
          device.raise({FactId{term.index}, term.value});
        } else if (term.kind == Term::Kind::extension) {
          device.add_extension({std::string(device_extensions()[term.index])});
        }
        has_grown = true;
      }
    }
  }
}

// Requirement profiles list only the bits that they add, and a dump only those that its tool knew.
void add_implied_subgroup_bits(DeviceDescription& device) {
  const auto add_if = [&](bool condition, const Flag& flag) {
    device.raise({flag.fact, condition ? flag.mask : 0});
  };
  const bool has_subgroups = device.api_version() >= VK_API_VERSION_1_1;
  add_if(has_subgroups, subgroup_stages(VK_SHADER_STAGE_COMPUTE_BIT));
  add_if(has_subgroups, subgroup_operations(VK_SUBGROUP_FEATURE_BASIC_BIT));
  add_if(device.api_version() >= VK_API_VERSION_1_4,
         subgroup_operations(VK_SUBGROUP_FEATURE_CLUSTERED_BIT));
  add_if(device.has(DOWNSHIFT_FLAG(Vulkan14Features, shaderSubgroupRotate)),
         subgroup_operations(VK_SUBGROUP_FEATURE_ROTATE_BIT));
  add_if(device.has(DOWNSHIFT_FLAG(Vulkan14Features, shaderSubgroupRotateClustered)),
         subgroup_operations(VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT));
}

void add_required_limits(DeviceDescription& device, Origin origin) {
  const std::set<FactId> exact = shader_facts();
  for (const auto& [fact, weakest, feature, is_raised] : required_limits(device)) {
    // A requirement may include an older one, whose floor its own version has since passed.
    const bool is_floor = origin == Origin::requirement && !exact.contains(fact.id());
    if (!device.states(fact)) {
      device.set(fact, weakest);
    } else if (is_floor) {
      device.set(fact, stronger(fact, device.value(fact), weakest));
    }
  }
}

void deny_the_unmentioned(DeviceDescription& device) {
  device.set(facts::sizable_stages, device.get(facts::sizable_stages));
  for (const Fact& fact : all_facts()) {
    if (is_ability(fact) && !device.states(fact)) {
      device.set(fact, VK_FALSE);
    }
  }
}

// Most files have only the 31 bits of VkFormatFeatureFlags. The later ones follow from features.
void add_implied_format_bits(Formats& formats, const DeviceDescription& device) {
  VkFormatFeatureFlags2 with_storage = 0;
  if (device.has(DOWNSHIFT_FLAG(Features2, features.shaderStorageImageReadWithoutFormat))) {
    with_storage |= VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT;
  }
  if (device.has(DOWNSHIFT_FLAG(Features2, features.shaderStorageImageWriteWithoutFormat))) {
    with_storage |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  }
  const VkFormatFeatureFlags2 with_sampling =
      device.has(DOWNSHIFT_FLAG(Vulkan14Features, hostImageCopy))
          ? VK_FORMAT_FEATURE_2_HOST_IMAGE_TRANSFER_BIT
          : 0;
  for (auto& [format, features] : formats) {
    const bool has_depth = format >= VK_FORMAT_D16_UNORM &&
                           format <= VK_FORMAT_D32_SFLOAT_S8_UINT && format != VK_FORMAT_S8_UINT;
    for (VkFormatFeatureFlags2* bits : {&features.linear, &features.optimal, &features.buffer}) {
      if ((*bits & (VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT |
                    VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT)) != 0) {
        *bits |= with_storage;
      }
      if ((*bits & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) != 0) {
        *bits |= with_sampling |
                 (has_depth ? VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT : 0);
      }
    }
  }
}

void complete_formats(DeviceDescription& device, Origin origin) {
  Formats formats = device.formats() ? *device.formats() : Formats();
  const bool are_floors = origin == Origin::requirement || formats.empty();
  for (const auto& [format, features] : required_formats(device)) {
    // Some tools ask only about the formats of Vulkan 1.0.
    if (are_floors || (format > VK_FORMAT_ASTC_12x12_SRGB_BLOCK && !formats.contains(format))) {
      formats[format] = formats[format] | features;
    }
  }
  const bool has_later_bits = std::ranges::any_of(formats, [](const auto& format) {
    return (format.second.optimal | format.second.buffer) > INT32_MAX;
  });
  if (are_floors || !has_later_bits) {
    add_implied_format_bits(formats, device);
  }
  device.set_formats(std::move(formats));
}

}  // namespace

DeviceDescription weakest_device(DeviceDescription claims, Origin origin) {
  add_what_is_required(claims, origin);
  add_implied_subgroup_bits(claims);
  add_required_limits(claims, origin);
  deny_the_unmentioned(claims);
  complete_formats(claims, origin);
  return claims;
}

}  // namespace downshift::plan
