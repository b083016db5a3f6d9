/// @file
/// The ray tracing of the component `RMCRT_Test`, as a module. Link to `Selvage::components`.
#pragma once

#include <selvage/input.hpp>
#include <selvage/refinement.hpp>

#include <memory>
#include <optional>

namespace selvage::components {

namespace radiation {
class RayTracing;
}  // namespace radiation

/// Thermal radiation through a grey gas that the parent supplies. The walls come from the input's
/// boundary conditions, or from the parent too. Call all phases in one scope.
class Radiation {
 public:
  /// The cell type of gas. Any other is a wall.
  static constexpr std::int32_t gas_cell = -1;
  /// For each of `all_faces` of a cell of gas, the power that falls on a unit of the wall's area.
  using WallFlux = Vec<double, 6>;

  /// What the parent supplies besides the gas.
  struct Options {
    /// The medium has the walls in its extra cells, so no boundary condition is read.
    bool walls_in_extra_cells = false;
    /// Cells of the domain may be walls. Rays then test each cell, which is slower.
    bool intrusions = false;
    /// The element that may have `<calc_frequency>`, if that is not the module's own.
    std::optional<Input> frequency_in = std::nullopt;
  };

  /// Fields of the parent, made by `Tasks::qualified`. No value may be negative, except a type.
  struct Medium {
    CellField<double> temperature;  ///< The absolute temperature, of the gas and of given walls.
    CellField<double> absorption;   ///< The absorption coefficient of the gas, per length.
    /// Of given walls, so `Options` may require it. It may be the same field as `absorption`.
    std::optional<CellField<double>> emissivity = std::nullopt;
    /// `Options::intrusions` requires it. Extra cells are walls whatever it says.
    std::optional<CellField<std::int32_t>> cell_type = std::nullopt;
    /// The intensity with which the gas emits, in place of sigma T^4 / pi. With particles it is the
    /// mean of that over gas and particles, weighted by their absorption.
    std::optional<CellField<double>> emission = std::nullopt;
  };

  /// The results of `trace`, as handles that hold in any scope. They are 0 until the first trace.
  struct Fields {
    CellField<double> heating;   ///< `divQ`: the power that a unit of volume gains.
    CellField<double> incident;  ///< `radiationVolq`: the intensity, integrated over directions.
    CellField<float> work;       ///< `ray_work`: the cost of each cell, for `Tasks::work`.
    /// `RMCRTboundFlux`. It is 0 where no wall is, and without `<solveBoundaryFlux>`.
    CellField<WallFlux> wall_flux;
    ///@{
    /// `VRFlux` and `VRIntensity`, if the input has a `<Radiometer>`.
    std::optional<CellField<double>> radiometer_flux = std::nullopt;
    std::optional<CellField<double>> radiometer_intensity = std::nullopt;
    ///@}
  };

  /// `block` has the tags of `<RMCRT>`, and may have `<calc_frequency>`.
  explicit Radiation(const Input& block);
  /// Likewise, for a parent that supplies walls.
  Radiation(const Input& block, const Options& options);
  Radiation(const Radiation&) = delete;
  Radiation& operator=(const Radiation&) = delete;
  /// Keep it as long as the parent, for example as a member.
  ~Radiation();

  /// Sets the walls, and takes a copy of the first medium.
  void initialize(Tasks& tasks, const Medium& medium) const;
  /// For a coarser level on which the parent has no fields. It gets the finer level's averages.
  void initialize(Tasks& tasks) const;
  /// Replaces that copy, in a step. A medium that never changes needs no such call.
  void set_medium(Tasks& tasks, const Medium& medium) const;
  /// Traces rays through the copy: that of this step if `set_medium` has been called before, and
  /// otherwise that of the previous one. Steps that `<calc_frequency>` skips keep the last results.
  void trace(Tasks& tasks) const;
  /// Averages the copy down, for the algorithms that use several levels.
  void refine(Refinement& refinement) const;

  /// `tasks` is the scope of the phases.
  Fields fields(const Tasks& tasks) const;
  /// The constant of Stefan and Boltzmann, in the input's units.
  double stefan_boltzmann() const;

 private:
  std::unique_ptr<radiation::RayTracing> tracing_;
};

}  // namespace selvage::components
