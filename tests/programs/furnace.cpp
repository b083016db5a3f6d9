// A parent of the radiation module that supplies the walls too, on the finest level alone.
#include <selvage/components/rmcrt.hpp>
#include <selvage/selvage.hpp>

namespace selvage::test::furnace {
namespace {

using components::Radiation;

struct Evaluate {
  Formula formula;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const {
    field[p] = formula(p.position(), p.time() + p.dt());
  }
};

struct Classify {
  Formula solid;
  KOKKOS_FUNCTION void operator()(Point p, Out<std::int32_t> type) const {
    type[p] = solid(p.position(), 0) > 0 ? 10 : Radiation::gas_cell;
  }
};

class Furnace : public RefinedComponent {
 public:
  explicit Furnace(const Input& input)
      : input_(input),
        radiation_(input.root().child("RMCRT"),
                   {.walls_in_extra_cells = true,
                    .intrusions = input.find_child("solid").has_value(),
                    .frequency_in = input.root()}) {}

  void initialize(Tasks& tasks) override {
    is_finest(tasks) ? radiation_.initialize(tasks, medium(tasks)) : radiation_.initialize(tasks);
  }
  void advance(Tasks& tasks) override {
    radiation_.trace(tasks);
    if (is_finest(tasks)) radiation_.set_medium(tasks, medium(tasks));
  }
  void refine(Refinement& refinement) override { radiation_.refine(refinement); }

 private:
  static bool is_finest(const Tasks& tasks) {
    return tasks.level() + 1 == std::ssize(tasks.levels());
  }

  CellField<double> evaluated(Tasks& tasks, const std::string& tag) const {
    const CellField<double> field{"given " + tag, ExtraCells{1}};
    tasks.kernel(tag, Evaluate{Formula(input_.child(tag))}, on(region::all()), computes(field));
    return field;
  }

  Radiation::Medium medium(Tasks& tasks) const {
    Radiation::Medium given{evaluated(tasks, "temperature"), evaluated(tasks, "absorption"),
                            evaluated(tasks, "emissivity")};
    if (input_.find_child("emission")) given.emission = evaluated(tasks, "emission");
    if (const std::optional<Input> solid = input_.find_child("solid")) {
      const CellField<std::int32_t> type{"given type"};
      tasks.kernel("classify", Classify{Formula(*solid)}, computes(type));
      given.cell_type = type;
    }
    return given;
  }

  Input input_;
  Radiation radiation_;
};

}  // namespace
}  // namespace selvage::test::furnace

int main(int argc, char** argv) {
  return selvage::run(argc, argv, selvage::component<selvage::test::furnace::Furnace>("furnace"));
}
