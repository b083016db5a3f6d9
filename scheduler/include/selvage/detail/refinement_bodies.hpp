// The members of Refinement that instantiate kernels, and so need Kokkos.
#pragma once

#include <selvage/detail/interpolation.hpp>
#include <selvage/detail/task_bodies.hpp>
#include <selvage/refinement.hpp>

namespace selvage {
namespace detail {

template <class Functor, class... Parameters>
struct Flagging {
  Functor functor;

  SELVAGE_FUNCTION void operator()(Point p, Out<std::int32_t> flags, Parameters... views) const {
    flags[p] = functor(p, views...) ? 1 : 0;
  }
};

/// Runs on the fine level, for the coarse cells that it covers last. What crosses their outer face
/// is summed for each unit of their volume.
template <class T, class Flux, class... Parameters>
struct FluxSum {
  static constexpr HeavyKernel on_gpu{};
  Flux flux;
  FluxSite site;

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> sum, Parameters... views) const {
    if constexpr (std::is_array_v<T>) {
      for (int member = 0; member < sum.size(); ++member) {
        const Value total = crossing(p, member, views...);
        sum(p, member) = site.follows_a_substep ? total + sum(p, member) : total;
      }
    } else {
      T total = crossing(p, views...);
      if (site.follows_a_substep) total += static_cast<T>(sum[p]);
      sum[p] = total;
    }
  }

 private:
  using Value = std::remove_extent_t<T>;

  template <class... Rest>
  SELVAGE_FUNCTION Value crossing(Point p, const Rest&... rest) const {
    const int axis = axis_of(site.face);
    const Int3 normal = unit(axis);
    const Int3 ratio = site.ratio;
    const Int3 across = ratio - normal * (dot(ratio, normal) - 1);
    const Int3 first = Int3{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]} +
                       normal * (is_high(site.face) ? dot(ratio, normal) : 0);
    Value total{};
    for (int k = 0; k < across[2]; ++k) {
      for (int j = 0; j < across[1]; ++j) {
        for (int i = 0; i < across[0]; ++i) {
          total += flux(p.at(first + Int3{i, j, k}), axis, rest...);
        }
      }
    }
    const double cells = 1.0 * ratio[0] * ratio[1] * ratio[2];
    total *= static_cast<ComponentOf<T>>(p.dt() / (p.spacing()[axis] * cells));
    return total;
  }
};

/// Runs on the coarse cells beyond that face, and puts the sum in place of their own flux.
template <class T, class Flux, class... Parameters>
struct FluxCorrection {
  static constexpr HeavyKernel on_gpu{};
  Flux flux;
  FluxSite site;

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> field, In<T> sum, Parameters... views) const {
    const Int3 covered = p - outward(site.face);
    if constexpr (std::is_array_v<T>) {
      for (int member = 0; member < sum.size(); ++member) {
        field(p, member) += gain(p, sum(covered, member), member, views...);
      }
    } else {
      field[p] += gain(p, sum[covered], views...);
    }
  }

 private:
  using Value = std::remove_extent_t<T>;

  template <class... Rest>
  SELVAGE_FUNCTION Value gain(Point p, const Value& fine, const Rest&... rest) const {
    const int axis = axis_of(site.face);
    const bool enters = is_high(site.face);
    const Value own = flux(enters ? p : p.at(p - outward(site.face)), axis, rest...) *
                      static_cast<ComponentOf<T>>(p.dt() / p.spacing()[axis]);
    return enters ? fine - own : own - fine;
  }
};

}  // namespace detail

template <class Functor, class... Views>
void Refinement::flag(const Functor& functor, const detail::Argument<Views>&... arguments) {
  using Kernel = detail::Flagging<Functor, typename detail::KernelParameter<Views>::Type...>;
  tasks_.kernel("flag", Kernel{functor}, computes(detail::flag_field()), arguments...);
}

template <std::floating_point T, int N, class Test>
void Refinement::interpolate_where(const CellField<Vec<T, N>>& field, const Test& test) {
  using Value = Vec<T, N>;
  using Body = detail::KernelBody<detail::TestedInterpolation<T, N, Test>, InOut<Value>, In<Value>,
                                  In<Value>>;
  hooks().interpolations[{tasks_.qualified(field).name(), tasks_.level()}] =
      [test](const detail::Resampling& how) -> detail::KernelCall { return Body{{how, test}}; };
}

template <class T, class Flux, class... Views>
void Refinement::conserve(const CellField<T>& field, const Flux& flux,
                          const detail::Argument<Views>&... arguments) {
  using Sum = detail::FluxSum<T, Flux, typename detail::KernelParameter<Views>::Type...>;
  using Correction =
      detail::FluxCorrection<T, Flux, typename detail::KernelParameter<Views>::Type...>;
  average(field);
  detail::FluxDeclaration declared{
      field.variable(),
      {},
      [flux](detail::FluxSite site) -> detail::KernelCall {
        return detail::KernelBody<Sum, InOut<T>, Views...>{{flux, site}};
      },
      [flux](detail::FluxSite site) -> detail::KernelCall {
        return detail::KernelBody<Correction, InOut<T>, In<T>, Views...>{{flux, site}};
      }};
  (detail::append_argument(declared, arguments), ...);
  add_flux(std::move(declared));
}

}  // namespace selvage
