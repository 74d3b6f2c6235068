#include <gmock/gmock.h>

#include <exception>
#include <iostream>
#include <span>
#include <string_view>

#include "tests/support/environment.h"

int main(int argc, char** argv) try {
  // GoogleTest notes the working folder when it is first touched, and needs the original one.
  testing::UnitTest::GetInstance();
  const downshift::test::IsolatedEnvironment environment;

  // The driver comes first, because the parameters of a suite may depend on it.
  constexpr std::string_view option = "--driver=";
  for (const std::string_view argument : std::span(argv, static_cast<size_t>(argc))) {
    if (argument.starts_with(option)) {
      downshift::test::select_driver(argument.substr(option.size()));
    }
  }
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
