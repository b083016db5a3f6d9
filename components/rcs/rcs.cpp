// The radar cross-section of a perfect conductor. Each step solves one frequency.
#include <selvage/component.hpp>
#include <selvage/components.hpp>
#include <selvage/compression.hpp>

#include "boundary_elements/text.hpp"
#include "rcs/files.hpp"

namespace selvage::components {
namespace {

class Rcs : public GridlessComponent {
 public:
  explicit Rcs(Input input) : input_(input), settings_(radar::read_settings(input)) {}

  void initialize(Tasks& /*tasks*/) override {}

  void advance(Tasks& tasks) override {
    require_blas();
    tasks.step_size(1);
    const auto solve = [this](Flow& flow, double& residual, double& bytes) {
      const double frequency = settings_.frequencies.at(flow.step() - 1);
      const radar::Solution solution = radar::solve(flow, settings_, frequency);
      residual = solution.residual;
      bytes = solution.factor_bytes;
      if (flow.rank() == 0) save(flow, frequency, solution);
    };
    tasks.flow("solve", solve, computes(residual_), computes(bytes_));
  }

  std::optional<std::int64_t> fixed_step_count() const override {
    return std::ssize(settings_.frequencies);
  }

  std::vector<MemoryNeed> memory_needs(int rank, int ranks) const override {
    const radar::SolveBytes bytes = radar::bytes_to_solve(settings_, rank, ranks);
    using enum bem::SolverSettings::Method;
    const bool prefers_gpus =
        settings_.solver.method == compressed || settings_.solver.method == block_low_rank;
    return {{describe_mesh(), bytes.mesh, input_, "Use fewer triangles", blas_buffer_bytes},
            {"the factored matrix", bytes.factor, input_, "Use fewer triangles", 0, prefers_gpus},
            {"the currents", bytes.currents, input_, "Use fewer angles"},
            {"the results", bytes.results, input_, "Use fewer receivers"}};
  }

 private:
  /// The size shows a wrong unit, and the rim a body that is not closed.
  std::string describe_mesh() const {
    const radar::IndexedMesh& mesh = settings_.conductor.mesh;
    double size = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [least, most] =
          std::ranges::minmax(mesh.vertices, {}, [axis](const Vec3& at) { return at[axis]; });
      size = std::max(size, most[axis] - least[axis]);
    }
    return bem::sentence("the mesh (", size, " m long, ", mesh.faces.size(), " triangles, ",
                         mesh.rims().size(), " edges on rims, ",
                         settings_.conductor.functions.size(), " unknowns)");
  }

  void save(Flow& flow, double frequency, const radar::Solution& solution) const {
    flow.save("rcs.csv", monostatic_table(settings_, frequency, solution));
    flow.save("rcs.svg", monostatic_plot(settings_.radars, frequency, solution));
    if (!solution.bistatic.empty())
      flow.save("bistatic.csv", bistatic_table(settings_, frequency, solution));
    for (std::size_t n = 0; n < settings_.currents.size(); ++n) {
      const std::string number = n > 0 ? std::to_string(n + 1) : "";
      flow.save("currents" + number + ".vtp", currents_file(settings_, solution, n));
    }
  }

  Input input_;
  radar::Settings settings_;
  Max<> residual_{"solve_residual"};
  Max<> bytes_{"factor_bytes"};
};

}  // namespace

ComponentType rcs() { return component<Rcs>("rcs", "RCS"); }

}  // namespace selvage::components
