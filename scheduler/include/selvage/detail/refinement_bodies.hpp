// The members of Refinement that instantiate kernels, and so need Kokkos.
#pragma once

#include <selvage/detail/transfer_kernels.hpp>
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

/// Takes a flux from the cell on one side of a face, since only that cell is sure to exist.
template <class T>
struct StoredFlux {
  Face face;  ///< As that cell sees it.

  template <class... Member>
  SELVAGE_FUNCTION auto at(Int3 p, PerMaterial<In<T>> stored, Member... member) const {
    const Int3 cell = is_high(face) ? p - outward(face) : p;
    if constexpr (std::is_array_v<T>) {
      return stored[index_of(face)](cell, member...);
    } else {
      return stored[index_of(face)][cell];
    }
  }
  SELVAGE_FUNCTION auto operator()(Point p, int /*axis*/, PerMaterial<In<T>> stored) const
    requires(!std::is_array_v<T>)
  {
    return at(p, stored);
  }
  SELVAGE_FUNCTION auto operator()(Point p, int /*axis*/, int member,
                                   PerMaterial<In<T>> stored) const
    requires std::is_array_v<T>
  {
    return at(p, stored, member);
  }
};

/// `flux_at(face)` gives the flux function for the cells that have the interface at that face.
template <class T, class FluxAt, class... Views>
FluxDeclaration declare_flux(const CellField<T>& field, const FluxAt& flux_at,
                             const Argument<Views>&... arguments) {
  using Flux = decltype(flux_at(Face::x_minus));
  using Sum = FluxSum<T, Flux, typename KernelParameter<Views>::Type...>;
  using Correction = FluxCorrection<T, Flux, typename KernelParameter<Views>::Type...>;
  FluxDeclaration declared{field.variable(),
                           {},
                           [flux_at](FluxSite site) -> KernelCall {
                             return KernelBody<Sum, InOut<T>, Views...>{{flux_at(site.face), site}};
                           },
                           [flux_at](FluxSite site) -> KernelCall {
                             return KernelBody<Correction, InOut<T>, In<T>, Views...>{
                                 {flux_at(opposite(site.face)), site}};
                           }};
  (append_argument(declared, arguments), ...);
  return declared;
}

template <class T>
struct Assign {
  static constexpr HeavyKernel on_gpu{};
  T value;

  SELVAGE_FUNCTION void operator()(Point p, Out<T> field) const { field[p] = value; }
};

}  // namespace detail

template <class T>
void mark_covered(Tasks& tasks, const CellField<T>& field) {
  static_assert(std::is_arithmetic_v<T>, "mark_covered takes a field of numbers.");
  using Mark = detail::Assign<T>;
  Refinement(tasks).add_cover({field.variable(), detail::KernelBody<Mark, Out<T>>{{1}}});
  tasks.kernel("clear " + field.name(), Mark{0}, computes(field));
}

template <class T, Centring C>
void average_down(Tasks& tasks, const Field<T, C>& field) {
  static_assert(std::floating_point<detail::ComponentOf<T>>, "Integers have no mean.");
  Refinement(tasks).add_average_in_step({.kind = detail::TransferDeclaration::Kind::average,
                                         .kernel = nullptr,
                                         .accesses = {computes(field), reads(finer(field))}});
}

template <class Functor, class View, class... Views>
void average_down(Tasks& tasks, const Functor& functor, const detail::Argument<View>& first,
                  const detail::Argument<Views>&... others) {
  Refinement(tasks).add_average_in_step(detail::declare_average(functor, first, others...));
}

template <class Functor, class... Views>
void Refinement::flag(const Functor& functor, const detail::Argument<Views>&... arguments) {
  using Kernel = detail::Flagging<Functor, typename detail::KernelParameter<Views>::Type...>;
  tasks_.kernel("flag", Kernel{functor}, computes(detail::flag_field()), arguments...);
}

template <class Functor, class... Views>
void Refinement::interpolate(const Functor& functor, const detail::Argument<Views>&... arguments) {
  add_transfer(detail::declare_interpolation(functor, arguments...));
}

template <class Functor, class... Views>
void Refinement::fill(const Functor& functor, const detail::Argument<Views>&... arguments) {
  detail::TransferDeclaration transfer = detail::declare_interpolation(functor, arguments...);
  transfer.kind = detail::TransferDeclaration::Kind::fill;
  add_transfer(std::move(transfer));
}

template <class Functor, class... Views>
void Refinement::host_fill(const Functor& functor, const detail::Argument<Views>&... arguments) {
  add_transfer(detail::declare_host_fill(functor, arguments...));
}

template <std::floating_point T, int N, class Test>
void Refinement::interpolate_where(const CellField<Vec<T, N>>& field, const Test& test) {
  using Body =
      detail::KernelBody<detail::TestedInterpolation<T, N, Test>, In<T>, In<T>, InOut<Vec<T, N>>>;
  const auto kernel = [test](const detail::TransferSite& site) -> detail::KernelCall {
    return Body{{test, site.coarse[0]}};
  };
  detail::TransferDeclaration transfer{.kind = detail::TransferDeclaration::Kind::interpolation,
                                       .kernel = kernel,
                                       .is_linear = true};
  detail::append_argument(transfer, reads(coarser(field)));
  detail::append_argument(transfer, computes(field));
  add_transfer(std::move(transfer));
}

template <class Functor, class View, class... Views>
void Refinement::average(const Functor& functor, const detail::Argument<View>& first,
                         const detail::Argument<Views>&... others) {
  add_transfer(detail::declare_average(functor, first, others...));
}

template <class T, class Flux, class... Views>
void Refinement::conserve(const CellField<T>& field, const Flux& flux,
                          const detail::Argument<Views>&... arguments) {
  average(field);
  add_flux(detail::declare_flux(field, [flux](Face /*face*/) { return flux; }, arguments...));
}

template <class T>
void Refinement::conserve(const CellField<T>& field, const std::vector<CellField<T>>& fluxes) {
  if (fluxes.size() != all_faces.size()) {
    throw DeclarationError("conserve takes " + std::to_string(fluxes.size()) +
                           " stored fluxes of '" + field.name() +
                           "'. Give it one for each of the six faces.");
  }
  average(field);
  const auto flux_at = [](Face face) { return detail::StoredFlux<T>{face}; };
  add_flux(detail::declare_flux(field, flux_at, reads(fluxes)));
}

}  // namespace selvage
