// Multiplies a sparse matrix by a dense one, with a kernel that is generated for its format, and
// checks the product with Eigen. It uses Downshift's builder but knows nothing of the layer.

#include <getopt.h>

#include <charconv>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

#include "samples/sparse/check.h"
#include "samples/sparse/matrix_market.h"
#include "samples/sparse/storage.h"

namespace downshift::sparse {
namespace {

enum ExitStatus { success = 0, failure = 1, misuse = 2 };

constexpr const char* usage = R"(Usage: sparse [OPTION...] MATRIX.mtx [OPERAND.mtx]

Multiplies a sparse matrix by a dense operand on the first Vulkan device, and checks the product.

  --format FORMAT     dense, csr (the default), csc, dcsr, coo, or two levels of dense, compressed
                      or singleton, as in column:compressed,row:compressed
  --positions BITS    8, 16, 32 (the default) or 64
  --coordinates BITS  The same
  --values TYPE       int8 to int64, uint8 to uint64, float16, float32 (the default) or float64
  --columns N         Without OPERAND.mtx, make one up with N columns. The default is a vector
  --reshape RxC       Deal the product out, row by row, to R rows and C columns
  --output FILE       Write the product as a Matrix Market file
)";

struct Request {
  Format format{parse_levels("csr")};
  std::optional<uint32_t> columns;
  std::optional<Shape> shape;
  std::optional<std::string> output;
  std::vector<std::string> files;
  bool wants_help = false;
};

uint32_t parse_count(std::string_view text) {
  uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || count == 0) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a count from 1 up");
  }
  return count;
}

uint32_t parse_width(const std::string& text) {
  if (text != "8" && text != "16" && text != "32" && text != "64") {
    throw std::invalid_argument("an index has 8, 16, 32 or 64 bits, not '" + text + "'");
  }
  return parse_count(text);
}

Shape parse_shape(std::string_view text) {
  const size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) {
    throw std::invalid_argument("'" + std::string(text) + "' is not a shape such as 4x3");
  }
  return {parse_count(text.substr(0, cross)), parse_count(text.substr(cross + 1))};
}

Request parse_arguments(int argc, char** argv) {
  constexpr auto options = std::to_array<option>({
      {"format", required_argument, nullptr, 'f'},
      {"positions", required_argument, nullptr, 'p'},
      {"coordinates", required_argument, nullptr, 'c'},
      {"values", required_argument, nullptr, 'v'},
      {"columns", required_argument, nullptr, 'n'},
      {"reshape", required_argument, nullptr, 'r'},
      {"output", required_argument, nullptr, 'o'},
      {"help", no_argument, nullptr, 'h'},
      {},
  });
  Request request;
  for (int key = 0; (key = getopt_long(argc, argv, "h", options.data(), nullptr)) != -1;) {
    switch (key) {
      case 'f':
        request.format.levels = parse_levels(optarg);
        break;
      case 'p':
        request.format.position_width = parse_width(optarg);
        break;
      case 'c':
        request.format.coordinate_width = parse_width(optarg);
        break;
      case 'v':
        request.format.values = parse_number_type(optarg);
        break;
      case 'n':
        request.columns = parse_count(optarg);
        break;
      case 'r':
        request.shape = parse_shape(optarg);
        break;
      case 'o':
        request.output = optarg;
        break;
      case 'h':
        return {.wants_help = true};
      default:
        throw std::invalid_argument("cannot use these options");
    }
  }
  request.files.assign(argv + optind, argv + argc);
  if (request.files.empty() || request.files.size() > (request.columns ? 1 : 2)) {
    throw std::invalid_argument("give one matrix, and at most one of an operand and --columns");
  }
  return request;
}

Matrix read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (file.peek(); !file) {
    throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  }
  return read_matrix_market(std::string(std::istreambuf_iterator<char>(file), {}), path);
}

void write_file(const std::string& path, const Result& result) {
  std::ofstream file(path);
  write_matrix_market(file, result.shape, result.values);
  if (!file.flush()) {
    throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
}

// Small numbers that every type holds, and that differ from each of their neighbours.
Matrix make_operand(Shape shape) {
  require_room(shape.elements(), "the " + to_string(shape) + " operand");
  Matrix operand{shape};
  for (uint32_t column = 0; column < shape.columns; ++column) {
    for (uint32_t row = 0; row < shape.rows; ++row) {
      operand.entries.push_back({row, column, static_cast<Number>(1 + (row + 3 * column) % 7)});
    }
  }
  return operand;
}

void run(const Request& request) {
  const Matrix matrix = read_file(request.files.front());
  const Matrix operand = request.files.size() == 2
                             ? read_file(request.files.back())
                             : make_operand({matrix.shape.columns, request.columns.value_or(1)});
  const runtime::Instance instance;
  const runtime::Device device(instance);
  std::cout << "Device: " << device.abilities().properties.deviceName << '\n';

  const Run done = multiply(device, matrix, request.format, operand, request.shape);
  std::cout << "Matrix: " << to_string(matrix.shape) << ", " << matrix.entries.size()
            << " entries, " << done.matrix_bytes << " bytes\n";
  check_with_eigen(matrix, operand, done.result);
  std::cout << "The " << to_string(done.result.shape) << " product matches Eigen's.\n"
            << std::flush;
  if (request.output) {
    write_file(*request.output, done.result);
  }
}

}  // namespace
}  // namespace downshift::sparse

int main(int argc, char** argv) try {
  using namespace downshift::sparse;
  const Request request = parse_arguments(argc, argv);
  if (request.wants_help) {
    std::cout << usage;
  } else {
    run(request);
  }
  return success;
} catch (const std::invalid_argument& error) {
  std::cerr << "sparse: " << error.what() << ". See --help\n";
  return downshift::sparse::misuse;
} catch (const std::exception& error) {
  std::cerr << "sparse: " << error.what() << '\n';
  return downshift::sparse::failure;
}
