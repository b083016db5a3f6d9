// A user's program whose names are hard on every file format, and whose inputs are of every kind.
#include <selvage/selvage.hpp>

#include <fstream>

namespace {

using namespace selvage;

struct Clear {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const { field[p] = 0; }
};

class Awkward : public Component {
 public:
  explicit Awkward(Input input)
      : field_(input.get<std::string>("field", R"(a,"b"\)"),
               walls::neumann(input.get<double>("flux")).with(Face::z_plus, walls::symmetry())) {
    input.get("gravity", Vec3{0, 0, -9.81});
    input.get("weights", std::vector{0.5, 2.0});
    input.find<int>("seed");
    if (input.flag("damped")) input.non_negative<double>("damping", 0.1);
    for (const Input& source : input.children("source")) source.get<Int3>("@cell");
  }

  void initialize(Tasks& tasks) override {
    const auto clear = [](Patch& patch, Out<double> field) { patch.for_each(Clear{}, field); };
    tasks.host_general("say \"a\\b\"\n&lt; \xff\x01", clear, computes(field_));
  }
  void advance(Tasks& tasks) override { initialize(tasks); }

 private:
  CellField<double> field_;
};

class Tabulated : public Component {
 public:
  explicit Tabulated(Input input) {
    if (!std::ifstream(input.get<std::string>("file"))) throw std::runtime_error("no table");
    input.get<int>("column");
  }
  void initialize(Tasks& /*tasks*/) override {}
  void advance(Tasks& /*tasks*/) override {}
};

/// It needs a periodic grid, and forgets to initialise its field.
class Ring : public Component {
 public:
  explicit Ring(Input /*input*/) {}
  void initialize(Tasks& /*tasks*/) override {}
  void advance(Tasks& tasks) override {
    if (tasks.grid().periodic[0] == 0) throw DeclarationError("the ring is open");
    tasks.host_general(
        "turn", [](Patch& /*patch*/, InOut<double> /*angle*/) {},
        modifies(CellField<double>("angle")));
  }
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, component<Awkward>("it's \"odd\" <&>", "Awkward"),
             component<Tabulated>("tabulated"), component<Ring>("ring"));
}
