#include <cmath>

#include "taskgraph/locality/reuse.hpp"
#include "tests/support/small_input.hpp"

namespace selvage::test {
namespace {

void expect_samples(const std::vector<double>& line, const std::vector<double>& exact) {
  ASSERT_EQ(line.size(), exact.size() + 1);
  for (std::size_t n = 0; n < exact.size(); ++n) EXPECT_NEAR(line[n + 1], exact[n], 1e-13) << n;
}

std::vector<double> first_samples(const Workspace& workspace, const std::string& name) {
  return numbers_in(workspace.read("out/" + name + ".dat")).at(0);
}

TEST(Probes, InterpolateEveryCentringOnAnyDomain) {
  const Workspace workspace("probe");
  std::string input = contents_of(source_folder() / "tests/programs/positions.ups");
  const Arguments fields{"cells", "nodes", "x_faces", "y_faces", "z_faces"};
  std::string probes =
      R"(<plane name="cut" label="ramp" origin="-0.8 2.3 0.6" point1="0.7 2.3 0.6")"
      R"( point2="-0.8 2.7 0.7" points="3 2" every="2"/>)"
      R"(<probe name="notch" label="cells" at="0.5 3 0.8"/>)";
  for (const std::string& field : fields)
    probes += fmt::format(R"(<probe name="{0}" label="{0}" at="[-0.01, 2.7, 0.61]"/>)", field);
  workspace.write("in.ups", input.insert(input.find("<save"), probes));
  succeed(workspace, {"in.ups", "--threads", "1"}, 3);

  for (const std::string& field : fields)
    expect_samples(first_samples(workspace, field), {-0.01, 2.7, 0.61});
  expect_samples(first_samples(workspace, "notch"), {0.5, 2.75, 0.75});
  EXPECT_EQ(numbers_in(workspace.read("out/cells.dat")).size(), 4U);

  const Table points = table_of(workspace.read("out/cut_points.csv"), ',');
  ASSERT_EQ(points.size(), 7U);
  EXPECT_EQ(points[3], (Arguments{"0.7", "2.3", "0.6"}));
  const auto lines = numbers_in(workspace.read("out/cut.dat"));
  ASSERT_EQ(lines.size(), 2U);
  for (const std::vector<double>& line : lines) {
    std::vector<double> exact;
    for (const Arguments& at : std::span(points).subspan(1))
      exact.push_back(std::stod(at[0]) + 2 * std::stod(at[1]) + 4 * std::stod(at[2]) +
                      line[0] / 1.5);
    expect_samples(line, exact);
  }
}

TEST(Probes, FollowWallsAndPeriodicSides) {
  const Workspace workspace;
  SmallInput{
      .top = R"(<Initial label="temperature" value="x + (z > 0.75) * 10"/>)",
      .archived =
          R"(<line name="across" label="temperature" from="0 0.5 0.5" to="1 0.5 0.5" points="17"/>)"
          R"(<probe name="seam" label="temperature" at="0.5 0.5 0"/>)",
      .periodic = "0, 0, 1",
      .finer = R"(<BoundaryConditions><Face side="x+">)"
               R"(<BCType id="all" label="temperature" var="Dirichlet" value="1"/>)"
               "</Face></BoundaryConditions>"}
      .run(workspace);
  std::vector<double> exact(17);
  for (int n = 0; n < 17; ++n) exact[n] = n / 16.0;
  expect_samples(first_samples(workspace, "across"), exact);
  expect_samples(first_samples(workspace, "seam"), {5.5});
  EXPECT_EQ(workspace.list("out"),
            (Arguments{"across.dat", "across_points.csv", "input.xml", "seam.dat"}));
}

TEST(Probes, TakeTheFinestLevelThere) {
  const Workspace workspace;
  SmallInput{.top = std::string(static_levels) +
                    R"(<Initial label="state" value="[1 + x^2, y, 0, 0, 9]"/>)",
             .archived = R"(<probe name="fine" label="density" at="0.53125 0.5 0.5"/>)"
                         R"(<probe name="coarse" label="density" at="0.1875 0.5 0.5"/>)"
                         R"(<probe name="edge" label="state" at="0.53125 0.26 0.5"/>)",
             .cells = "8, 8, 4",
             .model = small_euler,
             .finer = finer_middle}
      .run(workspace);
  expect_samples(first_samples(workspace, "fine"), {1 + 0.53125 * 0.53125});
  expect_samples(first_samples(workspace, "coarse"), {1 + 0.1875 * 0.1875});
  EXPECT_NEAR(first_samples(workspace, "edge").at(2), 0.26, 1e-15);
}

constexpr const char* all_sampling =
    R"(<mean label="{0}" name="m" start="0.02"/><variance label="{0}" name="v" start="0.02"/>)"
    R"(<save label="m"/><save label="v"/><save label="{0}"/>)"
    R"(<probe name="p" label="{0}" at="0.49 0.52 0.3"/><probe name="pv" label="v" at="0.49 0.52 0.3"/>)"
    R"(<line name="l" label="{0}" from="0 0 0" to="1 1 1" points="9"/>)"
    R"(<checkpoint timestepInterval="6" cycle="0"/>)";

SmallInput sampled_blast(const std::string& archived) {
  return {.top = std::string(small_regridder) +
                 R"(<Initial label="state" value="[1, 0, 0, 0, x + y > 0.6 ? 1 : 9]"/>)",
          .archived = archived,
          .cells = "12, 12, 4",
          .steps = 10,
          .model = small_euler};
}

TEST(Sampling, HasTheSameBitsOnAnyDecompositionAndAcrossARestart) {
  const Workspace workspace;
  const SmallInput input = sampled_blast(fmt::format(all_sampling, "pressure"));
  input.run(workspace);
  input.run(workspace, {"--devices", "emulated:2", "--scratchpad", "64KiB"}, 2);
  succeed(workspace, {"compare", "out.000", "out.001"});
  EXPECT_EQ(workspace.read("out.000/l.dat"), workspace.read("out.001/l.dat"));
  EXPECT_GT(numbers_in(workspace.read("out/pv.dat")).back().at(1), 0);
  succeed(workspace, {"--restart", "out.001", "--check-access", "--threads", "2"});
  expect_rest_of(workspace, "out.000", "out.002", 7, -1);

  // Nor does sampling change what is sampled.
  const std::string sampled = workspace.csv("pressure");
  sampled_blast(R"(<save label="pressure"/>)").run(workspace);
  EXPECT_EQ(workspace.csv("pressure"), sampled);
}

TEST(Statistics, WeighEachStepByItsSize) {
  const Workspace workspace("probe");
  std::string input = contents_of(memory_input());
  constexpr double start = 1.1;
  std::string tags;
  for (const char* field : {"flow", "skin"}) {
    tags += fmt::format(R"(<mean label="{0}" start="{1}"/><variance label="{0}" start="{1}"/>)",
                        field, start);
    for (const char* suffix : {"", "_mean", "_variance"}) {
      tags += fmt::format(R"(<probe name="{0}{1}" label="{0}{1}" at="{2}"/>)", field, suffix,
                          field[0] == 'f' ? "0.25 1.3 0.375" : "0.2 1.2 0.25");
    }
  }
  workspace.write("in.ups", input.insert(input.find("<save"), tags));
  succeed(workspace, {"in.ups"});
  for (const std::string field : {"flow", "skin"}) {
    const auto lines = numbers_in(workspace.read("out/" + field + ".dat"));
    const auto means = numbers_in(workspace.read("out/" + field + "_mean.dat"));
    const auto variances = numbers_in(workspace.read("out/" + field + "_variance.dat"));
    ASSERT_EQ(lines.size(), 20U);
    EXPECT_EQ(means.at(0).at(1), 0);
    for (std::size_t column = 1; column < lines[0].size(); ++column) {
      const auto mean_of = [&](const std::function<double(double)>& function) {
        double sum = 0;
        for (std::size_t n = 1; n < lines.size(); ++n) {
          const double weight = std::max(lines[n][0], start) - std::max(lines[n - 1][0], start);
          sum += weight * function(lines[n][column]);
        }
        return sum / (lines.back()[0] - start);
      };
      const double mean = mean_of([](double x) { return x; });
      const double variance = mean_of([&](double x) { return (x - mean) * (x - mean); });
      EXPECT_NEAR(means.back().at(column), mean, 1e-13 * std::abs(mean));
      EXPECT_NEAR(variances.back().at(column), variance, 1e-12 * variance);
    }
  }
}

TEST(Statistics, ARestartMayBeginNewOnesButNotBackdateThem) {
  const Workspace workspace;
  const Arguments step{"--set", "Diffusion/delt=0.02"};
  const std::string checkpoint = R"(<save label="temperature"/><checkpoint timestepInterval="2"/>)";
  const auto with_variance = [&](const std::string& start) {
    return SmallInput{.archived = checkpoint + R"(<variance label="temperature" name="v" start=")" +
                                  start + R"("/><save label="v"/>)",
                      .steps = 8};
  };
  SmallInput{.archived = checkpoint, .steps = 3}.run(workspace, step);
  with_variance("0.03").run(workspace, step);
  with_variance("0.03").run(workspace, step + Arguments{"--restart", "out.000"});
  succeed(workspace, {"compare", "out.001", "out.002", "--common-steps"});

  workspace.write("in.ups", with_variance("0.01").text());
  for (const char* run : {"out.000", "out.001"}) {
    const Finished refused = workspace.run(step + Arguments{"in.ups", "--restart", run});
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(mentions(refused.errors, {"in.ups:3: ", "variance of temperature from time 0.01"}));
  }
}

TEST(Statistics, ThoseThatGiveNothingGetANotice) {
  const Workspace workspace;
  std::string input = contents_of(shipped_input("diffusion"));
  workspace.write("in.ups",
                  input.insert(input.find("<save"), R"(<mean label="temperature" start="1"/>)"));
  const Arguments notices = verdict_on(workspace.path() / "in.ups").notices;
  ASSERT_EQ(notices.size(), 2U);
  EXPECT_TRUE(mentions(notices[0], {"'temperature_mean' stays 0"}));
  EXPECT_TRUE(mentions(notices[1], {R"(add <save label="temperature_mean"/>)"}));
}

TEST(Probes, ReadOnlyTheirOwnPointsAndLetStepsFuse) {
  const Workspace workspace;
  const SmallInput input{.archived = R"(<probe name="g" label="temperature" at="0.3 0.5 0.5"/>)"};
  workspace.write("in.ups", input.text());
  const Problem problem(Document(workspace.path() / "in.ups"), components::all(), {});
  EXPECT_TRUE(steps_can_follow(problem.program()));
  EXPECT_EQ(problem.program().advance.tasks.back().region.volume(), 8);
}

TEST(Sampling, EachFaultGetsOneLine) {
  const Workspace workspace;
  const std::string gauge = R"(<probe name="g" label="density" at="0 0 0"/>)";
  std::string too_many;
  for (int n = 0; n <= 1000; ++n) too_many += gauge;
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(<probe name="g" label="density" at="[0.5, 1.01, 0]"/>)",
       "[0.5, 1.01, 0], which is outside"},
      {R"(<probe name="g" label="density" at="[1e308, 0, 0]"/>)", "is outside the domain"},
      {R"(<probe name="g" label="density" at="[0.5, 0.5]"/>)", "three numbers"},
      {R"(<probe name="g" label="density"/>)", "attribute 'at' of <probe> is missing"},
      {R"(<probe name="g" label="densty" at="0 0 0"/>)", "Did you mean 'density'"},
      {R"(<probe name="g" label="TotalMass" at="0 0 0"/>)", "is not a field on the grid"},
      {R"(<probe name="../g" label="density" at="0 0 0"/>)", "files cannot hold the name"},
      {R"(<probe name="TotalMass" label="density" at="0 0 0"/>)", "the file of a reduction"},
      {R"(<probe name="g" label="density" at="0 0 0" every="0"/>)", "'every' is below 1"},
      {gauge + gauge, "g.dat is already the file of another probe"},
      {too_many, "over 1000 tags like <probe>"},
      {R"(<line name="g" label="density" from="0 0 0" to="2 0 0" points="3"/>)", "[2, 0, 0]"},
      {R"(<line name="g" label="density" from="0 0 0" to="1 0 0" points="1"/>)", "Use 2 or more"},
      {R"(<plane name="g" label="density" origin="0 0 0" point1="1 0 0" point2="0 1 0")"
       R"( points="1e9 1e9"/>)",
       "over 1048576 points"},
      {R"(<mean label="densty" name="m"/><save label="m"/>)", "no field 'densty'"},
      {R"(<mean label="density" name="pressure"/>)", "already a variable 'pressure'"},
      {R"(<variance label="density" start="soon"/>)", "cannot be 'soon'"}};
  for (const auto& [tags, part] : cases) {
    const SmallInput input{.archived = tags + R"(<save label="density"/>)", .model = small_euler};
    EXPECT_TRUE(input.is_refused(workspace, {"in.ups:3: ", part}));
  }
}

}  // namespace
}  // namespace selvage::test
