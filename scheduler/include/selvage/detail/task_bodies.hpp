// The members of Tasks and Patch that instantiate kernels, and so need Kokkos.
#pragma once

#include <selvage/detail/particle_sweep.hpp>
#include <selvage/detail/run_sweep.hpp>
#include <selvage/patch.hpp>
#include <selvage/tasks.hpp>

namespace selvage {

namespace detail {

template <class T>
struct Constant {
  T value;
  SELVAGE_FUNCTION void operator()(Point /*p*/, T& contribution) const { contribution = value; }
};

template <class Kernel, class... Views>
struct KernelBody {
  Kernel kernel;
  void operator()(const Sweep& sweep) const { run_sweep<Views...>(kernel, sweep); }
};

template <class Function, class... Views>
struct GeneralBody {
  static_assert(std::is_invocable_v<const Function&, Patch&, typename Parameter<Views>::Type...>,
                "A general task takes a Patch& and then one parameter for each argument, in order: "
                "In<T>, Out<T> or InOut<T> for a field, a Contribution for a reduction that it "
                "computes and T for one that it reads.");
  Function function;

  void operator()(Patch& patch, const Binding* bindings, const AccessChecker* checkers) const {
    call(patch, bindings, checkers, std::index_sequence_for<Views...>{});
  }
  template <std::size_t... N>
  void call(Patch& patch, [[maybe_unused]] const Binding* bindings,
            [[maybe_unused]] const AccessChecker* checkers,
            std::index_sequence<N...> /*order*/) const {
    function(patch, Parameter<Views>::from(bindings[N],
                                           {checkers != nullptr ? checkers + N : nullptr})...);
  }
};

template <class View>
AccessChecker checker_of([[maybe_unused]] const View& view, const Box& points) {
  if constexpr (is_array<View>) {
    if (view.checker() != nullptr) return *view.checker();
  }
  return {.points = points};
}

}  // namespace detail

template <class Functor, class... Views>
void Tasks::kernel(std::string name, const Functor& functor, const Where& where,
                   const detail::Argument<Views>&... arguments) {
  add({std::move(name), where, {arguments...}, detail::KernelBody<Functor, Views...>{functor}, {}});
}

template <class Functor, class... Views>
void Tasks::kernel(std::string name, const Functor& functor, const detail::Over& over,
                   const detail::Argument<Views>&... arguments) {
  using Body = detail::KernelBody<detail::OverParticles<Functor, Views...>, Bins, Views...>;
  add({.name = std::move(name),
       .where = over.where,
       .accesses = {reads(over.particles), arguments...},
       .kernel = Body{{functor}},
       .general = {},
       .is_over_particles = true});
}

template <class Function, class... Views>
void Tasks::general(std::string name, const Function& function, const Where& where,
                    const detail::Argument<Views>&... arguments) {
  using Body = detail::GeneralBody<std::decay_t<const Function>, Views...>;
  add({std::move(name), where, {arguments...}, {}, Body{function}});
}

template <class Functor, class... Views>
void Tasks::host_kernel(std::string name, const Functor& functor, const Where& where,
                        const detail::Argument<Views>&... arguments) {
  using Body = detail::HostKernelBody<Functor, Views...>;
  add({std::move(name), where, {arguments...}, Body{functor}, {}, true});
}

template <class Function, class... Views>
void Tasks::host_general(std::string name, const Function& function, const Where& where,
                         const detail::Argument<Views>&... arguments) {
  using Body = detail::GeneralBody<std::decay_t<const Function>, Views...>;
  add({std::move(name), where, {arguments...}, {}, Body{function}, true});
}

template <class Functor, class... Views>
void Patch::sweep(const Box& box, const Functor& functor, const Views&... views) const {
  static_assert(!detail::heavy_settings<Functor>().writes_past_cache,
                "Within a general task, an Out may be read or left alone, so a kernel cannot write "
                "it past the cache.");
  if (box.empty()) return;
  announce_device_work();
  detail::SweepPiece piece{box};
  if (on_device()) piece.threads = detail::ThreadMap(box, context_->aligned_x, 0);
  const std::array<detail::Binding, sizeof...(Views)> bindings{views.binding()...};
  detail::Sweep sweep{
      context_->label, context_->queue, context_->frame, {&piece, 1}, bindings.data()};
  std::array<detail::AccessChecker, sizeof...(Views)> checkers;
  if (context_->is_checked) {
    checkers = {detail::checker_of(views, box)...};
    sweep.checkers = checkers.data();
  }
  detail::run_sweep<Views...>(functor, sweep);
}

template <class Reduction>
void Patch::contribute(const Contribution<Reduction>& reduction,
                       const typename Reduction::Value& value) const {
  sweep({{0, 0, 0}, {1, 1, 1}}, detail::Constant<typename Reduction::Value>{value}, reduction);
}

}  // namespace selvage
