#include "simulation/setup/device_options.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(DeviceOptions, SizesTakeBinaryAndDecimalUnits) {
  for (const auto& [text, bytes] : std::map<std::string, std::int64_t>{{"64MiB", 1 << 26},
                                                                       {"1.5 gib", 3 << 29},
                                                                       {"2M", 1 << 21},
                                                                       {"3kB", 3000},
                                                                       {"4096", 4096}}) {
    EXPECT_EQ(parse_size(text), bytes) << text;
  }
  for (const char* text : {"", "MiB", "0", "-4MiB", "4 MiBs", "1,5GiB", "nan", "1e30", "4x"}) {
    EXPECT_TRUE(refuses([&] { parse_size(text); }, {"64MiB"})) << text;
  }
}

TEST(DeviceOptions, DevicesAreNamedListedOrCounted) {
  EXPECT_EQ(parse_devices("2,0").gpus, (std::vector{2, 0}));
  EXPECT_EQ(parse_devices("logical:4").count, 4);
  for (const char* text : {"", "gpu", "0,0", "0,", "-1", "emulated", "emulated:0", "logical:2.5"}) {
    EXPECT_TRUE(refuses([&] { parse_devices(text); }, {"emulated:N"})) << text;
  }
}

TEST(DeviceOptions, TheCommandLineOverridesTheSchedulerBlock) {
  Document document = document_of(
      "<Scheduler type='Unified'><device_policy>Dynamic</device_policy><host_share>25%</host_share>"
      "<small_messages>true</small_messages><device_polcy>x</device_polcy></Scheduler>");
  DeviceOptions options;
  options.host_share = {0.5};
  read_scheduler_block(document, with_built_in({}), options);
  EXPECT_EQ(options.policy, "dynamic");
  EXPECT_EQ(options.host_share.value_or(HostShare{}).fraction, 0.5);
  refuse_unread(document);
  ASSERT_EQ(document.notices().size(), 3U);
  EXPECT_TRUE(mentions(document.notices()[2], {"no effect", "Did you mean 'device_policy'"}));
}

TEST(DeviceOptions, APolicyNeedsANameOfItsOwn) {
  const DevicePolicy policy{"Random", [](const ReadyTask&, auto) { return 0; }};
  EXPECT_TRUE(refuses<DeclarationError>([&] { with_built_in({policy}); }, {"'Random'"}));
}

}  // namespace
}  // namespace selvage::test
