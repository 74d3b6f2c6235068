#include "plan/device/required_limits.h"

#include <array>

#include "plan/device/fact_value.h"

namespace downshift::plan {
namespace {

struct LimitRow {
  std::string_view name;
  double core;
  double in_1_4 = core;
  // The two hold only with this feature. A device without it has `unsupported`.
  std::string_view feature;
  double unsupported = 0;
};

constexpr LimitRow with(std::string_view feature, std::string_view name, double supported,
                        double unsupported = 0) {
  return {name, supported, supported, feature, unsupported};
}

constexpr double one_and_four_samples = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;
constexpr double no_independence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;

// From the table "Required Limits" of the specification, in its order.
constexpr auto limit_rows = std::to_array<LimitRow>({
    {"maxImageDimension1D", 4096, 8192},
    {"maxImageDimension2D", 4096, 8192},
    {"maxImageDimension3D", 256, 512},
    {"maxImageDimensionCube", 4096, 8192},
    {"maxImageArrayLayers", 256, 2048},
    {"maxTexelBufferElements", 65536},
    {"maxUniformBufferRange", 16384, 65536},
    {"maxStorageBufferRange", 1 << 27},
    {"maxPushConstantsSize", 128, 256},
    {"maxMemoryAllocationCount", 4096},
    {"maxSamplerAllocationCount", 4000},
    {"bufferImageGranularity", 131072, 4096},
    with("sparseBinding", "sparseAddressSpaceSize", 1U << 31),
    {"maxBoundDescriptorSets", 4, 7},
    {"maxPerStageDescriptorSamplers", 16},
    {"maxPerStageDescriptorUniformBuffers", 12, 15},
    {"maxPerStageDescriptorStorageBuffers", 4},
    {"maxPerStageDescriptorSampledImages", 16},
    {"maxPerStageDescriptorStorageImages", 4},
    {"maxPerStageDescriptorInputAttachments", 4},
    {"maxPerStageResources", 128, 200},
    {"maxDescriptorSetSamplers", 96},
    {"maxDescriptorSetUniformBuffers", 72, 90},
    {"maxDescriptorSetUniformBuffersDynamic", 8},
    {"maxDescriptorSetStorageBuffers", 24, 96},
    {"maxDescriptorSetStorageBuffersDynamic", 4},
    {"maxDescriptorSetSampledImages", 96},
    {"maxDescriptorSetStorageImages", 24, 144},
    {"maxDescriptorSetInputAttachments", 4},
    {"maxVertexInputAttributes", 16},
    {"maxVertexInputBindings", 16},
    {"maxVertexInputAttributeOffset", 2047},
    {"maxVertexInputBindingStride", 2048},
    {"maxVertexOutputComponents", 64},
    with("tessellationShader", "maxTessellationGenerationLevel", 64),
    with("tessellationShader", "maxTessellationPatchSize", 32),
    with("tessellationShader", "maxTessellationControlPerVertexInputComponents", 64),
    with("tessellationShader", "maxTessellationControlPerVertexOutputComponents", 64),
    with("tessellationShader", "maxTessellationControlPerPatchOutputComponents", 120),
    with("tessellationShader", "maxTessellationControlTotalOutputComponents", 2048),
    with("tessellationShader", "maxTessellationEvaluationInputComponents", 64),
    with("tessellationShader", "maxTessellationEvaluationOutputComponents", 64),
    with("geometryShader", "maxGeometryShaderInvocations", 32),
    with("geometryShader", "maxGeometryInputComponents", 64),
    with("geometryShader", "maxGeometryOutputComponents", 64),
    with("geometryShader", "maxGeometryOutputVertices", 256),
    with("geometryShader", "maxGeometryTotalOutputComponents", 1024),
    {"maxFragmentInputComponents", 64},
    {"maxFragmentOutputAttachments", 4},
    with("dualSrcBlend", "maxFragmentDualSrcAttachments", 1),
    {"maxFragmentCombinedOutputResources", 4, 16},
    {"maxComputeSharedMemorySize", 16384},
    {"maxComputeWorkGroupCount[0]", 65535},
    {"maxComputeWorkGroupCount[1]", 65535},
    {"maxComputeWorkGroupCount[2]", 65535},
    {"maxComputeWorkGroupInvocations", 128, 256},
    {"maxComputeWorkGroupSize[0]", 128, 256},
    {"maxComputeWorkGroupSize[1]", 128, 256},
    {"maxComputeWorkGroupSize[2]", 64},
    {"shaderSignedZeroInfNanPreserveFloat16", VK_FALSE, VK_TRUE},
    {"shaderSignedZeroInfNanPreserveFloat32", VK_FALSE, VK_TRUE},
    {"denormBehaviorIndependence", no_independence},
    {"roundingModeIndependence", no_independence},
    {"subPixelPrecisionBits", 4},
    {"subTexelPrecisionBits", 4, 8},
    {"mipmapPrecisionBits", 4, 6},
    with("fullDrawIndexUint32", "maxDrawIndexedIndexValue", UINT32_MAX, (1 << 24) - 1),
    with("multiDrawIndirect", "maxDrawIndirectCount", 65535, 1),
    {"maxSamplerLodBias", 2, 14},
    with("samplerAnisotropy", "maxSamplerAnisotropy", 16, 1),
    with("multiViewport", "maxViewports", 16, 1),
    {"maxViewportDimensions[0]", 4096, 7680},
    {"maxViewportDimensions[1]", 4096, 7680},
    {"viewportBoundsRange[0]", -8192, -15360},
    {"viewportBoundsRange[1]", 8191, 15359},
    {"viewportSubPixelBits", 0},
    {"minMemoryMapAlignment", 64},
    {"minTexelBufferOffsetAlignment", 256},
    {"minUniformBufferOffsetAlignment", 256},
    {"minStorageBufferOffsetAlignment", 256},
    {"storageTexelBufferOffsetAlignmentBytes", 256},
    {"uniformTexelBufferOffsetAlignmentBytes", 256},
    {"minTexelOffset", -8},
    {"maxTexelOffset", 7},
    with("shaderImageGatherExtended", "minTexelGatherOffset", -8),
    with("shaderImageGatherExtended", "maxTexelGatherOffset", 7),
    with("sampleRateShading", "minInterpolationOffset", -0.5),
    with("sampleRateShading", "maxInterpolationOffset", 0.4375),
    with("sampleRateShading", "subPixelInterpolationOffsetBits", 4),
    {"maxFramebufferWidth", 4096, 7680},
    {"maxFramebufferHeight", 4096, 7680},
    {"maxFramebufferLayers", 256},
    {"framebufferColorSampleCounts", one_and_four_samples},
    {"framebufferIntegerColorSampleCounts", VK_SAMPLE_COUNT_1_BIT},
    {"framebufferDepthSampleCounts", one_and_four_samples},
    {"framebufferStencilSampleCounts", one_and_four_samples},
    {"framebufferNoAttachmentsSampleCounts", one_and_four_samples},
    {"maxColorAttachments", 4, 8},
    {"sampledImageColorSampleCounts", one_and_four_samples},
    {"sampledImageIntegerSampleCounts", VK_SAMPLE_COUNT_1_BIT},
    {"sampledImageDepthSampleCounts", one_and_four_samples},
    {"sampledImageStencilSampleCounts", one_and_four_samples},
    with("shaderStorageImageMultisample", "storageImageSampleCounts", one_and_four_samples,
         VK_SAMPLE_COUNT_1_BIT),
    {"maxSampleMaskWords", 1},
    {"timestampComputeAndGraphics", VK_FALSE, VK_TRUE},
    with("shaderClipDistance", "maxClipDistances", 8),
    with("shaderCullDistance", "maxCullDistances", 8),
    with("shaderClipDistance", "maxCombinedClipAndCullDistances", 8),
    {"discreteQueuePriorities", 2},
    {"pointSizeRange[0]", 1},
    {"pointSizeRange[1]", 63, 255.875, "largePoints", 1},
    {"lineWidthRange[0]", 1},
    with("wideLines", "lineWidthRange[1]", 7, 1),
    {"pointSizeGranularity", 1, 0.125, "largePoints", 1},
    {"lineWidthGranularity", 1, 0.5, "wideLines", 1},
    {"standardSampleLocations", VK_FALSE, VK_TRUE},
    {"nonCoherentAtomSize", 256},
    {"maxPushDescriptors", 32},
    {"maxMultiviewViewCount", 6},
    {"maxMultiviewInstanceIndex", (1 << 27) - 1},
    {"maxPerSetDescriptors", 1024},
    {"maxMemoryAllocationSize", 1 << 30},
    {"maxBufferSize", 1 << 30},
    {"supportedDepthResolveModes", VK_RESOLVE_MODE_SAMPLE_ZERO_BIT},
    {"supportedStencilResolveModes", VK_RESOLVE_MODE_SAMPLE_ZERO_BIT},
    with("descriptorIndexing", "maxUpdateAfterBindDescriptorsInAllPools", 500000),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindSamplers", 500000),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindUniformBuffers", 12),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindStorageBuffers", 500000),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindSampledImages", 500000),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindStorageImages", 500000),
    with("descriptorIndexing", "maxPerStageDescriptorUpdateAfterBindInputAttachments", 4),
    with("descriptorIndexing", "maxPerStageUpdateAfterBindResources", 500000),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindSamplers", 500000),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindUniformBuffers", 72),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindUniformBuffersDynamic", 8),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindStorageBuffers", 500000),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindStorageBuffersDynamic", 4),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindSampledImages", 500000),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindStorageImages", 500000),
    with("descriptorIndexing", "maxDescriptorSetUpdateAfterBindInputAttachments", 4),
    {"maxInlineUniformBlockSize", 256},
    {"maxPerStageDescriptorInlineUniformBlocks", 4},
    {"maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks", 4},
    {"maxDescriptorSetInlineUniformBlocks", 4},
    {"maxDescriptorSetUpdateAfterBindInlineUniformBlocks", 4},
    {"maxInlineUniformTotalSize", 256},
    {"maxVertexAttribDivisor", 65535},
    {"maxTaskWorkGroupTotalCount", 1 << 22},
    {"maxTaskWorkGroupInvocations", 128},
    {"maxTaskPayloadSize", 16384},
    {"maxTaskSharedMemorySize", 32768},
    {"maxMeshWorkGroupTotalCount", 1 << 22},
    {"maxMeshWorkGroupInvocations", 128},
    {"maxMeshSharedMemorySize", 28672},
    {"maxMeshOutputComponents", 128},
    {"maxMeshOutputVertices", 256},
    {"maxMeshOutputPrimitives", 256},
    {"maxMeshOutputLayers", 8},
    {"maxTransformFeedbackStreams", 1},
    {"maxTransformFeedbackBuffers", 1},
    {"maxTransformFeedbackBufferSize", 1 << 27},
    {"maxTransformFeedbackStreamDataSize", 512},
    {"maxTransformFeedbackBufferDataSize", 512},
    {"maxTransformFeedbackBufferDataStride", 512},
    {"maxRayRecursionDepth", 1},
    {"maxShaderGroupStride", 4096},
    {"maxPerStageDescriptorAccelerationStructures", 16},
    {"maxDescriptorSetAccelerationStructures", 16},
    {"maxRayDispatchInvocationCount", 1 << 30},
    {"maxRayHitAttributeSize", 32},
    {"maxTimelineSemaphoreValueDifference", INT32_MAX},
    {"lineSubPixelPrecisionBits", 4},
    {"maxCustomBorderColorSamplers", 32},
    {"robustStorageBufferAccessSizeAlignment", 4},
    {"robustUniformBufferAccessSizeAlignment", 256},
    {"maxMultiDrawCount", 1024},
});

}  // namespace

std::vector<RequiredLimit> required_limits(const DeviceDescription& device) {
  std::vector<RequiredLimit> limits;
  for (const LimitRow& row : limit_rows) {
    const Fact fact = fact_named(row.name);
    const Fact feature = fact_named(row.feature);
    const double supported = device.api_version() >= VK_API_VERSION_1_4 ? row.in_1_4 : row.core;
    const bool is_supported = row.feature.empty() || device.has({feature});
    if (device.reports(fact)) {
      limits.push_back({fact, bits_of_number(fact, is_supported ? supported : row.unsupported),
                        feature, supported != row.core});
    }
  }
  return limits;
}

}  // namespace downshift::plan
