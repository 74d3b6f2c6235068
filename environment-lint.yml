# The linters. Their findings change between versions, so these are fixed.
name: downshift-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clangxx=22
  - ruff=0.16
  - mypy=2.3
