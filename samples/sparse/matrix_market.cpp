#include "samples/sparse/matrix_market.h"

#include <cmath>
#include <map>

#include "samples/sparse/lines.h"

namespace downshift::sparse {
namespace {

enum class Layout { coordinate, array };
enum class Field { real, integer, pattern };
enum class Symmetry { general, symmetric, skew_symmetric };

constexpr uint32_t max_count = std::numeric_limits<int32_t>::max();

class Reader {
 public:
  explicit Reader(Lines& lines) : lines_(lines) {}

  Matrix read() {
    read_banner();
    const uint64_t count = read_size();
    for (uint64_t index = 0; index < count; ++index) {
      const Words words = lines_.next();
      if (words.empty()) {
        lines_.fail("the file ends after " + std::to_string(index) + " of its " +
                    std::to_string(count) + " entries");
      }
      add(layout_ == Layout::array ? read_array_entry(words) : read_coordinate_entry(words));
    }
    if (!lines_.next().empty()) {
      lines_.fail("there are more entries than the " + std::to_string(count) +
                  " that the size line gives");
    }
    return finish();
  }

 private:
  template <typename Choice>
  Choice choose(const std::string& word, const std::map<std::string, Choice>& choices) const {
    if (!choices.contains(word)) {
      std::string known;
      for (const auto& [name, choice] : choices) {
        known += ' ' + name;
      }
      lines_.fail("'" + word + "' matrices are not supported. Supported:" + known);
    }
    return choices.at(word);
  }

  void read_banner() {
    // Some collections write the banner with a single %, and some put comments above it.
    const auto is_banner = [](const std::string& word) {
      return word == "%%matrixmarket" || word == "%matrixmarket";
    };
    Words words = lines_.next_with_comments();
    while (!words.empty() && words[0].starts_with('%') && !is_banner(words[0])) {
      words = lines_.next_with_comments();
    }
    if (words.size() != 5 || !is_banner(words[0])) {
      lines_.fail("expected a line such as '%%MatrixMarket matrix coordinate real general'");
    }
    if (words[1] != "matrix") {
      lines_.fail("a '" + words[1] + "' is not supported. Write it as a matrix");
    }
    layout_ =
        choose<Layout>(words[2], {{"coordinate", Layout::coordinate}, {"array", Layout::array}});
    field_ = choose<Field>(words[3], {{"real", Field::real},
                                      {"double", Field::real},
                                      {"integer", Field::integer},
                                      {"unsigned-integer", Field::integer},
                                      {"pattern", Field::pattern}});
    symmetry_ = choose<Symmetry>(words[4], {{"general", Symmetry::general},
                                            {"symmetric", Symmetry::symmetric},
                                            {"hermitian", Symmetry::symmetric},
                                            {"skew-symmetric", Symmetry::skew_symmetric}});
    if (layout_ == Layout::array && field_ == Field::pattern) {
      lines_.fail("a pattern needs coordinates, so it cannot be an array");
    }
  }

  // Returns how many entries follow.
  uint64_t read_size() {
    const Words words = lines_.next();
    if (words.empty()) {
      lines_.fail("the file ends before it gives a size");
    }
    expect(words, layout_ == Layout::array ? Words{"rows", "columns"}
                                           : Words{"rows", "columns", "entries"});
    shape_ = {lines_.whole(words[0], "number of rows", 1, max_count),
              lines_.whole(words[1], "number of columns", 1, max_count)};
    if (symmetry_ != Symmetry::general && shape_.rows != shape_.columns) {
      lines_.fail("a symmetric matrix must be square, not " + to_string(shape_));
    }
    if (layout_ == Layout::coordinate) {
      return lines_.whole(words[2], "number of entries", 0, max_count);
    }
    next_row_ = first_stored_row(0);
    const uint64_t side = shape_.rows - next_row_;
    return symmetry_ == Symmetry::general ? shape_.elements() : side * (side + 1) / 2;
  }

  void expect(const Words& words, const Words& names) const {
    if (words.size() != names.size()) {
      const auto joined = [](const Words& parts) {
        std::string text;
        for (const std::string& part : parts) {
          text += (text.empty() ? "" : " ") + part;
        }
        return "'" + text + "'";
      };
      lines_.fail("expected " + joined(names) + " with spaces between, but found " + joined(words));
    }
  }

  Number value_of(const std::string& word) const {
    const Number value = lines_.number(word);
    if (field_ == Field::integer && value != std::trunc(value)) {
      lines_.fail("the banner says integer, but " + word + " has a fraction");
    }
    return value;
  }

  Entry read_coordinate_entry(const Words& words) const {
    const bool has_value = field_ != Field::pattern;
    expect(words, has_value ? Words{"row", "column", "value"} : Words{"row", "column"});
    return {lines_.whole(words[0], "row", 1, shape_.rows) - 1,
            lines_.whole(words[1], "column", 1, shape_.columns) - 1,
            has_value ? value_of(words[2]) : 1};
  }

  // An array runs down each column, and of a symmetric matrix has only the lower triangle.
  uint32_t first_stored_row(uint32_t column) const {
    const uint32_t in_triangle = symmetry_ == Symmetry::skew_symmetric ? column + 1 : column;
    return symmetry_ == Symmetry::general ? 0 : in_triangle;
  }

  Entry read_array_entry(const Words& words) {
    expect(words, {"value"});
    const Entry entry{next_row_, next_column_, value_of(words[0])};
    if (++next_row_ == shape_.rows) {
      next_row_ = first_stored_row(++next_column_);
    }
    return entry;
  }

  void add(const Entry& entry) {
    const auto [row, column, value] = entry;
    if (symmetry_ == Symmetry::skew_symmetric && row == column && value != 0) {
      lines_.fail("a skew-symmetric matrix has only zeros on its diagonal");
    }
    if (symmetry_ != Symmetry::general && row != column && sums_.contains({column, row})) {
      lines_.fail(
          "the entry at " + place_of(entry) +
          " is also given by its mirror image. List one triangle, or say general in the banner");
    }
    if (layout_ == Layout::coordinate || value != 0) {
      sums_[{row, column}] += value;
    }
  }

  Matrix finish() {
    if (symmetry_ != Symmetry::general) {
      for (const auto& [place, value] : std::map(sums_)) {
        sums_.try_emplace({place.second, place.first},
                          symmetry_ == Symmetry::symmetric ? value : -value);
      }
    }
    Matrix matrix{shape_};
    for (const auto& [place, value] : sums_) {
      matrix.entries.push_back({place.first, place.second, value});
    }
    return matrix;
  }

  Lines& lines_;
  Layout layout_ = Layout::coordinate;
  Field field_ = Field::real;
  Symmetry symmetry_ = Symmetry::general;
  Shape shape_;
  uint32_t next_row_ = 0;
  uint32_t next_column_ = 0;
  std::map<std::pair<uint32_t, uint32_t>, Number> sums_;
};

}  // namespace

Matrix read_matrix_market(std::string_view text, const std::string& file_name) {
  Lines lines(text, file_name);
  if (text.find('\0') != std::string_view::npos) {
    lines.fail("this is not plain text. Unpack it if it is compressed, or save it as UTF-8");
  }
  return Reader(lines).read();
}

void write_matrix_market(std::ostream& out, Shape shape, const Array& values) {
  out << "%%MatrixMarket matrix array "
      << (values.type().kind == Kind::floating ? "real" : "integer") << " general\n"
      << shape.rows << ' ' << shape.columns << '\n';
  for (size_t index = 0; index < values.size(); ++index) {
    out << to_string(values.get(index)) << '\n';
  }
}

}  // namespace downshift::sparse
