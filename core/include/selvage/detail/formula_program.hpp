// A formula in postfix order, which the host and devices evaluate alike.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/intrinsics.hpp>

#include <cmath>

namespace selvage::detail {

// clang-format off
/// Grouped by the number of operands.
enum class Operation : std::uint8_t {
  number, x, y, z, t,
  negate, sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh,
  exp, log, log2, log10, sqrt, erf, erfc, abs, sign, floor, ceil, round,
  add, subtract, multiply, divide, pow, atan2, hypot, mod, min, max,
  less, at_most, greater, at_least, equal, unequal, both, either,
  select,
  result,  ///< Ends a component.
};
// clang-format on

inline constexpr int most_pending_operands = 64;

SELVAGE_FUNCTION double apply_operation(Operation operation, double a) {
  // clang-format off
  switch (operation) {
    case Operation::sin: return std::sin(a);
    case Operation::cos: return std::cos(a);
    case Operation::tan: return std::tan(a);
    case Operation::asin: return std::asin(a);
    case Operation::acos: return std::acos(a);
    case Operation::atan: return std::atan(a);
    case Operation::sinh: return std::sinh(a);
    case Operation::cosh: return std::cosh(a);
    case Operation::tanh: return std::tanh(a);
    case Operation::asinh: return std::asinh(a);
    case Operation::acosh: return std::acosh(a);
    case Operation::atanh: return std::atanh(a);
    case Operation::exp: return std::exp(a);
    case Operation::log: return std::log(a);
    case Operation::log2: return std::log2(a);
    case Operation::log10: return std::log10(a);
    case Operation::sqrt: return std::sqrt(a);
    case Operation::erf: return std::erf(a);
    case Operation::erfc: return std::erfc(a);
    case Operation::abs: return std::fabs(a);
    case Operation::sign: return std::fabs(a) > 0 ? std::copysign(1.0, a) : a;
    case Operation::floor: return std::floor(a);
    case Operation::ceil: return std::ceil(a);
    case Operation::round: return std::round(a);
    default: return -a;
  }
  // clang-format on
}

/// `min` and `max` keep a NaN, so that it gets reported.
SELVAGE_FUNCTION double apply_operation(Operation operation, double a, double b) {
  // clang-format off
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::divide: return a / b;
    case Operation::pow: return b == 2 ? a * a : std::pow(a, b);
    case Operation::atan2: return std::atan2(a, b);
    case Operation::hypot: return std::hypot(a, b);
    case Operation::mod: return a - b * std::floor(a / b);
    case Operation::min: return b < a || std::isnan(b) ? b : a;
    case Operation::max: return b > a || std::isnan(b) ? b : a;
    case Operation::less: return static_cast<double>(a < b);
    case Operation::at_most: return static_cast<double>(a <= b);
    case Operation::greater: return static_cast<double>(a > b);
    case Operation::at_least: return static_cast<double>(a >= b);
    case Operation::equal: return static_cast<double>(a == b);
    case Operation::unequal: return static_cast<double>(a != b);
    case Operation::both: return static_cast<double>(a != 0 && b != 0);
    default: return static_cast<double>(a != 0 || b != 0);
  }
  // clang-format on
}

/// Evaluates the component at which the two lists stand, and moves them on to the next.
SELVAGE_FUNCTION double evaluate_component(const Operation*& next, const double*& numbers,
                                           Vec3 position, double time) {
  double operands[most_pending_operands];
  operands[0] = 0;
  int top = -1;
  // NOLINTBEGIN(clang-analyzer-*): the parser has counted the operands
  for (Operation operation = *next++; operation != Operation::result; operation = *next++) {
    if (operation == Operation::number) {
      operands[++top] = *numbers++;
    } else if (operation < Operation::t) {
      operands[++top] = position[static_cast<int>(operation) - static_cast<int>(Operation::x)];
    } else if (operation == Operation::t) {
      operands[++top] = time;
    } else if (operation < Operation::add) {
      operands[top] = apply_operation(operation, operands[top]);
    } else if (operation < Operation::select) {
      --top;
      operands[top] = apply_operation(operation, operands[top], operands[top + 1]);
    } else {
      top -= 2;
      operands[top] = operands[top] != 0 ? operands[top + 1] : operands[top + 2];
    }
  }
  // NOLINTEND(clang-analyzer-*)
  return operands[0];
}

}  // namespace selvage::detail
