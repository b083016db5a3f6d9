// Tables that are damaged or saved in other ways, and states outside a table.
#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_tables {
namespace {

using namespace arches_runs;

const std::string table =
    "# Two gases\n1\nf\n3\n2\ndensity temperature\nkg/m3 K\n"
    "0 0.5 1\n1.2 0.6 0.4\n0 0.5 1\n300 600 900\n";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

Finished run_jet(const Workspace& workspace, const std::string& text, const Arguments& more = {}) {
  workspace.write("gases.mix", text);
  const Arguments changes = in_arches(
      below("Properties", {"table=", "table/@type=classic", "table/inputfile=gases.mix",
                           "table/single_iv/@iv_label=f", "table/reference_state/@iv=0"}));
  return workspace.run(Arguments{own_input("jet"), "--threads", "1"} +
                       with_changes(changes + Arguments{"Time/max_Timesteps=10"} + more));
}

TEST(ArchesTables, AreTheSameHoweverTheyWereSaved) {
  const auto energy = [](const std::string& text) {
    const Workspace workspace;
    const Finished run = run_jet(workspace, text);
    EXPECT_EQ(run.status, 0) << run.errors;
    return workspace.reduction("totalKineticEnergy").back();
  };
  const double clean = energy(table);
  for (const std::string& text : {replaced(table, "\n", "\r\n"), replaced(table, " ", "\t"),
                                  "\xEF\xBB\xBF" + table, table.substr(0, table.size() - 1)})
    EXPECT_EQ(energy(text), clean);
}

TEST(ArchesTables, DamageIsNamedWithItsLine) {
  const std::map<std::string, Arguments> cases{
      {replaced(table, "0.6", "nan"), {"line 9", "no finite number"}},
      {replaced(table, "0.6", "0,6"), {"line 9", "'0,6'", "no finite number"}},
      {replaced(table, "0.6", "-0.6"), {"line 9", "not positive"}},
      {replaced(table, "0 0.5 1", "0 1 0.5"), {"line 8", "falling"}},
      {replaced(table, " 900", ""), {"ends it"}},
      {replaced(table, "density", "rho"), {"no 'density'"}},
      {replaced(table, " 900", " 900 1200"), {"line 11", "more values"}},
      {replaced(table, "300", "-300"), {"line 11", "below 0 K"}},
      {replaced(table, "temperature", "density"), {"line 6", "'density' twice"}},
      {replaced(table, "# Two gases", "#KEY Pressure=1,5"), {"line 1", "the key 'Pressure'"}},
      {replaced(table, "1.2 ", "1.2\xC2\xA0"), {"line 9", "no-break space"}},
      {replaced(table, "density", "\x1B[1mdensity"), {"line 6", "control character"}},
      {"", {"gases.mix"}}};
  for (const auto& [text, parts] : cases) {
    const Finished run = run_jet(Workspace(), text);
    EXPECT_EQ(run.status, 2);
    for (const std::string& part : parts) EXPECT_TRUE(mentions(run.errors, {part}));
  }
}

TEST(ArchesTables, AGivenStateOutsideIsRefused) {
  const Arguments blower =
      below("BoundaryConditions/intrusions/intrusion",
            {"flux_dir=x+", "velocity/@type=massflow", "velocity/flow_rate=0.01",
             "scalars/scalar/@label=f", "scalars/scalar/@type=flat", "scalars/scalar/constant=2"});
  for (const Arguments& changes :
       {in_arches({"Properties/table/reference_state/@iv=2"}), in_arches(blower),
        Arguments{"Grid/BoundaryConditions/Face[2]/BCType[1]/@var=MassFlowInlet",
                  "Grid/BoundaryConditions/Face[2]/BCType[1]/value=0.1",
                  "Grid/BoundaryConditions/Face[2]/BCType[2]/value=2"}}) {
    const Finished run = run_jet(Workspace(), table, changes);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {"this 'f' lies outside the table", "from 0 to 1"}));
  }
}

TEST(ArchesTables, AreBlamedOnlyForWhatTheyLack) {
  const auto errors = [](const std::string& change) {
    return Workspace()
        .run(Arguments{shipped_input("methane_fire"), "--check"} +
             with_changes(in_arches({change})))
        .errors;
  };
  EXPECT_TRUE(mentions(errors("TransportEqns/Eqn[2]/initialization/depend_varname=h"),
                       {"the table has no 'h'", "adiabaticenthalpy"}));
  const std::string slip = errors("Properties/table/standard_equilibrium/@f_label=g");
  EXPECT_TRUE(mentions(slip, {"nothing computes 'g'"}));
  EXPECT_EQ(slip.find("adiabaticenthalpy"), std::string::npos) << slip;
}

TEST(ArchesTables, AStateOutsideEndsTheRun) {
  const Finished run =
      run_jet(Workspace(), table, in_arches({"TransportEqns/Eqn/initialization/constant=1.2"}));
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors, {"has left the table", "'f' is 20% of its range beyond it"}));
}

}  // namespace
}  // namespace selvage::test::arches_tables
