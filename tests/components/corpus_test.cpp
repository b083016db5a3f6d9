// Inputs that Uintah ships, most of them for physics that Selvage lacks.
#include <set>

#include "tests/support/problems.hpp"

namespace selvage::test {
namespace {

TEST(UintahCorpus, EachInputIsValidOrToldWhatIsUnsupported) {
  const std::filesystem::path folder = source_folder() / "../shared/uintah/corpus";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  std::set<std::string> kinds;
  std::set<std::string> valid;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".ups") continue;
    // These differ only in their sizes, and the large ones take seconds to plan.
    const std::string name = entry.path().stem();
    if (name.starts_with("RMCRT_bm1_DO_") && name != "RMCRT_bm1_DO_medium_perf") continue;
    SCOPED_TRACE(entry.path());
    std::string kind;
    for (const std::string& fault : verdict_on(entry.path()).faults) {
      EXPECT_TRUE(fault.starts_with(entry.path().string() + ':')) << fault;
      EXPECT_FALSE(mentions(fault, {"is unknown"})) << fault;
      kind += fault.substr(fault.find(": "));
    }
    if (kind.empty()) valid.insert(name);
    // The corpus lacks the files that its inputs name.
    std::string verdict = "not supported";
    for (const char* other : {"mpm computes no", "cannot read the file"}) {
      if (mentions(kind, {other})) verdict = other;
    }
    EXPECT_TRUE(kind.empty() || mentions(kind, {verdict})) << kind;
    // The program itself gets each input that is valid, and one for each set of faults.
    if (!kinds.insert(kind).second && !kind.empty()) continue;
    const Finished run = Workspace().run({entry.path(), "--check"});
    EXPECT_EQ(run.status, kind.empty() ? 0 : 2);
    EXPECT_TRUE(mentions(run.out + run.errors, {kind.empty() ? "is valid" : verdict}));
  }
  EXPECT_GT(kinds.size(), 2U);
  for (const char* name : {"RMCRT_+Domain",
                           "RMCRT_+Domain_DO",
                           "RMCRT_+Domain_ML",
                           "RMCRT_1L_perf",
                           "RMCRT_1L_reflect",
                           "RMCRT_DO_perf",
                           "RMCRT_ML",
                           "RMCRT_bm1_1L",
                           "RMCRT_bm1_DO_medium_perf",
                           "burger_4patch",
                           "poisson1",
                           "poisson2",
                           "wave",
                           "disks",
                           "disks2mat4patch",
                           "disks_sulsky",
                           "periodic_spheres3D",
                           "NairnFrictionTest",
                           "TXC_Full_Cyl",
                           "adiCuMTS4000s696K",
                           "beamPressureEx",
                           "bicrystal",
                           "cavity_Re0.5",
                           "const_test_nhp"}) {
    EXPECT_TRUE(valid.contains(name)) << name;
  }
}

}  // namespace
}  // namespace selvage::test
