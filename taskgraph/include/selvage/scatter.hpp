/// @file
/// How a kernel over particles adds to the grid points around each particle.
#pragma once

#include <selvage/access.hpp>
#include <selvage/array_views.hpp>

namespace selvage {

/// What becomes of a value that a particle adds to a point beyond a wall. A point on the wall is
/// not beyond it.
enum class AtWall : std::uint8_t {
  mirror,    ///< It goes to the point's mirror image, so the sum over the domain is kept.
  symmetry,  ///< Likewise, but a vector's component that is normal to the wall is negated.
  negate,    ///< It is subtracted at the mirror image, as an image charge is.
  stay,      ///< It stays in the field's extra points, and is lost where there are none.
};

/// An `AtWall` for each side of the domain.
class AtWalls {
 public:
  /// The same rule on all six sides.
  constexpr AtWalls(AtWall rule = AtWall::mirror)  // NOLINT(google-explicit-constructor)
      : faces_{rule, rule, rule, rule, rule, rule} {}

  /// A copy with another rule on `face`.
  constexpr AtWalls with(Face face, AtWall rule) const {
    AtWalls changed = *this;
    changed.faces_[index_of(face)] = rule;
    return changed;
  }
  /// The rule on one side.
  constexpr AtWall operator[](Face face) const { return faces_[index_of(face)]; }

 private:
  std::array<AtWall, 6> faces_;
};

namespace detail {

// Each cell sums what its particles add to each point around it. These sums, its *shares*, are the
// members of a hidden array on the cells.

struct ShareLayout {
  Halo reach;    ///< As declared, in the field's own indices.
  Box offsets;   ///< From a cell to the points for which it has shares.
  Int3 strides;  ///< In members. Zero along an axis with one offset.
  int components;
  int members;

  /// The share of the first component.
  constexpr int member_at(Int3 offset) const { return dot(offset - offsets.lo, strides); }
};

/// Where the shares beyond the walls go.
struct Mirrors {
  Box points;  ///< Of the domain.
  Int3 stagger;
  AtWalls rules;   ///< `stay` also where there is no wall.
  bool is_vector;  ///< Its components lie along the axes.
};

struct ScatterPlan {
  Variable shares;
  ShareLayout layout;
  Mirrors mirrors;
  Region mirroring;  ///< The cells that have shares to mirror.
  Region gathering;  ///< The field's points that take shares.
  Halo gathered;     ///< From those to their cells.
};

/// Throws if `index` is beyond the reach of the checker's cell, or the component does not exist.
void check_scatter(const AccessChecker& shares, const ShareLayout& layout, Int3 index,
                   int component);

}  // namespace detail

/// The view of a field to which a kernel over particles adds; see `scatters`.
template <class T>
class ScatterTo {
  using Number = detail::ComponentOf<T>;

 public:
  /// For the runtime: the view for the particles of one cell.
  SELVAGE_FUNCTION ScatterTo(const Out<Number[]>& shares, Int3 cell,
                             const detail::ShareLayout& layout)
      : first_(shares.address(cell)),
        member_(shares.binding().component),
        steps_{layout.strides[0] * member_, layout.strides[1] * member_,
               layout.strides[2] * member_},
        lowest_(place_of(cell + layout.offsets.lo)),
        end_(layout.members * member_),
        layout_(&layout),
        checker_(shares.checker()) {}

  /// Adds a number or a `Vec` at an index, which must lie within the reach of the particle's cell.
  /// It is not wrapped around at a periodic side.
  SELVAGE_FUNCTION void add(Int3 index, const std::remove_extent_t<T>& value) const {
    static_assert(!std::is_array_v<T>, "Name the member of an array: add(index, member, value).");
    const std::uint64_t place = locate(index, 0);
    if (place >= end_) return;
    Number* share = first_ + place;
    if constexpr (std::is_arithmetic_v<std::remove_extent_t<T>>) {
      *share += value;
    } else {
      SELVAGE_UNROLL
      for (int n = 0; n < detail::components_of<T>; ++n) share[n * member_] += value[n];
    }
  }
  /// Adds to one member of an array, or to one component of a `Vec`.
  SELVAGE_FUNCTION void add(Int3 index, int member, Number value) const {
    const std::uint64_t place = locate(index, member);
    if (place < end_) first_[place] += value;
  }
  /// The number of members or components.
  constexpr int size() const { return layout_->components; }

 private:
  constexpr std::int64_t place_of(Int3 index) const {
    return index[0] * steps_[0] + index[1] * steps_[1] + index[2] * steps_[2];
  }
  /// The index comes from a position. In a run that blows up it may lie past the cell's shares, and
  /// must not lead to other memory.
  SELVAGE_FUNCTION std::uint64_t locate(Int3 index, int component) const {
#if !SELVAGE_ON_GPU
    if (checker_ != nullptr) [[unlikely]]
      detail::check_scatter(*checker_, *layout_, index, component);
#endif
    return static_cast<std::uint64_t>(place_of(index) - lowest_ + component * member_);
  }

  Number* first_;
  std::int64_t member_;
  Vec<std::int64_t, 3> steps_;
  std::int64_t lowest_;
  std::uint64_t end_;
  const detail::ShareLayout* layout_;
  const detail::AccessChecker* checker_;
};

namespace detail {

template <class T>
struct Argument<ScatterTo<T>> {
  Access target;
  AtWalls walls;
};

template <class View>
inline constexpr bool is_scatter = false;
template <class T>
inline constexpr bool is_scatter<ScatterTo<T>> = true;

template <class Declaration, class T>
void append_argument(Declaration& /*declaration*/, const Argument<ScatterTo<T>>& /*argument*/) {
  static_assert(!is_scatter<ScatterTo<T>>,
                "Only a kernel over(...) particles can take scatters(...) or adds_to(...).");
}

}  // namespace detail

/// Declares that a kernel over particles computes a field, as the sum of all that the particles
/// add. It gets a `ScatterTo<T>`. A particle may add to the points within `reach` of its cell:
/// those that `reads(field, reach)` would let it read. The sums have the same bits on any
/// decomposition.
template <class T, Centring C>
detail::Argument<ScatterTo<T>> scatters(const Field<T, C>& field, Halo reach, AtWalls walls = {}) {
  return {{field.variable(), detail::Mode::computes, false, reach}, walls};
}

/// Like `scatters`, but it modifies the field: the particles add to the values that are there.
template <class T, Centring C>
detail::Argument<ScatterTo<T>> adds_to(const Field<T, C>& field, Halo reach, AtWalls walls = {}) {
  return {{field.variable(), detail::Mode::modifies, false, reach}, walls};
}

}  // namespace selvage
