/// @file
/// Kernels that a core calls for several points at once.
///
/// GCC does not vectorise the loop over the points around a kernel's own loop over the members of
/// an array. Such a kernel asks for vector code with `static constexpr bool in_lanes = true;`, and
/// is a template over the type of its point, which is a `Point` or a `LanePoint`.
#pragma once

#include <selvage/array_views.hpp>
#include <selvage/math.hpp>

#include <cstring>
#include <utility>

namespace selvage {

namespace detail {

template <class Kernel>
inline constexpr bool takes_lanes = false;
template <class Kernel>
  requires requires { Kernel::in_lanes; }
inline constexpr bool takes_lanes<Kernel> = Kernel::in_lanes;

template <class P, class T>
struct ValueAtPoint {
  using Type = T;
};

}  // namespace detail

/// The type of a kernel's variable whose value differs from point to point: `T` if `P` is `Point`,
/// and `Lanes<T>` if it is `LanePoint`.
template <class P, class T = double>
using ValueAt = typename detail::ValueAtPoint<P, T>::Type;

/// Calls `function` with the values of one point at a time, for whatever lanes lack, such as
/// tables. A `LanePoint` arrives as a `Point`. The function returns a number.
template <class Function, class... Arguments>
  requires(!(detail::HasLanes<Arguments> || ...))
SELVAGE_FUNCTION auto each_lane(const Function& function, const Arguments&... arguments) {
  return function(arguments...);
}

namespace math {

///@{
/// What a kernel in lanes writes for `condition ? a : b`, and for `if (condition)`.
template <class A, class B>
SELVAGE_FUNCTION auto select(bool condition, const A& a, const B& b) {
  return condition ? a : b;
}
SELVAGE_FUNCTION bool any(bool condition) { return condition; }
///@}

/// Like `select` of the results of two functions, but calls only those that some point needs.
template <class Then, class Otherwise>
SELVAGE_FUNCTION auto branch(bool condition, const Then& then, const Otherwise& otherwise) {
  return condition ? then() : otherwise();
}

///@{
/// Those of `<cmath>`, under names that take lanes too.
SELVAGE_FUNCTION double sqrt(double x) { return std::sqrt(x); }
SELVAGE_FUNCTION double abs(double x) { return std::abs(x); }
///@}

}  // namespace math

// GPUs take no vector types in a kernel, so in their builds the cores call a kernel for each point.
#if !SELVAGE_GPU_COMPILER

namespace detail {

#if defined(__AVX512F__)
inline constexpr int lane_count = 8;
#elif defined(__AVX__)
inline constexpr int lane_count = 4;
#else
inline constexpr int lane_count = 2;
#endif

}  // namespace detail

/// A number for each point of a `LanePoint`. It has `+`, `-`, `*` and `/`, with lanes or numbers,
/// their assignments, and comparisons. Each lane is converted and rounded as a plain `T` is.
template <class T>
class [[gnu::packed, gnu::may_alias]] Lanes {  // It is laid over the values of a field.
 public:
  static constexpr int lanes = detail::lane_count;  ///< The number of points.

  /// The values are not set.
  Lanes() = default;
  /// The same value in every lane.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Lanes(Number value)  // NOLINT(google-explicit-constructor)
      : Lanes(generate([value](int /*lane*/) { return value; })) {}
  /// Converts each lane.
  template <class Other>
  Lanes(const Lanes<Other>& other)  // NOLINT(google-explicit-constructor)
      : values_(__builtin_convertvector(other.values_, Vector)) {}

  /// Lane n holds `function(n)`.
  template <class Function>
  static Lanes generate(const Function& function) {
    return [&]<int... N>(std::integer_sequence<int, N...> /*order*/) {
      return of(Vector{static_cast<T>(function(N))...});
    }(std::make_integer_sequence<int, lanes>{});
  }
  /// The value of one lane.
  T lane(int n) const { return values_[n]; }

  ///@{
  /// Arithmetic, lane by lane.
  Lanes operator-() const { return of(-values_); }
  template <class Other>
  Lanes& operator+=(const Other& other) {
    return *this = *this + other;
  }
  template <class Other>
  Lanes& operator-=(const Other& other) {
    return *this = *this - other;
  }
  template <class Other>
  Lanes& operator*=(const Other& other) {
    return *this = *this * other;
  }
  template <class Other>
  Lanes& operator/=(const Other& other) {
    return *this = *this / other;
  }
  ///@}

  /// For the operators.
  template <class Operation, class... Operands>
  static Lanes combine(Operation operation, const Operands&... operands) {
    return of(operation(Vector(Lanes(operands).values_)...));
  }

 private:
  template <class>
  friend class Lanes;
  using Vector [[gnu::vector_size(detail::lane_count * sizeof(T))]] = T;

  static Lanes of(Vector values) {
    Lanes result;
    result.values_ = values;
    return result;
  }

  Vector values_;
};

/// The result of a comparison, for each point. It has `!`, `&&` and `||`, which evaluate both
/// sides.
template <>
class Lanes<bool> {
 public:
  static constexpr int lanes = detail::lane_count;  ///< The number of points.

  /// The same value in every lane.
  Lanes(bool value) : bits_(Bits{} - (value ? 1 : 0)) {}  // NOLINT(google-explicit-constructor)
  /// The value of one lane.
  bool lane(int n) const { return bits_[n] != 0; }

  ///@{
  /// Logic, lane by lane.
  Lanes operator!() const { return Lanes(~bits_); }
  friend Lanes operator&&(const Lanes& a, const Lanes& b) { return Lanes(a.bits_ & b.bits_); }
  friend Lanes operator||(const Lanes& a, const Lanes& b) { return Lanes(a.bits_ | b.bits_); }
  ///@}

  ///@{
  /// For the comparisons, `math::select` and `math::any`.
  template <class T, class Comparison>
  static Lanes compare(Comparison holds, const Lanes<T>& a, const Lanes<T>& b) {
    return Lanes(__builtin_convertvector(holds(a.values_, b.values_), Bits));
  }
  template <class T>
  Lanes<T> select(const Lanes<T>& a, const Lanes<T>& b) const {
    return Lanes<T>::of(
        __builtin_convertvector(bits_, decltype(a.values_ < b.values_)) ? a.values_ : b.values_);
  }
  bool any() const {
    const auto bytes = __builtin_convertvector(bits_, Bytes);
    std::uint64_t all = 0;
    std::memcpy(&all, &bytes, lanes);
    return all != 0;
  }
  ///@}

 private:
  using Bits [[gnu::vector_size(detail::lane_count * 8)]] = std::int64_t;
  using Bytes [[gnu::vector_size(detail::lane_count)]] = std::int8_t;
  explicit Lanes(Bits bits) : bits_(bits) {}

  Bits bits_;
};

/// Points that follow each other along x. The views of scalar fields and of arrays take it as an
/// index, and give `Lanes`. It has no indices of its own: `each_lane` reaches those.
class LanePoint {
 public:
  static constexpr int lanes = detail::lane_count;  ///< The number of points.

  /// The points from this one on.
  explicit LanePoint(const Point& first) : first_(first) {}

  /// One of the points.
  Point lane(int n) const { return first_.at({first_[0] + n, first_[1], first_[2]}); }

  ///@{
  /// The neighbours of all the points.
  LanePoint operator+(Int3 offset) const { return LanePoint(first_.at(first_ + offset)); }
  LanePoint operator-(Int3 offset) const { return LanePoint(first_.at(first_ - offset)); }
  ///@}

  ///@{
  /// As for a `Point`.
  Lanes<double> position(int axis) const {
    return Lanes<double>::generate([&](int n) { return lane(n).position(axis); });
  }
  Vec3 spacing() const { return first_.spacing(); }
  Vec3 inverse_spacing_squared() const { return first_.inverse_spacing_squared(); }
  double time() const { return first_.time(); }
  double dt() const { return first_.dt(); }
  std::int64_t step() const { return first_.step(); }
  ///@}

  ///@{
  /// For the views: the values from this address on.
  template <class T>
  static Lanes<T>& values_at(T* first) {
    return *reinterpret_cast<Lanes<T>*>(first);
  }
  template <class T>
  static Lanes<T> values_at(const T* first) {
    return *reinterpret_cast<const Lanes<T>*>(first);
  }
  ///@}
  /// Likewise for a member of an array. A core cannot foresee the reads of so many arrays at once.
  template <class T>
  static decltype(auto) member_at(T* first) {
    constexpr std::size_t values_ahead = 128 / sizeof(T);
    __builtin_prefetch(first + values_ahead);
    return values_at(first);
  }

 private:
  Point first_;
};

namespace detail {

template <class T>
struct ValueAtPoint<LanePoint, T> {
  using Type = Lanes<T>;
};

template <class T>
decltype(auto) lane_of(const T& value, [[maybe_unused]] int lane) {
  if constexpr (HasLanes<T>) {
    return value.lane(lane);
  } else {
    return value;
  }
}

template <class T>
inline constexpr bool is_lane_operand = std::is_arithmetic_v<T>;
template <class T>
inline constexpr bool is_lane_operand<Lanes<T>> = true;

template <class A, class B>
concept LaneOperands = is_lane_operand<A> && is_lane_operand<B> && (HasLanes<A> || HasLanes<B>);

/// As C++ promotes two numbers, so that a point has the same bits in a lane as alone.
template <class A, class B>
using Promoted = Lanes<decltype(lane_of(std::declval<A>(), 0) + lane_of(std::declval<B>(), 0))>;

template <class Comparison, class A, class B>
Lanes<bool> compare(Comparison holds, const A& a, const B& b) {
  return Lanes<bool>::compare(holds, Promoted<A, B>(a), Promoted<A, B>(b));
}

template <class T, class Read>
Lanes<T> laplacian_of(const Read& u, const LanePoint& p) {
  const Lanes<T> own = u(p);
  const Lanes<T> twice = own + own;
  const Vec3 weight = p.inverse_spacing_squared();
  return (u(p - unit(0)) + u(p + unit(0)) - twice) * static_cast<T>(weight[0]) +
         (u(p - unit(1)) + u(p + unit(1)) - twice) * static_cast<T>(weight[1]) +
         (u(p - unit(2)) + u(p + unit(2)) - twice) * static_cast<T>(weight[2]);
}

}  // namespace detail

///@{
/// Arithmetic of lanes with lanes or with a number.
template <class A, class B>
  requires detail::LaneOperands<A, B>
auto operator+(const A& a, const B& b) {
  return detail::Promoted<A, B>::combine([](auto x, auto y) { return x + y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
auto operator-(const A& a, const B& b) {
  return detail::Promoted<A, B>::combine([](auto x, auto y) { return x - y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
auto operator*(const A& a, const B& b) {
  return detail::Promoted<A, B>::combine([](auto x, auto y) { return x * y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
auto operator/(const A& a, const B& b) {
  return detail::Promoted<A, B>::combine([](auto x, auto y) { return x / y; }, a, b);
}
///@}

///@{
/// Comparisons of lanes with lanes or with a number.
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator<(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x < y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator>(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x > y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator<=(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x <= y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator>=(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x >= y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator==(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x == y; }, a, b);
}
template <class A, class B>
  requires detail::LaneOperands<A, B>
Lanes<bool> operator!=(const A& a, const B& b) {
  return detail::compare([](auto x, auto y) { return x != y; }, a, b);
}
///@}

/// The same, if any argument has lanes. It returns `Lanes`.
template <class Function, class... Arguments>
  requires(detail::HasLanes<Arguments> || ...)
auto each_lane(const Function& function, const Arguments&... arguments) {
  const auto of_lane = [&](int n) { return function(detail::lane_of(arguments, n)...); };
  return Lanes<decltype(of_lane(0))>::generate(of_lane);
}

///@{
/// The 7-point Laplacian of a scalar field or of one member, as for a `Point`.
template <class T>
Lanes<T> laplacian(const In<T>& u, const LanePoint& p) {
  return detail::laplacian_of<T>([&](const LanePoint& at) { return u[at]; }, p);
}
template <class T>
Lanes<T> laplacian(const In<T[]>& u, const LanePoint& p, int member) {
  return detail::laplacian_of<T>([&](const LanePoint& at) { return u(at, member); }, p);
}
///@}

/// @cond
namespace detail {

// The names that the x86-64 ABI gives the versions for vectors.
#if defined(__AVX512F__)
#define SELVAGE_VECTOR_NAME(name) "_ZGVeN8" name
#elif defined(__AVX2__)
#define SELVAGE_VECTOR_NAME(name) "_ZGVdN4" name
#elif defined(__AVX__)
#define SELVAGE_VECTOR_NAME(name) "_ZGVcN4" name
#elif defined(__x86_64__)
#define SELVAGE_VECTOR_NAME(name) "_ZGVbN2" name
#endif

#ifdef SELVAGE_VECTOR_NAME
using Doubles [[gnu::vector_size(lane_count * sizeof(double))]] = double;
[[gnu::const]] Doubles vector_exp(Doubles x) noexcept asm(SELVAGE_VECTOR_NAME("v_selvage_exp"));
[[gnu::const]] Doubles vector_log(Doubles x) noexcept asm(SELVAGE_VECTOR_NAME("v_selvage_log"));
[[gnu::const]] Doubles vector_sin(Doubles x) noexcept asm(SELVAGE_VECTOR_NAME("v_selvage_sin"));
[[gnu::const]] Doubles vector_cos(Doubles x) noexcept asm(SELVAGE_VECTOR_NAME("v_selvage_cos"));
[[gnu::const]] Doubles vector_pow(Doubles x, Doubles y) noexcept
    asm(SELVAGE_VECTOR_NAME("vv_selvage_pow"));
#define SELVAGE_IN_LANES(name, ...) \
  Lanes<double>::combine([](auto... all) { return detail::vector_##name(all...); }, __VA_ARGS__)
#else
#define SELVAGE_IN_LANES(name, ...) each_lane([](auto... one) { return name(one...); }, __VA_ARGS__)
#endif

}  // namespace detail
/// @endcond

namespace math {

///@{
/// The functions of <selvage/math.hpp>, with the same bits in each lane.
inline Lanes<double> exp(const Lanes<double>& x) { return SELVAGE_IN_LANES(exp, x); }
inline Lanes<double> log(const Lanes<double>& x) { return SELVAGE_IN_LANES(log, x); }
inline Lanes<double> sin(const Lanes<double>& x) { return SELVAGE_IN_LANES(sin, x); }
inline Lanes<double> cos(const Lanes<double>& x) { return SELVAGE_IN_LANES(cos, x); }
inline Lanes<double> pow(const Lanes<double>& x, const Lanes<double>& y) {
  return SELVAGE_IN_LANES(pow, x, y);
}
inline Lanes<double> max(const Lanes<double>& a, const Lanes<double>& b) {
  return Lanes<double>::combine([](auto x, auto y) { return x > y ? x : y; }, a, b);
}
inline Lanes<double> min(const Lanes<double>& a, const Lanes<double>& b) {
  return Lanes<double>::combine([](auto x, auto y) { return x < y ? x : y; }, a, b);
}
inline Lanes<double> sqrt(const Lanes<double>& x) {
  return each_lane([](double one) { return std::sqrt(one); }, x);
}
inline Lanes<double> abs(const Lanes<double>& x) {
  return each_lane([](double one) { return std::abs(one); }, x);
}
///@}

///@{
/// For a condition that differs from point to point. `branch` also takes functions that return a
/// struct, if a `select` for it is found by its namespace.
template <class A, class B>
  requires detail::is_lane_operand<A> && detail::is_lane_operand<B>
auto select(const Lanes<bool>& condition, const A& a, const B& b) {
  return condition.select(detail::Promoted<A, B>(a), detail::Promoted<A, B>(b));
}
inline bool any(const Lanes<bool>& condition) { return condition.any(); }
template <class Then, class Otherwise>
auto branch(const Lanes<bool>& condition, const Then& then, const Otherwise& otherwise) {
  using Result = decltype(select(condition, then(), otherwise()));
  if (!any(condition)) return Result(otherwise());
  const Result chosen = then();
  return any(!condition) ? select(condition, chosen, otherwise()) : chosen;
}
///@}

}  // namespace math

#undef SELVAGE_IN_LANES
#undef SELVAGE_VECTOR_NAME

#endif

}  // namespace selvage
