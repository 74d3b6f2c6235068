#pragma once

#include <png.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "samples/runtime/canvas.h"

namespace downshift::runtime {

// Takes the first three components of each pixel as red, green and blue, from 0 to 255. It is
// inline so that only the samples which call it link to libpng.
inline void write_png(const char* path, VkExtent2D extent, const std::vector<Pixel>& pixels) {
  std::vector<uint8_t> rgb;
  for (const Pixel& pixel : pixels) {
    rgb.insert(rgb.end(), pixel.begin(), pixel.begin() + 3);
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = extent.width,
                  .height = extent.height,
                  .format = PNG_FORMAT_RGB};
  if (png_image_write_to_file(&image, path, 0, rgb.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot write ") + path + ": " + image.message);
  }
}

}  // namespace downshift::runtime
