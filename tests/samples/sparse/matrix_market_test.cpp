#include "samples/sparse/matrix_market.h"

#include <gmock/gmock.h>

#include <sstream>

namespace downshift::sparse {
namespace {

using Entries = std::vector<Entry>;

Entries read(const std::string& kind, const std::string& body) {
  return read_matrix_market("%%MatrixMarket matrix " + kind + '\n' + body, "a.mtx").entries;
}

auto fails_with(const std::string& message) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(message));
}

TEST(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  const std::string banner = "%%MatrixMarket matrix coordinate real general";
  for (const std::string& text : {
           banner + "\n2 3 2\n1 3 1.5\n2 1 -20\n",
           banner + "\r\n2 3 2\r\n1 3 1.5\r\n2 1 -20",
           banner + "\r2 3 2\r1 3 1.5\r2 1 -20\r",
           "\xEF\xBB\xBF" + banner + "\n2 3 2\n2 1 -20\n1 3 1.5\n",
           "\n% A title\n" + banner + "\n%\n%caf\xE9\n\n2 3 2\n\n1 3 1.5 % why\n% so\n2 1 -20\n\n",
           banner + " \t\n  2\t3  2 \n1\xC2\xA0"
                    "3\t+.15E+01\t\n02 1 -2.0D+01\n",
           banner + "\n2 3 2\n1.0e+00 3.0e+00 1.5e+00\n2. 1. -20.\n",
           banner + "\n2 3 3\n1 3 1\n2 1 -20\n1 3 0.5\n",
           std::string("%MatrixMarket MATRIX Coordinate Double General\n2 3 2\n1 3 1.5\n2 1 -20\n"),
           std::string("%%MatrixMarket matrix array real general\n2 3\n0\n-20\n0\n0\n1.5\n0\n"),
       }) {
    const Matrix matrix = read_matrix_market(text, "a.mtx");
    EXPECT_EQ(matrix.shape, (Shape{2, 3})) << text;
    EXPECT_EQ(matrix.entries, (Entries{{0, 2, 1.5}, {1, 0, -20}})) << text;
  }
}

TEST(MatrixMarket, FillsInWhatTheBannerImplies) {
  const Entries symmetric = {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 3}};
  EXPECT_EQ(read("coordinate real symmetric", "2 2 3\n1 1 1\n2 1 2\n2 2 3"), symmetric);
  EXPECT_EQ(read("coordinate real hermitian", "2 2 3\n1 1 1\n1 2 2\n2 2 3"), symmetric);
  EXPECT_EQ(read("array integer symmetric", "2 2\n1\n2\n3"), symmetric);

  const Entries skew = {{0, 1, -4}, {0, 2, -5}, {1, 0, 4}, {1, 2, -6}, {2, 0, 5}, {2, 1, 6}};
  EXPECT_EQ(read("coordinate real skew-symmetric", "3 3 3\n2 1 4\n1 3 -5\n3 2 6"), skew);
  EXPECT_EQ(read("array real skew-symmetric", "3 3\n4\n5\n6"), skew);

  EXPECT_EQ(read("coordinate pattern symmetric", "2 2 1\n2 1"), (Entries{{0, 1, 1}, {1, 0, 1}}));
}

TEST(MatrixMarket, ReadsBackWhatItWrites) {
  for (const auto& [type, value] : {std::pair<const char*, Number>{"uint64", UINT64_MAX},
                                    {"int64", INT64_MIN + 1},
                                    {"float64", 0.1 + 0.2},
                                    {"float64", -1.7e308},
                                    {"float16", 0x1p-24}}) {
    Array values(parse_number_type(type), 2);
    values.set(1, value);
    std::ostringstream text;
    write_matrix_market(text, {1, 2}, values);
    const Entry entry = read_matrix_market(text.str(), "a.mtx").entries.at(0);
    EXPECT_EQ(entry.column, 1);
    EXPECT_EQ(values.type().decode(values.type().encode(entry.value)), value) << text.str();
  }
}

TEST(MatrixMarket, NamesTheLineAndTheCause) {
  const std::string general = "coordinate real general";
  struct Fault {
    std::string kind;
    std::string body;
    std::string message;
  };
  for (const Fault& fault : std::vector<Fault>{
           {"coordinate real", "", "a.mtx:1: expected a line such as '%%MatrixMarket"},
           {"coordinate complex general", "", "a.mtx:1: 'complex' matrices are not supported"},
           {"array pattern general", "", "a pattern needs coordinates"},
           {general, "% Nothing", "ends before it gives a size"},
           {general, "2,2,1", "a.mtx:2: expected 'rows columns entries' with spaces between"},
           {general, "2 3000000000 1", "the number of columns must be a whole number"},
           {general, "2 2 1\r\n\r\n0 1 5",
            "a.mtx:4: the row must be a whole number from 1 to 2, not 0"},
           {general, "2 2 1\n1 3 5", "the column must be a whole number from 1 to 2, not 3"},
           {general, "2 2 1\n1 1 1,5", "'1,5' is not a finite number. Write decimals with a point"},
           {general, "2 2 1\n1 1 NaN", "'nan' is not a finite number"},
           {general, "2 2 1\n1 1 1 000", "expected 'row column value'"},
           {general, "2 2 2000000000\n1 1 5\n", "ends after 1 of its 2000000000 entries"},
           {general, "2 2 1\n1 1 5\n2 2 5", "a.mtx:4: there are more entries than the 1"},
           {general, std::string(1, '\0'), "not plain text"},
           {"coordinate integer general", "1 1 1\n1 1 1.5", "1.5 has a fraction"},
           {"coordinate real symmetric", "2 3 0", "must be square, not 2x3"},
           {"coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5", "also given by its mirror image"},
           {"coordinate real skew-symmetric", "2 2 1\n1 1 5", "only zeros on its diagonal"},
       }) {
    EXPECT_THAT([&] { read(fault.kind, fault.body); }, fails_with(fault.message));
  }
  EXPECT_THAT([] { read_matrix_market("", "a.mtx"); }, fails_with("a.mtx:1: expected a line"));
}

}  // namespace
}  // namespace downshift::sparse
