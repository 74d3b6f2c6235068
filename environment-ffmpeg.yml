# FFmpeg for tests/programs. It has a prefix of its own because it needs a newer Vulkan loader than
# the headers in environment.yml allow.
name: downshift-ffmpeg
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ffmpeg>=9
