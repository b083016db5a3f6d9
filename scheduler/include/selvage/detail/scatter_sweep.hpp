// A scatter is made of ordinary tasks. The kernel over particles fills the shares of its cells, in
// the order of their lists. Cells at walls then mirror their shares, and each point of the field
// adds up those that the cells around it hold for it. No two threads ever write one value.
#pragma once

#include <selvage/detail/particle_sweep.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/tasks.hpp>

namespace selvage::detail {

/// `Whole` is the view that the sweep makes for the argument in this place.
template <std::size_t Place, class View>
struct ForOneCell {
  using Whole = View;
  using Type = typename KernelParameter<View>::Type;

  SELVAGE_FUNCTION Type open(const Type& view, Int3 /*cell*/) const { return view; }
};

template <std::size_t Place, class T>
struct ForOneCell<Place, ScatterTo<T>> {
  using Whole = InOut<ComponentOf<T>[]>;
  ShareLayout layout;

  SELVAGE_FUNCTION ScatterTo<T> open(const Whole& shares, Int3 cell) const {
    for (int member = 0; member < layout.members; ++member) shares(cell, member) = 0;
    return {shares, cell, layout};
  }
};

/// It also takes the copies of a finer level's particles.
template <class EachParticle, class... Cells>
struct FillShares : Cells... {
  static constexpr HeavyKernel on_gpu = EachParticle::on_gpu;
  EachParticle each_particle;

  SELVAGE_FUNCTION void operator()(
      Point cell, Bins bins, typename KernelParameter<typename Cells::Whole>::Type... views) const {
    each_particle.take(bins.count(cell), cell, bins,
                       static_cast<const Cells&>(*this).open(views, cell)...);
  }
};

template <class Number>
struct ClearShares {
  SELVAGE_FUNCTION void operator()(Point cell, int member, InOut<Number[]> shares) const {
    shares(cell, member) = 0;
  }
};

template <class Number>
struct MirrorShares {
  static constexpr HeavyKernel on_gpu{};
  ShareLayout layout;
  Mirrors mirrors;

  SELVAGE_FUNCTION void operator()(Point cell, InOut<Number[]> shares) const {
    const Box& offsets = layout.offsets;
    for (int k = offsets.lo[2]; k < offsets.hi[2]; ++k) {
      for (int j = offsets.lo[1]; j < offsets.hi[1]; ++j) {
        for (int i = offsets.lo[0]; i < offsets.hi[0]; ++i) {
          if (!mirrors.points.contains(cell + Int3{i, j, k})) move(cell, {i, j, k}, shares);
        }
      }
    }
  }

 private:
  SELVAGE_FUNCTION void move(Int3 cell, Int3 offset, const InOut<Number[]>& shares) const {
    for (int component = 0; component < layout.components; ++component) {
      Int3 image = cell + offset;
      Number& share = shares(cell, layout.member_at(offset) + component);
      Number value = share;
      share = 0;
      for (int axis = 0; axis < 3; ++axis) reflect(axis, component, image[axis], value);
      shares(cell, layout.member_at(image - cell) + component) += value;
    }
  }

  /// In a thin domain, an image may lie beyond the opposite wall.
  SELVAGE_FUNCTION void reflect(int axis, int component, int& index, Number& value) const {
    const int first = mirrors.points.lo[axis];
    const int last = mirrors.points.hi[axis] - 1;
    const int gap = 1 - mirrors.stagger[axis];
    const bool is_normal = mirrors.is_vector ? component == axis : mirrors.stagger == unit(axis);
    while (index < first || index > last) {
      const AtWall rule = mirrors.rules[face_of(axis, index > last)];
      if (rule == AtWall::stay) return;
      index = index > last ? 2 * last + gap - index : 2 * first - gap - index;
      if (rule == AtWall::negate || (rule == AtWall::symmetry && is_normal)) value = -value;
    }
  }
};

/// It runs over the members of the shares, so that cores take each in a vector loop.
template <class Number>
struct GatherShares {
  Int3 first_offset;
  Divisor components;
  Divisor along_x;
  Divisor along_y;
  bool starts_at_zero;

  SELVAGE_FUNCTION void operator()(Point p, int member, In<Number[]> shares,
                                   InOut<Number[]> field) const {
    const unsigned place = components.divide(member);
    const unsigned row = along_x.divide(place);
    const unsigned plane = along_y.divide(row);
    const Int3 cell{p[0] - first_offset[0] - static_cast<int>(place - row * along_x.value()),
                    p[1] - first_offset[1] - static_cast<int>(row - plane * along_y.value()),
                    p[2] - first_offset[2] - static_cast<int>(plane)};
    Number& total = field(p, member - static_cast<int>(place * components.value()));
    if (starts_at_zero && place == 0) {
      total = shares(cell, member);
    } else {
      total += shares(cell, member);
    }
  }
};

/// The tasks around a kernel over particles that one of its arguments needs.
template <std::size_t Place, class View>
class ScatterTasks {
 public:
  ScatterTasks(Tasks& /*tasks*/, const std::string& /*name*/, const Where& /*where*/,
               const Argument<View>& argument)
      : argument_(&argument) {}

  const Argument<View>& argument() const { return *argument_; }
  ForOneCell<Place, View> for_one_cell() const { return {}; }
  void declare_before(Tasks& /*tasks*/) const {}
  void declare_after(Tasks& /*tasks*/) const {}

 private:
  const Argument<View>* argument_;
};

template <std::size_t Place, class T>
class ScatterTasks<Place, ScatterTo<T>> {
  using Number = ComponentOf<T>;
  using Written = Argument<InOut<Number[]>>;

 public:
  ScatterTasks(Tasks& tasks, const std::string& name, const Where& where,
               const Argument<ScatterTo<T>>& argument)
      : name_(name + ", " + argument.target.variable.name),
        period_(where.period),
        is_in_region_(where.region.part != Part::domain),
        target_{argument.target.variable, argument.target.mode},
        plan_(tasks.plan_scatter(name, argument.target, argument.walls)) {}

  Written argument() const { return shares(is_in_region_ ? Mode::modifies : Mode::computes); }
  ForOneCell<Place, ScatterTo<T>> for_one_cell() const { return {plan_.layout}; }

  void declare_before(Tasks& tasks) const {
    if (!is_in_region_) return;
    tasks.kernel(name_ + ": clear", ClearShares<Number>{}, members_on(region::domain()),
                 shares(Mode::computes));
  }

  void declare_after(Tasks& tasks) const {
    const ShareLayout& layout = plan_.layout;
    if (!plan_.mirroring.boxes.empty()) {
      tasks.kernel(name_ + ": mirror", MirrorShares<Number>{layout, plan_.mirrors},
                   every(period_, on(plan_.mirroring)), shares(Mode::modifies));
    }
    const Int3 extent = layout.offsets.extent();
    const GatherShares<Number> gather{layout.offsets.lo, Divisor(layout.components),
                                      Divisor(extent[0]), Divisor(extent[1]),
                                      target_.mode == Mode::computes};
    tasks.kernel(name_ + ": gather", gather, members_on(plan_.gathering),
                 Argument<In<Number[]>>{{plan_.shares, Mode::reads, false, plan_.gathered}},
                 Written{target_});
  }

 private:
  Written shares(Mode mode) const { return {{plan_.shares, mode}}; }
  OverMembers members_on(Region region) const {
    return {plan_.layout.members, every(period_, on(std::move(region)))};
  }

  std::string name_;
  std::int64_t period_;
  bool is_in_region_;
  Access target_;
  ScatterPlan plan_;
};

}  // namespace selvage::detail
