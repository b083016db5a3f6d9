// Plane waves on a sound-soft body, by boundary elements. Each step solves one wavenumber.
#include <selvage/component.hpp>
#include <selvage/components.hpp>

#include <numbers>

#include "boundary_elements/text.hpp"
#include "series.hpp"
#include "solution.hpp"

namespace selvage::components {
namespace {

class Scattering : public GridlessComponent {
 public:
  explicit Scattering(Input input) : input_(input), settings_(bem::read_settings(input)) {}

  void initialize(Tasks& /*tasks*/) override {}

  void advance(Tasks& tasks) override {
    require_blas();
    tasks.step_size(1);
    if (!settings_.body.sphere_radius) {
      const auto on_mesh = [this](Flow& flow, double& residual, double& bytes) {
        solve_and_save(flow, residual, bytes);
      };
      tasks.flow("solve", on_mesh, computes(residual_), computes(bytes_));
      return;
    }
    const auto on_sphere = [this, radius = *settings_.body.sphere_radius](
                               Flow& flow, double& residual, double& bytes, double& error) {
      error = error_of(solve_and_save(flow, residual, bytes), {radius, wavenumber(flow)});
    };
    tasks.flow("solve", on_sphere, computes(residual_), computes(bytes_), computes(error_));
  }

  std::optional<std::int64_t> fixed_step_count() const override {
    return std::ssize(settings_.wavenumbers);
  }

  std::vector<MemoryNeed> memory_needs(int rank, int ranks) const override {
    const bem::SolveBytes bytes = bem::bytes_to_solve(settings_, rank, ranks);
    const bool is_dense = settings_.solver.method == bem::SolverSettings::Method::dense;
    const std::string coarsen = "Use fewer triangles";
    const MemoryNeed surface{"the triangles", bytes.surface, input_, coarsen, blas_buffer_bytes};
    const double far_field = bytes.far_field + (rank == 0 ? static_cast<double>(table_bytes()) : 0);
    if (far_field > bytes.factor + bytes.sources)
      return {surface, {"the far field and its table", far_field, input_, "Use fewer angles"}};
    return {surface,
            {is_dense ? "the matrix" : "the compressed matrix", bytes.factor, input_,
             coarsen + (is_dense ? " or the compressed solver" : "")},
            {"the sources of all incidences", bytes.sources, input_, "Use fewer incidences"}};
  }

 private:
  double wavenumber(const Flow& flow) const { return settings_.wavenumbers.at(flow.step() - 1); }

  /// About what far_field.csv takes.
  std::size_t table_bytes() const {
    constexpr std::size_t row_bytes = 112;
    return row_bytes * settings_.incidence.size() * settings_.observation.size();
  }

  bem::Solution solve_and_save(Flow& flow, double& residual, double& bytes) const {
    constexpr double full_angle = 4 * std::numbers::pi;
    const double k = wavenumber(flow);
    bem::Solution solution = bem::solve(flow, settings_, k);
    residual = solution.residual;
    bytes = solution.factor_bytes;
    if (flow.rank() != 0) return solution;

    std::string by_angle = "wavenumber,incidence,cross_section,total_cross_section\n";
    std::string by_pair = "wavenumber,incidence,observation,cross_section,real,imaginary\n";
    by_pair.reserve(table_bytes());
    auto amplitude = solution.observed.begin();
    for (int n = 0; n < settings_.incidence.size(); ++n) {
      const double incidence = settings_.incidence.degrees[n];
      bem::add_csv_row(by_angle, {k, incidence, full_angle * std::norm(solution.backward[n]),
                                  full_angle / k * solution.forward[n].imag()});
      for (const double observation : settings_.observation.degrees) {
        const Complex f = *amplitude++;
        bem::add_csv_row(
            by_pair, {k, incidence, observation, full_angle * std::norm(f), f.real(), f.imag()});
      }
    }
    flow.save("cross_section.csv", std::move(by_angle));
    flow.save("far_field.csv", std::move(by_pair));
    return solution;
  }

  double error_of(const bem::Solution& solution, const bem::SphereSeries& series) const {
    double squared_error = 0;
    double squared_size = 0;
    auto amplitude = solution.observed.begin();
    for (const Vec3& source : settings_.incidence.directions) {
      for (const Vec3& observer : settings_.observation.directions) {
        const Complex exact = series.amplitude(-dot(source, observer));
        squared_error += std::norm(*amplitude++ - exact);
        squared_size += std::norm(exact);
      }
    }
    return std::sqrt(squared_error / squared_size);
  }

  Input input_;
  bem::Settings settings_;
  Max<> residual_{"solve_residual"};
  Max<> bytes_{"factor_bytes"};
  Max<> error_{"far_field_error"};
};

}  // namespace

ComponentType scattering() { return component<Scattering>("scattering", "Scattering"); }

}  // namespace selvage::components
