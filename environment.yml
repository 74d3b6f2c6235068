# What Downshift builds and tests with, for systems whose own packages are too old.
name: downshift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libvulkan-headers>=1.4
  - libvulkan-loader>=1.4
  - spirv-headers
  - spirv-tools
  - glslang
  - nlohmann_json
  - cli11
  - eigen
  - xxhash
  - libpng
  - zlib
  - gtest
  - benchmark
  - mesa-lavapipe>=26.2
  - vulkan-validation-layers
