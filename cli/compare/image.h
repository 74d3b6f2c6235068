#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/compare/tolerance.h"

namespace downshift::cli {

struct Image {
  using Pixel = std::array<uint16_t, 4>;  // Red, green, blue and alpha, each up to 65535.

  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Pixel> pixels;  // Row by row.

  bool has_size_of(const Image& other) const {
    return width == other.width && height == other.height;
  }
};

// Reads PNG, and binary PPM and PGM. Anything else, or a damaged file, is not an image.
std::optional<Image> decode_image(std::string_view bytes);
// With 8 bits a channel.
std::string encode_png(const Image& image);

struct PixelDifferences {
  size_t count = 0;    // Of the pixels that the tolerance does not admit.
  double largest = 0;  // In any channel, in levels of 255.
};

// The images have the same size. A tolerance of 1 or more is in levels of 255, and a smaller or a
// relative one is a share of the full range.
PixelDifferences compare_pixels(const Image& a, const Image& b, const Tolerance& tolerance);
// Whether `trial` has most of the error in the sample where `subject` is furthest from `reference`.
bool has_most_of_error(const Image& reference, const Image& subject, const Image& trial);
// Black where the pixels agree, and from red to yellow as they differ more.
Image difference_image(const Image& a, const Image& b, const Tolerance& tolerance);

}  // namespace downshift::cli
