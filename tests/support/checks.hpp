#pragma once

#include <gtest/gtest.h>
#include <selvage/errors.hpp>
#include <selvage/geometry.hpp>

#include <random>

namespace selvage {

template <class T, int N>
void PrintTo(const Vec<T, N>& vec, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  for (int n = 0; n < N; ++n) *out << (n == 0 ? "[" : ", ") << vec[n];
  *out << ']';
}

inline void PrintTo(const Box& box, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << testing::PrintToString(box.lo) << " to " << testing::PrintToString(box.hi);
}

namespace test {

inline testing::AssertionResult mentions(const std::string& text,
                                         const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos) {
      return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `action` throws an `Error` whose message has all of `parts`.
template <class Error = InputError, class Action>
testing::AssertionResult refuses(const Action& action, const std::vector<std::string>& parts) {
  try {
    action();
  } catch (const Error& error) {
    return mentions(error.what(), parts);
  }
  return testing::AssertionFailure() << "it was accepted, not refused with '" << parts[0] << "'";
}

/// Gives the same numbers with every standard library, and so on every rank.
class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int between(int least, int most) {
    return least + static_cast<int>(engine_() % static_cast<unsigned>(most - least + 1));
  }
  Int3 between(Int3 least, Int3 most) {
    return {between(least[0], most[0]), between(least[1], most[1]), between(least[2], most[2])};
  }
  bool one_in(int count) { return between(1, count) == 1; }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
  }
  Box box_in(const Box& room) {
    const Int3 lo = between(room.lo, room.hi - Int3::filled(1));
    return {lo, between(lo + Int3::filled(1), room.hi)};
  }

 private:
  std::mt19937 engine_;
};

}  // namespace test
}  // namespace selvage
