// Runs the tests whose names contain the argument, or all of them.
#include <iostream>

#include "check.h"

int main(int count, char** arguments) {
  int passed = 0, failed = 0;
  for (const auto& [name, test] : all_tests) {
    if (count > 1 && name.find(arguments[1]) == std::string::npos) continue;
    try {
      test();
      ++passed;
    } catch (const std::exception& error) {
      std::cout << name << ": " << error.what() << std::endl;
      ++failed;
    }
  }
  std::cout << passed << " passed, " << failed << " failed" << std::endl;
  return failed > 0 || passed == 0;
}
