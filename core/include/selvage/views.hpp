/// @file
/// The arguments of a kernel: its point, and views of its variables. Views are indexed by the
/// level's indices, and are valid only while the task runs.
#pragma once

#include <selvage/detail/access_checker.hpp>
#include <selvage/intrinsics.hpp>

#include <concepts>

namespace selvage {

namespace detail {

/// Where an array lies. `data` is the address of the index `origin`, and x is contiguous.
struct Binding {
  void* data = nullptr;
  std::int64_t plane = 0;
  std::int64_t component = 0;
  int row = 0;
  Int3 origin{};
  int components = 1;  ///< Views of arrays, lists and tables take their size from it.

  constexpr std::int64_t offset(Int3 index) const {
    return (index[0] - origin[0]) + std::int64_t{row} * (index[1] - origin[1]) +
           plane * (index[2] - origin[2]);
  }
  template <class T>
  constexpr T* at(Int3 index) const {
    return static_cast<T*>(data) + offset(index);
  }
};

/// How a view reaches its array. Where the runtime makes a view, the compiler knows both values.
struct Approach {
  const AccessChecker* checker = nullptr;
  bool plain_loads = false;  ///< These three are for a GPU. It is not constant, or not global.
  int pack = 1;  ///< Each row is aligned to so many values at the origin's x. One load takes those.
  void* held = nullptr;  ///< The `HeldPoint` of an array that is written.
};

/// A GPU thread's own point of an array, in registers. It is loaded when the kernel first names it,
/// which the compiler drops if the kernel only writes it. Other points stay in memory.
template <class T>
struct HeldPoint {
  Int3 index;
  ComponentOf<T> values[components_of<T> > 0 ? components_of<T> : 1];
  bool is_held;
  bool may_be_held;

  SELVAGE_FUNCTION void load(const Binding& array, int pack) {
    SELVAGE_UNROLL
    for (int n = 0; n < components_of<T>; ++n) {
      values[n] = load_value<false>(array.at<ComponentOf<T>>(index) + n * array.component, pack,
                                    index[0] - array.origin[0]);
    }
    is_held = true;
  }
  SELVAGE_FUNCTION void store(const Binding& array) const {
    SELVAGE_UNROLL
    for (int n = 0; n < components_of<T>; ++n)
      array.at<ComponentOf<T>>(index)[n * array.component] = values[n];
  }
};

/// What all the points of a task have in common during one step.
struct Frame {
  Vec3 origin{};
  Vec3 spacing{};
  Vec3 within_cell{};
  Vec3 inverse_spacing_squared{};
  double time = 0;
  double dt = 0;
  std::int64_t step = 0;
};

}  // namespace detail

/// The point that a kernel is called for. As an `Int3` it is the point's index on the level: `p[0]`
/// is its index along x, and `u[p + unit(0)]` is the next value along x.
class Point : public Int3 {
 public:
  constexpr Point(Int3 index, const detail::Frame& frame) : Int3(index), frame_(&frame) {}

  /// Another point of the same level, centring and step.
  constexpr Point at(Int3 index) const { return {index, *frame_}; }

  ///@{
  /// The point's position, along one axis or all three: a node, or the centre of a cell, a face or
  /// an edge.
  constexpr double position(int axis) const {
    return (frame_->origin[axis] + frame_->spacing[axis] * values[axis]) +
           frame_->within_cell[axis];
  }
  constexpr Vec3 position() const { return {position(0), position(1), position(2)}; }
  ///@}
  /// The size of a cell of this level.
  constexpr Vec3 spacing() const { return by_element(frame_->spacing); }
  /// 1 / spacing^2 along each axis, computed in advance.
  constexpr Vec3 inverse_spacing_squared() const {
    return by_element(frame_->inverse_spacing_squared);
  }

  /// The time at the start of this step. With subcycling, it and `dt` refer to this level's step.
  constexpr double time() const { return frame_->time; }
  /// The size of this step: 0 during initialisation.
  constexpr double dt() const { return frame_->dt; }
  /// The number of this step: 0 during initialisation, then 1, 2 and so on. It counts the steps of
  /// level 0.
  constexpr std::int64_t step() const { return frame_->step; }

 private:
  /// For a stage of a chain, which may have another centring, and belong to the next step.
  friend constexpr detail::Frame frame_for(const Point& p, Int3 staggered, bool is_next) {
    const detail::Frame& own = *p.frame_;
    const auto within_cell = [&](int axis) {
      return staggered[axis] == 1 ? 0 : 0.5 * own.spacing[axis];
    };
    return {by_element(own.origin),
            by_element(own.spacing),
            {within_cell(0), within_cell(1), within_cell(2)},
            by_element(own.inverse_spacing_squared),
            is_next ? own.time + own.dt : own.time,
            own.dt,
            own.step + (is_next ? 1 : 0)};
  }

  /// GCC does not vectorise a loop that copies a whole struct into a `const` variable.
  static constexpr Vec3 by_element(const Vec3& v) { return {v[0], v[1], v[2]}; }

  const detail::Frame* frame_;
};

namespace detail {

constexpr void check_component([[maybe_unused]] const AccessChecker* checker,
                               [[maybe_unused]] int component) {
#if !SELVAGE_ON_GPU
  if (checker != nullptr) [[unlikely]]
    checker->check_component(component);
#endif
}

/// `Lanes` or a `LanePoint`, from <selvage/lanes.hpp>.
template <class T>
concept HasLanes = requires { T::lanes; };

/// Stands for one point of a vector field, whose components lie in separate arrays.
template <class T, int N>
class VecReference {
 public:
  constexpr VecReference(T* first, std::int64_t stride, const AccessChecker* checker = nullptr)
      : first_(first), stride_(stride), checker_(checker) {}
  constexpr VecReference(const VecReference&) = default;
  ~VecReference() = default;

  constexpr T& operator[](int n) const {
    check_component(checker_, n);
    return first_[n * stride_];
  }
  constexpr operator Vec<T, N>() const {  // NOLINT(google-explicit-constructor)
    Vec<T, N> value{};
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) value[n] = first_[n * stride_];
    return value;
  }
  constexpr VecReference& operator=(const Vec<T, N>& value) {
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) first_[n * stride_] = value[n];
    return *this;
  }
  constexpr VecReference& operator=(const VecReference& other) {  // NOLINT(bugprone-unhandled-*)
    *this = Vec<T, N>(other);
    return *this;
  }
  constexpr VecReference& operator+=(const Vec<T, N>& v) { return *this = Vec<T, N>(*this) + v; }
  constexpr VecReference& operator-=(const Vec<T, N>& v) { return *this = Vec<T, N>(*this) - v; }
  constexpr VecReference& operator*=(T factor) { return *this = Vec<T, N>(*this) * factor; }

 private:
  T* first_;
  std::int64_t stride_;
  const AccessChecker* checker_;
};

template <class T>
class ArrayView {
 public:
  using Component = ComponentOf<T>;
  static constexpr int components = components_of<T>;  ///< 0 if the binding counts them.

  /// By element: GCC does not vectorise a loop that copies a whole struct into a view to which a
  /// lambda refers.
  constexpr explicit ArrayView(const Binding& from, Approach approach = {})
      : binding_{from.data,
                 from.plane,
                 from.component,
                 from.row,
                 {from.origin[0], from.origin[1], from.origin[2]},
                 from.components},
        approach_{approach.checker, approach.plain_loads, approach.pack, approach.held} {}
  constexpr const AccessChecker* checker() const { return approach_.checker; }
  constexpr const Binding& binding() const { return binding_; }

  /// For library calls: the distances, in components, between neighbours along x, y and z.
  constexpr Vec<std::int64_t, 3> strides() const { return {1, binding_.row, binding_.plane}; }

 protected:
  constexpr ComponentOf<T>* locate(Int3 index, int component) const {
    check_component(approach_.checker, component);
    Component* address = binding_.at<Component>(index) + component * binding_.component;
#if !SELVAGE_ON_GPU
    if (approach_.checker != nullptr) [[unlikely]]
      approach_.checker->check(index, address);
#endif
    return address;
  }
  SELVAGE_FUNCTION Component load(Int3 index, int component) const {
    const Component* address = locate(index, component);
    if (approach_.plain_loads) return *address;
    return load_value<true>(address, approach_.pack, index[0] - binding_.origin[0]);
  }
  constexpr int pack() const { return approach_.pack; }
  constexpr HeldPoint<T>* held() const { return static_cast<HeldPoint<T>*>(approach_.held); }

 private:
  /// The same array, with indices that are higher by `shift`. Only those without one are checked.
  template <std::derived_from<ArrayView> View>
  friend constexpr View renumbered(const View& view, Int3 shift) {
    View result(view.binding_, view.approach_);
    result.binding_.origin += shift;
    if (shift != Int3{}) result.approach_.checker = nullptr;
    return result;
  }

  Binding binding_;
  Approach approach_;
};

}  // namespace detail

/// The view of a field that the task reads. Reading beyond the declared halo makes results depend
/// on the decomposition; `--check-access` finds it.
template <class T>
class In : public detail::ArrayView<T> {
 public:
  using detail::ArrayView<T>::ArrayView;

  /// The value at an index.
  SELVAGE_FUNCTION T operator[](Int3 index) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return this->load(index, 0);
    } else {
      T value{};
      SELVAGE_UNROLL
      for (int n = 0; n < detail::components_of<T>; ++n) {
        value[n] = this->load(index, n);
      }
      return value;
    }
  }
  /// One component of a `Vec`, without the others.
  SELVAGE_FUNCTION detail::ComponentOf<T> component(Int3 index, int number) const {
    return this->load(index, number);
  }
  ///@{
  /// The values of a scalar field, or of one component, at a `LanePoint`.
  template <detail::HasLanes Index>
    requires std::is_arithmetic_v<T>
  auto operator[](const Index& index) const {
    return Index::values_at(address(index.lane(0)));
  }
  template <detail::HasLanes Index>
  auto component(const Index& index, int number) const {
    return Index::values_at(address(index.lane(0), number));
  }
  ///@}
  /// The address of a value, for library calls. `strides()` gives the distances to its neighbours
  /// along x, y and z, in scalars. Each component of a `Vec` is a separate array.
  constexpr const detail::ComponentOf<T>* address(Int3 index, int component = 0) const {
    return this->locate(index, component);
  }
};

/// The view of a field that the task computes. It must write each of its own points, and no other.
template <class T>
class Out : public detail::ArrayView<T> {
 public:
  using detail::ArrayView<T>::ArrayView;

  /// A reference to the value at an index. For a `Vec` it is a proxy with `=`, `+=`, `-=`, `*=` and
  /// `[]` that converts to the `Vec`; `auto` would copy the proxy and not the value.
  constexpr decltype(auto) operator[](Int3 index) const {
    detail::ComponentOf<T>* first = this->locate(index, 0);
    [[maybe_unused]] std::int64_t stride = this->binding().component;
#if SELVAGE_DEVICE_CODE
    if (auto* own = this->held(); own != nullptr && own->may_be_held && own->index == index) {
      if (!own->is_held) own->load(this->binding(), this->pack());
      first = own->values;
      stride = 1;
    }
#endif
    if constexpr (std::is_arithmetic_v<T>) {
      return *first;
    } else {
      return detail::VecReference<detail::ComponentOf<T>, detail::components_of<T>>(
          first, stride, this->checker());
    }
  }
  /// A reference to the values of a scalar field at a `LanePoint`.
  template <detail::HasLanes Index>
    requires std::is_arithmetic_v<T>
  auto& operator[](const Index& index) const {
    return Index::values_at(address(index.lane(0)));
  }
  ///@{
  /// A reference to one component of a `Vec` field, also at a `LanePoint`.
  constexpr detail::ComponentOf<T>& component(Int3 index, int number) const {
    return (*this)[index][number];
  }
  template <detail::HasLanes Index>
  auto& component(const Index& index, int number) const {
    return Index::values_at(address(index.lane(0), number));
  }
  ///@}
  /// The address of a value, as in `In`.
  constexpr detail::ComponentOf<T>* address(Int3 index, int component = 0) const {
#if SELVAGE_DEVICE_CODE
    if (auto* own = this->held()) {  // An address may lead to any point.
      if (own->is_held) own->store(this->binding());
      own->is_held = own->may_be_held = false;
    }
#endif
    return this->locate(index, component);
  }
};

/// The view of a field that the task modifies in place. It is indexed like `Out`.
template <class T>
class InOut : public Out<T> {
 public:
  using Out<T>::Out;
};

/// The view of a line that the task reads.
template <class T, int Axis>
class InLine : public detail::ArrayView<T> {
 public:
  using detail::ArrayView<T>::ArrayView;
  /// The value at `index[Axis]`. The other two indices are ignored.
  SELVAGE_FUNCTION T operator[](Int3 index) const { return this->load({index[Axis], 0, 0}, 0); }
};

/// The view of a line that the task computes.
template <class T, int Axis>
class OutLine : public detail::ArrayView<T> {
 public:
  using detail::ArrayView<T>::ArrayView;
  /// A reference to the value at `index[Axis]`.
  constexpr T& operator[](Int3 index) const { return *this->locate({index[Axis], 0, 0}, 0); }
};

/// The 7-point Laplacian. It needs `halo::faces(1)`.
template <class T>
SELVAGE_FUNCTION T laplacian(const In<T>& u, const Point& p) {
  using Real = detail::ComponentOf<T>;
  const T twice = u[p] + u[p];
  const Vec3 weight = p.inverse_spacing_squared();
  return (u[p - unit(0)] + u[p + unit(0)] - twice) * static_cast<Real>(weight[0]) +
         (u[p - unit(1)] + u[p + unit(1)] - twice) * static_cast<Real>(weight[1]) +
         (u[p - unit(2)] + u[p + unit(2)] - twice) * static_cast<Real>(weight[2]);
}

}  // namespace selvage
