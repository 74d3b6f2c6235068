#pragma once

#include <gtest/gtest.h>
#include <png.h>

#include <array>
#include <filesystem>
#include <vector>

namespace downshift::test {

using Color = std::array<uint8_t, 3>;

inline std::vector<Color> read_png(const std::filesystem::path& file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(png_image_begin_read_from_file(&image, file.c_str()), 0) << image.message;
  image.format = PNG_FORMAT_RGB;
  std::vector<Color> pixels(size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0) << image.message;
  return pixels;
}

}  // namespace downshift::test
