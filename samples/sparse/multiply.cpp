#include "samples/sparse/multiply.h"

#include <deque>

#include "samples/runtime/compute.h"
#include "samples/sparse/kernel.h"
#include "samples/sparse/storage.h"

namespace downshift::sparse {
namespace {

void require_features(const runtime::Abilities& has, const std::vector<spv::Capability>& needs) {
  using enum spv::Capability;
  const std::map<spv::Capability, VkBool32> offered = {
      {Shader, VK_TRUE},
      {StorageBuffer8BitAccess, has.features12.storageBuffer8BitAccess},
      {StorageBuffer16BitAccess, has.features11.storageBuffer16BitAccess},
      {Int8, has.features12.shaderInt8},
      {Int16, has.features.features.shaderInt16},
      {Int64, has.features.features.shaderInt64},
      {Float16, has.features12.shaderFloat16},
      {Float64, has.features.features.shaderFloat64},
  };
  if (has.api_version < VK_API_VERSION_1_2) {
    throw std::runtime_error("the device lacks Vulkan 1.2");
  }
  std::string missing;
  for (const spv::Capability capability : needs) {
    if (offered.at(capability) == VK_FALSE) {
      missing += (missing.empty() ? "" : ", ") + std::string(spv::CapabilityToString(capability));
    }
  }
  if (!missing.empty()) {
    throw std::runtime_error("the device lacks " + missing + ". Try `downshift run -- sparse ...`");
  }
}

Product describe_product(Shape matrix, const Format& format, Shape operand,
                         std::optional<Shape> shape) {
  if (matrix.columns != operand.rows) {
    throw std::runtime_error("cannot multiply a " + to_string(matrix) + " matrix by a " +
                             to_string(operand) + " one");
  }
  const Shape natural{matrix.rows, operand.columns};
  if (shape && shape->elements() != natural.elements()) {
    throw std::runtime_error("cannot reshape the " + to_string(natural) + " product to " +
                             to_string(*shape));
  }
  require_room(natural.elements(), "the " + to_string(natural) + " product");
  return {format, matrix, operand.columns, shape.value_or(natural)};
}

Array pack_operand(const Matrix& operand, NumberType values) try {
  return pack(operand, {.levels = parse_levels("column:dense,row:dense"), .values = values}).values;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(std::string("in the second operand, ") + error.what());
}

}  // namespace

Run multiply(const runtime::Device& device, const Matrix& matrix, const Format& format,
             const Matrix& operand, std::optional<Shape> shape) {
  const Product product = describe_product(matrix.shape, format, operand.shape, shape);
  const Storage storage = pack(matrix, format);
  const Kernel kernel = generate_kernel(product);
  require_features(device.abilities(), kernel.capabilities);
  const VkPhysicalDeviceLimits& limits = device.abilities().properties.limits;

  std::deque<runtime::Buffer> buffers;
  runtime::Resources resources;
  const auto bind_next = [&](const Array& array) {
    const size_t size = array.bytes().size();
    if (size > limits.maxStorageBufferRange) {
      throw std::runtime_error("an array of " + std::to_string(size) +
                               " bytes is beyond the device's maxStorageBufferRange");
    }
    // Vulkan has no empty buffers.
    const runtime::Buffer& buffer = buffers.emplace_back(device, std::max(size, sizeof(uint64_t)));
    std::ranges::copy(array.bytes(), buffer.bytes().begin());
    resources.buffers.emplace_back(buffer);
    return size;
  };

  Result result{product.result, Array(format.values, product.result.elements())};
  bind_next(result.values);
  bind_next(pack_operand(operand, format.values));
  size_t matrix_bytes = bind_next(storage.values);
  for (const auto& [positions, coordinates] : storage.levels) {
    matrix_bytes += bind_next(positions);
    matrix_bytes += bind_next(coordinates);
  }

  const uint32_t layers = 1 + kernel.workgroups / limits.maxComputeWorkGroupCount[0];
  runtime::Kernel(device, {kernel.code}, resources)
      .dispatch({(kernel.workgroups + layers - 1) / layers, layers});
  std::vector<std::byte>& bytes = result.values.bytes();
  std::ranges::copy(buffers[result_binding].bytes().first(bytes.size()), bytes.begin());
  return {std::move(result), matrix_bytes, kernel.code};
}

}  // namespace downshift::sparse
