// How a task declares what it touches: reads, computes, modifies, halos and regions.
#pragma once

#include <selvage/views.hpp>

namespace selvage {

/// How far a task reads around each point. Make one with the functions in `halo`.
///
/// Between centrings a width is a distance in cells: with `halo::all(1)` a cell sees its own eight
/// nodes, and a node the eight cells that touch it.
struct Halo {
  Int3 below{};
  Int3 above{};
  bool corners = false;

  bool operator==(const Halo&) const = default;
};

namespace halo {
/// Along one axis at a time.
constexpr Halo faces(Int3 widths) { return {widths, widths, false}; }
constexpr Halo faces(int width) { return faces(Int3::filled(width)); }
/// The whole box around the point, edges and corners included.
constexpr Halo all(Int3 widths) { return {widths, widths, true}; }
constexpr Halo all(int width) { return all(Int3::filled(width)); }
/// In one direction only.
constexpr Halo toward(Face face, int width) {
  const Int3 reach = unit(axis_of(face)) * width;
  return is_high(face) ? Halo{{}, reach, false} : Halo{reach, {}, false};
}
}  // namespace halo

namespace detail {
enum class Part : std::uint8_t { domain, interior, boundary, side, extra, beyond, all, boxes };
}  // namespace detail

/// The points that a task runs over. Make one with the functions in `region`.
struct Region {
  detail::Part part = detail::Part::domain;
  Face face = Face::x_minus;
  std::vector<Box> boxes = {};
};

namespace region {
/// Every point but the extra ones. This is the default.
inline Region domain() { return {detail::Part::domain}; }
/// The nodes or faces that lie on the boundary itself. Cells have none.
inline Region boundary() { return {detail::Part::boundary}; }
/// The domain without its boundary.
inline Region interior() { return {detail::Part::interior}; }
/// The domain's outermost layer towards `face`. A periodic axis has none.
inline Region side(Face face) { return {detail::Part::side, face}; }
/// The extra points: all of them, or those beyond one face.
inline Region extra() { return {detail::Part::extra}; }
inline Region extra(Face face) { return {detail::Part::beyond, face}; }
/// The domain and the extra points.
inline Region all() { return {detail::Part::all}; }
/// The points that lie in any of these boxes of indices.
inline Region within(std::vector<Box> boxes) { return {detail::Part::boxes, {}, std::move(boxes)}; }
}  // namespace region

/// Where a task runs. Its points have the centring of what it writes, or else of the first field
/// that it reads, unless one is given here.
struct Where {
  Region region;
  std::optional<Centring> centring;
  std::optional<std::int64_t> scratchpad = std::nullopt;
  std::int64_t period = 1;
};
inline Where on(Region region, std::optional<Centring> centring = std::nullopt) {
  return {std::move(region), centring};
}

/// Runs a kernel in tiles that take at most `bytes` with their halos, on copies of its data.
inline Where in_scratchpad(std::int64_t bytes, Where where = {}) {
  where.scratchpad = bytes;
  return where;
}

/// Runs a task in step 1 and in the steps that `period` divides. In the others, what it modifies
/// stays as it is, and it adds nothing to a reduction.
inline Where every(std::int64_t period, Where where = {}) {
  where.period = period;
  return where;
}

/// A general task's handle on a reduction that it computes, such as `Contribution<Sum<>>`.
template <class Reduction>
class Contribution;

namespace detail {

enum class Mode : std::uint8_t { reads, computes, modifies };

struct Access {
  Variable variable;
  Mode mode;
  bool old = false;
  Halo halo = {};
  bool whole = false;
  bool previous = false;
  bool finer = false;
  std::optional<Int3> coarser_by = std::nullopt;
  std::string complaint = {};
};

/// An access that remembers which parameter it becomes.
template <class View>
struct Argument : Access {};

template <class T>
struct Result;

template <class Handle>
struct Old {
  Variable variable;
};

template <class T>
struct Whole {
  Variable variable;
  bool old;
  std::optional<Int3> coarser_by = std::nullopt;
};

template <class T>
struct OnOtherLevel {
  Variable variable;
  bool old;
  std::optional<Int3> coarser_by;  ///< Otherwise it is the finer level.
};

template <class T>
struct Previous {
  Variable variable;
};

}  // namespace detail

/// The variable as the previous step left it.
template <class Handle>
detail::Old<Handle> old(const Handle& handle) {
  return {handle.variable()};
}

/// A field at all the points of its level, extra ones included, but without ghosts or periodic
/// images. Each rank and device holds a copy, which is gathered again only after a change.
template <class T, Centring C>
detail::Whole<T> whole(const Field<T, C>& field) {
  return {field.variable(), false};
}
template <class T, Centring C>
detail::Whole<T> whole(const detail::Old<Field<T, C>>& field) {
  return {field.variable, true};
}

/// A field on the level from which the task's was coarsened. The task indexes it as that level
/// does: cell `p` sees the cells from `p * ratio` that it covers, and the halo around those.
template <class T, Centring C>
detail::OnOtherLevel<T> finer(const Field<T, C>& field) {
  return {field.variable(), false, std::nullopt};
}
template <class T, Centring C>
detail::OnOtherLevel<T> finer(const detail::Old<Field<T, C>>& field) {
  return {field.variable, true, std::nullopt};
}

/// A field on the level that is coarser by `ratio`: one of the input's, or what `coarsened(ratio)`
/// makes. Cell `p` sees the cell `coarse_index(p, ratio)` that covers it, and the halo around that.
template <class T, Centring C>
detail::OnOtherLevel<T> coarser(const Field<T, C>& field, Int3 ratio) {
  return {field.variable(), false, ratio};
}
template <class T, Centring C>
detail::OnOtherLevel<T> coarser(const detail::Old<Field<T, C>>& field, Int3 ratio) {
  return {field.variable, true, ratio};
}

/// All of a field on level 0, from a refined level.
template <class T>
detail::Whole<T> whole(const detail::OnOtherLevel<T>& field) {
  return {field.variable, field.old, field.coarser_by.value_or(Int3{})};
}

/// Within a loop that computes it: a reduction's result in the pass before, or zero in the first.
template <class T, detail::Combine How>
detail::Previous<T> previous(const Reduction<T, How>& reduction) {
  return {reduction.variable()};
}

/// The task gets an `In<T>`. It sees all that computes the field, and what modifies it earlier.
template <class T, Centring C>
detail::Argument<In<T>> reads(const Field<T, C>& field, Halo halo = {}) {
  return {{field.variable(), detail::Mode::reads, false, halo}};
}
template <class T, Centring C>
detail::Argument<In<T>> reads(const detail::Old<Field<T, C>>& field, Halo halo = {}) {
  return {{field.variable, detail::Mode::reads, true, halo}};
}
template <class T>
detail::Argument<In<T>> reads(const detail::Whole<T>& field) {
  return {{.variable = field.variable,
           .mode = detail::Mode::reads,
           .old = field.old,
           .whole = true,
           .coarser_by = field.coarser_by}};
}
template <class T>
detail::Argument<In<T>> reads(const detail::OnOtherLevel<T>& field, Halo halo = {}) {
  return {{.variable = field.variable,
           .mode = detail::Mode::reads,
           .old = field.old,
           .halo = halo,
           .finer = !field.coarser_by,
           .coarser_by = field.coarser_by}};
}
/// The task gets an `Out<T>`. Several tasks may compute one field on regions that do not overlap.
template <class T, Centring C>
detail::Argument<Out<T>> computes(const Field<T, C>& field) {
  return {{field.variable(), detail::Mode::computes}};
}
/// The task gets an `InOut<T>`. A halo must not reach the points that the task itself writes.
template <class T, Centring C>
detail::Argument<InOut<T>> modifies(const Field<T, C>& field, Halo halo = {}) {
  return {{field.variable(), detail::Mode::modifies, false, halo}};
}

template <class T, int Axis, Centring C>
detail::Argument<InLine<T, Axis>> reads(const Line<T, Axis, C>& line) {
  return {{line.variable(), detail::Mode::reads}};
}
template <class T, int Axis, Centring C>
detail::Argument<OutLine<T, Axis>> computes(const Line<T, Axis, C>& line) {
  return {{line.variable(), detail::Mode::computes}};
}

/// The task gets the result, as a `T`.
template <class T, detail::Combine How>
detail::Argument<detail::Result<T>> reads(const Reduction<T, How>& reduction) {
  return {{reduction.variable(), detail::Mode::reads}};
}
template <class T, detail::Combine How>
detail::Argument<detail::Result<T>> reads(const detail::Old<Reduction<T, How>>& reduction) {
  return {{reduction.variable, detail::Mode::reads, true}};
}
template <class T>
detail::Argument<detail::Result<T>> reads(const detail::Previous<T>& reduction) {
  return {{.variable = reduction.variable, .mode = detail::Mode::reads, .previous = true}};
}
/// A kernel gets a `T&` that starts at the identity, for its point's contribution; a general task
/// gets a `Contribution`. Any number of tasks may contribute.
template <class T, detail::Combine How>
detail::Argument<Contribution<Reduction<T, How>>> computes(const Reduction<T, How>& reduction) {
  return {{reduction.variable(), detail::Mode::computes}};
}

}  // namespace selvage
