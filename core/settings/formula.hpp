#pragma once

#include <selvage/input.hpp>

#include <memory>
#include <span>

namespace selvage {

/// A function of x, y, z and t from the input: "sin(pi * x)", or "[y, -x, 0]" for a vector.
class Formula {
 public:
  /// Computes a formula's values on the host. Each thread needs one of its own.
  class Evaluator {
   public:
    explicit Evaluator(const Formula& formula);
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// One value for each component. They last until the next call, and need not be finite.
    std::span<const double> operator()(Vec3 position, double time);

   private:
    struct Parser;
    std::unique_ptr<Parser> parser_;
  };

  /// Reads the text of an element or attribute, and refuses a bad one.
  explicit Formula(const Input& input);

  int components() const { return components_; }

 private:
  std::string expression_;  // as the library takes it
  int components_ = 0;
};

}  // namespace selvage
