#include "passes/types/capabilities.h"

namespace downshift::passes::types {
namespace {

using spv::Capability;

struct Grant {
  Feature feature;
  Capability capability;
};

// Some capabilities imply the type's own. An instruction that uses one of those on an emulated type
// is refused, so they too are dead once the type is gone.
constexpr std::array grants = {
    Grant{Feature::int8, Capability::Int8},
    Grant{Feature::int8, Capability::DotProductInput4x8Bit},
    Grant{Feature::int8, Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR},
    Grant{Feature::int16, Capability::Int16},
    Grant{Feature::int64, Capability::Int64},
    Grant{Feature::int64, Capability::Int64Atomics},
    Grant{Feature::int64, Capability::Int64ImageEXT},
    Grant{Feature::float16, Capability::Float16},
    Grant{Feature::float64, Capability::Float64},
    Grant{Feature::storage8, Capability::StorageBuffer8BitAccess},
    Grant{Feature::storage8, Capability::UniformAndStorageBuffer8BitAccess},
    Grant{Feature::storage8, Capability::StoragePushConstant8},
    Grant{Feature::storage16, Capability::StorageBuffer16BitAccess},
    Grant{Feature::storage16, Capability::UniformAndStorageBuffer16BitAccess},
    Grant{Feature::storage16, Capability::StoragePushConstant16},
    Grant{Feature::storage16, Capability::StorageInputOutput16},
};

struct Extension {
  Feature feature;
  std::string_view name;
};

constexpr std::array extensions = {
    Extension{Feature::int16, "SPV_AMD_gpu_shader_int16"},
    Extension{Feature::int64, "SPV_EXT_shader_image_int64"},
    Extension{Feature::float16, "SPV_AMD_gpu_shader_half_float"},
    Extension{Feature::storage8, "SPV_KHR_8bit_storage"},
    Extension{Feature::storage16, "SPV_KHR_16bit_storage"},
};

}  // namespace

FeatureSet declared_features(const ir::Header& header) {
  FeatureSet declared;
  for (const Grant& grant : grants) {
    if (header.declares(grant.capability)) {
      declared.insert(grant.feature);
    }
  }
  return declared;
}

void withdraw_features(ir::Header& header, FeatureSet features) {
  for (const Grant& grant : grants) {
    if (features.contains(grant.feature)) {
      header.withdraw(grant.capability);
    }
  }
  for (const Extension& extension : extensions) {
    if (features.contains(extension.feature)) {
      header.withdraw(extension.name);
    }
  }
  if (features.contains_any({Feature::int16, Feature::float16})) {
    header.withdraw(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR);
  }
}

}  // namespace downshift::passes::types
