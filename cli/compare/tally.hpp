#pragma once

#include <selvage/geometry.hpp>

#include <cmath>
#include <optional>
#include <string>
#include <variant>

namespace selvage::inspect {

/// Two finite values agree if |a - b| <= absolute + relative max(|a|, |b|).
struct Tolerance {
  double absolute = 0;
  double relative = 0;

  bool allows(long double a, long double b) const;
};

/// Where two values were compared. Each kind of variable knows only some of this.
struct Location {
  std::optional<std::int64_t> step = std::nullopt;
  std::optional<std::int64_t> line = std::nullopt;
  std::optional<Int3> index = std::nullopt;
  std::string component = {};
  std::optional<std::int64_t> particle = std::nullopt;
};

/// How the values of one variable differ between two runs.
class Tally {
 public:
  explicit Tally(Tolerance tolerance) : tolerance_(tolerance) {}

  /// `T` is `double` or `std::int64_t`. `locate` is called only if the values differ.
  template <class T, class Locate>
  void add(T a, T b, const Locate& locate) {
    ++compared_;
    if (a != b && !(std::isnan(a) && std::isnan(b))) {
      add_unequal({a, b, locate()});
    } else if (!std::isfinite(a)) {
      ++non_finite_alike_;
    }
  }

  std::int64_t compared() const { return compared_; }
  bool all_equal() const { return unequal_ == 0; }
  bool agrees() const { return beyond_tolerance_ == 0; }
  /// A few lines, of which the first starts with `name`.
  std::string report(const std::string& name) const;

 private:
  using Number = std::variant<double, std::int64_t>;
  struct Pair {
    Number a;
    Number b;
    Location location;
  };
  struct Largest {
    long double size = 0;
    Pair pair;
  };

  void add_unequal(const Pair& pair);
  static std::string describe(const Pair& pair);

  Tolerance tolerance_;
  std::int64_t compared_ = 0;
  std::int64_t unequal_ = 0;
  std::int64_t beyond_tolerance_ = 0;
  std::int64_t non_finite_alike_ = 0;
  std::int64_t non_finite_unlike_ = 0;
  Pair first_non_finite_;
  Largest absolute_;
  Largest relative_;
};

}  // namespace selvage::inspect
