#include <selvage/array_members.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

std::vector<std::string> members_from(const std::string& text) {
  const Document document = document_of("\n<species>" + text + "</species>");
  return ArrayMembers(document.root().child("species")).names();
}

TEST(ArrayMembers, AreCountedOrNamedByTheInput) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(members_from("3"), (Names{"0", "1", "2"}));
  EXPECT_EQ(members_from("H2"), Names{"H2"});
  EXPECT_EQ(members_from("[CH2(S), O2]"), (Names{"CH2(S)", "O2"}));
  EXPECT_EQ(members_from("4096").size(), 4096U);
}

TEST(ArrayMembers, AreRefusedWithTheirLine) {
  const auto is_refused = [](const std::string& text, const std::string& cause) {
    return refuses([&] { members_from(text); }, {"in.ups:2", cause});
  };
  EXPECT_TRUE(is_refused("0", "cannot have 0 members"));
  EXPECT_TRUE(is_refused("99999999999", "Give it 1 to 4096"));
  EXPECT_TRUE(is_refused("2.5", "neither a count nor a list"));
  EXPECT_TRUE(is_refused("A B A", "two members of an array are called 'A'"));
  EXPECT_TRUE(is_refused(std::string(60000, 'A'), "take 60001 bytes"));
  EXPECT_TRUE(refuses<DeclarationError>([] { return ArrayMembers{"a", "b c"}; }, {"'b c'"}));
  EXPECT_TRUE(refuses<DeclarationError>([] { return ArrayMembers(-1); }, {"-1 members"}));
}

}  // namespace
}  // namespace selvage::test
