// Fields by their labels. A step renews most of them several times, and each *version* is a field
// of its own, so nothing is copied. Only the last has the plain label, and lasts.
#pragma once

#include "arches/domain.hpp"
#include "kernels.hpp"

namespace selvage::components::fire {

namespace label {
/// It has two layers of extra cells, where its mean with the cell inside is that on the side.
inline const std::string density = "density";
/// A `Vec3` on the low faces of each cell, and a layer of extra cells.
inline const std::string velocity = ".velocity";
/// A `Vec3` in the centres, and that layer.
inline const std::string centred_velocity = "CCVelocity";
inline const std::string eddy_viscosity = "turb_viscosity";
inline const std::string strain_rate = "strainMagnitudeLabel";
inline const std::string temperature = "temperature";
/// That at the start of the step, with the walls' in the extra cells and the intrusions.
inline const std::string radiation_temperature = "radiation_temperature";
}  // namespace label

template <class T = double>
struct Version {
  CellField<T> field;
  bool is_old;

  auto read(Halo halo = {}) const { return is_old ? reads(old(field), halo) : reads(field, halo); }
};

template <class T>
struct CopyValue {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<T> from, Out<T> to) const { to[p] = from[p]; }
};

/// Whether a version is the last of its step. That is `usual` where `Stage::is_final` says so.
enum class Renewal : std::uint8_t { usual, passing, last };

/// Where the declaration of `initialize`, or of a step, has got to.
class Stage {
 public:
  Stage(Tasks& own_tasks, const Setup& own_setup, bool is_start)
      : tasks(own_tasks), setup(own_setup), domain(own_tasks, own_setup), is_initial(is_start) {}

  const flow::RungeKuttaStage& scheme() const { return setup.stages[number]; }
  bool is_last() const { return is_initial || number + 1 == std::ssize(setup.stages); }

  /// The one with the plain label.
  template <class T = double>
  CellField<T> lasting(const std::string& label) const {
    return named<T>(label, label, 1);
  }
  /// The last that was renewed, or else that of the step before.
  template <class T = double>
  Version<T> newest(const std::string& label) const {
    const auto found = versions_.find(label);
    if (found == versions_.end()) return {lasting<T>(label), !is_initial};
    return {named<T>(found->second.name, label, found->second.fraction), false};
  }
  /// The arguments of a call have no order, so read a label before the call that renews it.
  template <class T = double>
  auto read(const std::string& label, Halo halo = {}) const {
    return newest<T>(label).read(halo);
  }
  /// The next version, for `computes`.
  template <class T = double>
  CellField<T> renew(const std::string& label, const Region& cells = region::domain()) {
    return renew<T>(label, Renewal::usual, cells);
  }
  template <class T = double>
  CellField<T> renew(const std::string& label, Renewal renewal,
                     const Region& cells = region::domain()) {
    const bool lasts = renewal == Renewal::usual ? is_final : renewal == Renewal::last;
    const std::string name = lasts ? label : "." + label + " " + std::to_string(++count_);
    const CellField<T> field = named<T>(name, label, scheme().to);
    const auto keep = [this, field, label, cells] {
      tasks.kernel("keep", CopyValue<T>{}, on(cells), reads(field), computes(lasting<T>(label)));
    };
    versions_[label] = {name, scheme().to, lasts ? nullptr : std::function<void()>(keep)};
    return field;
  }
  /// A field without a label, which has a zero gradient at the sides.
  template <class T = double>
  CellField<T> temporary(const std::string& name) {
    return named<T>("." + name + " " + std::to_string(++count_), "", 1);
  }
  /// For `modifies` of a field that is not renewed but changed in place, perhaps in few steps.
  template <class T = double>
  CellField<T> in_place(const std::string& label) {
    versions_[label] = {label, 1, nullptr};
    return lasting<T>(label);
  }
  /// The newest versions as one argument, a `PerMaterial`.
  template <class T = double>
  auto read_all(const std::vector<std::string>& labels, Halo halo = {}) {
    const auto is_old = [&](const std::string& label) { return newest<T>(label).is_old; };
    const bool are_old = std::ranges::all_of(labels, is_old);
    std::vector<CellField<T>> fields;
    for (const std::string& label : labels) {
      const Version<T> version = newest<T>(label);
      fields.push_back(version.field);
      if (are_old || !version.is_old) continue;
      fields.back() = named<T>("." + label + " " + std::to_string(++count_), label, 0);
      tasks.kernel("keep", CopyValue<T>{}, version.read(), computes(fields.back()));
    }
    const std::vector<CellField<T>> none{lasting<T>(".none")};
    if (fields.empty()) return only_if(false, reads(none));
    return are_old ? reads(old(fields), halo) : reads(fields, halo);
  }

  /// Lets all models and sources declare their tasks.
  void declare(Phase phase) {
    for (const auto& model : setup.models) model->declare(*this, phase);
    for (const auto& source : setup.sources) source->declare(*this, phase);
  }
  /// Gives the plain label to each newest version that lacks it.
  void finish() {
    for (const auto& [label, version] : versions_) {
      if (version.keep) version.keep();
    }
  }

  Tasks& tasks;
  const Setup& setup;
  Domain domain;
  bool is_initial;
  int number = 0;            ///< Of the Runge-Kutta stage.
  bool is_final = true;      ///< What is renewed now will not be renewed again in this step.
  bool has_blended = false;  ///< The stage reads the table for the second time.

 private:
  struct Renewed {
    std::string name;
    double fraction;
    std::function<void()> keep;
  };

  template <class T>
  CellField<T> named(const std::string& name, const std::string& label, double fraction) const {
    if (label == label::density) return {name, ExtraCells{2}};
    const Beyond beyond = setup.beyond(label);
    if (beyond == Beyond::extra_cells) return {name, ExtraCells{1}};
    if (beyond == Beyond::conditions) return {name, domain.walls(label).at_stage(fraction)};
    return {name, walls::neumann(0).fixed()};
  }

  std::map<std::string, Renewed> versions_;
  int count_ = 0;
};

}  // namespace selvage::components::fire
