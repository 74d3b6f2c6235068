#include "cli/compare/image.h"

#include <png.h>

#include <algorithm>
#include <ranges>
#include <sstream>
#include <stdexcept>

namespace downshift::cli {
namespace {

constexpr uint16_t full_range = 65535;
constexpr uint16_t one_level = full_range / 255;
constexpr uint64_t most_pixels = 1 << 26;  // A header can claim any size.

std::optional<Image> decode_png(std::string_view bytes) {
  png_image png = {.version = PNG_IMAGE_VERSION};
  if (png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()) == 0) {
    return std::nullopt;
  }
  if (uint64_t{png.width} * png.height > most_pixels) {
    png_image_free(&png);
    return std::nullopt;
  }
  Image image = {png.width, png.height, std::vector<Image::Pixel>(size_t{png.width} * png.height)};
  // Each depth is read as it is, since libpng converts between the two with a gamma curve.
  const bool is_deep = (png.format & PNG_FORMAT_FLAG_LINEAR) != 0;
  png.format = is_deep ? PNG_FORMAT_LINEAR_RGB_ALPHA : PNG_FORMAT_RGBA;
  std::vector<uint8_t> levels(is_deep ? 0 : 4 * image.pixels.size());
  void* target = is_deep ? static_cast<void*>(image.pixels.data()) : levels.data();
  if (png_image_finish_read(&png, nullptr, target, 0, nullptr) == 0) {
    return std::nullopt;
  }
  for (size_t i = 0; i < levels.size(); ++i) {
    image.pixels[i / 4].at(i % 4) = static_cast<uint16_t>(levels[i] * one_level);
  }
  return image;
}

std::optional<Image> decode_netpbm(std::string_view bytes) {
  const size_t channels = bytes.starts_with("P6") ? 3 : 1;
  std::istringstream header{std::string(bytes.substr(2, 4096))};
  Image image;
  uint32_t largest = 0;
  for (uint32_t* field : {&image.width, &image.height, &largest}) {
    for (std::string comment; (header >> std::ws).peek() == '#';) {
      std::getline(header, comment);
    }
    header >> *field;
  }
  const uint64_t count = uint64_t{image.width} * image.height;
  if (!header.ignore().good() || largest == 0 || largest > full_range || count == 0 ||
      count > most_pixels) {
    return std::nullopt;
  }
  const std::string_view samples = bytes.substr(2 + static_cast<size_t>(header.tellg()));
  const size_t sample_bytes = largest > 255 ? 2 : 1;
  if (samples.size() != count * channels * sample_bytes) {
    return std::nullopt;
  }
  const auto sample = [&](size_t pixel, size_t channel) {
    uint32_t value = 0;
    for (const char byte :
         samples.substr((pixel * channels + channel % channels) * sample_bytes, sample_bytes)) {
      value = value << 8 | static_cast<uint8_t>(byte);
    }
    return static_cast<uint16_t>(std::min(value, largest) * full_range / largest);
  };
  for (size_t i = 0; i < count; ++i) {
    image.pixels.push_back({sample(i, 0), sample(i, 1), sample(i, 2), full_range});
  }
  return image;
}

int pixel_distance(const Image::Pixel& a, const Image::Pixel& b) {
  return std::max(
      {std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2]), std::abs(a[3] - b[3])});
}

int admitted_distance(const Tolerance& tolerance) {
  const bool is_share = tolerance.is_relative || tolerance.amount < 1;
  return static_cast<int>(
      std::min<long double>(full_range, tolerance.amount * (is_share ? full_range : one_level)));
}

}  // namespace

std::optional<Image> decode_image(std::string_view bytes) {
  return bytes.starts_with("P5") || bytes.starts_with("P6") ? decode_netpbm(bytes)
                                                            : decode_png(bytes);
}

std::string encode_png(const Image& image) {
  std::vector<uint8_t> levels(4 * image.pixels.size());
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i] = static_cast<uint8_t>(image.pixels[i / 4].at(i % 4) / one_level);
  }
  png_image png = {.version = PNG_IMAGE_VERSION,
                   .width = image.width,
                   .height = image.height,
                   .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, levels.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode an image: ") + png.message);
  }
  bytes.resize(size);
  return bytes;
}

PixelDifferences compare_pixels(const Image& a, const Image& b, const Tolerance& tolerance) {
  const int admitted = admitted_distance(tolerance);
  PixelDifferences differences;
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    const int distance = pixel_distance(a.pixels[i], b.pixels[i]);
    differences.count += distance > admitted ? 1 : 0;
    differences.largest = std::max(differences.largest, static_cast<double>(distance) / one_level);
  }
  return differences;
}

bool has_most_of_error(const Image& reference, const Image& subject, const Image& trial) {
  const auto sample = [](const Image& image, size_t i) { return image.pixels[i / 4].at(i % 4); };
  const size_t worst = std::ranges::max(
      std::views::iota(size_t{0}, 4 * subject.pixels.size()), {},
      [&](size_t i) { return std::abs(sample(reference, i) - sample(subject, i)); });
  return has_most_of_error(sample(reference, worst), sample(subject, worst), sample(trial, worst));
}

Image difference_image(const Image& a, const Image& b, const Tolerance& tolerance) {
  const int admitted = admitted_distance(tolerance);
  const double largest = compare_pixels(a, b, tolerance).largest * one_level;
  Image image = {a.width, a.height};
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    const int distance = pixel_distance(a.pixels[i], b.pixels[i]);
    Image::Pixel& pixel = image.pixels.emplace_back(Image::Pixel{0, 0, 0, full_range});
    if (distance > admitted) {
      pixel[0] = full_range;
      pixel[1] = static_cast<uint16_t>(distance / largest * full_range);
    }
  }
  return image;
}

}  // namespace downshift::cli
