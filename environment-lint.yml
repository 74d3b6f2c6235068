# clang-format and clang-tidy. Their findings change between versions, so this one is fixed.
name: downshift-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clangxx=22
