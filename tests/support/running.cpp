#include "tests/support/running.hpp"

#include <sys/resource.h>

#include <csignal>

#include "tests/support/workspace.hpp"

namespace selvage::test {

Running::~Running() {
  if (end_.valid() && end_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    signal(SIGKILL);
}

bool Running::reaches(const std::string& file) const {
  return reaches([&] { return std::filesystem::exists(folder_ / file); });
}

bool Running::reaches(const std::function<bool()>& condition) const {
  while (!condition()) {
    if (end_.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready)
      return condition();
  }
  return true;
}

std::string Running::errors_so_far() const { return contents_of(folder_ / "../errors"); }

std::vector<int> Running::processes() const {
  std::vector<int> numbers;
  for (const auto& line : table_of(contents_of(folder_ / "../processes"), ' ')) {
    numbers.insert(numbers.begin(), std::stoi(line.at(0)));
  }
  return numbers;
}

void Running::signal(int number, std::size_t ranks) const {
  std::vector<int> chosen = processes();
  chosen.resize(std::min(ranks, chosen.size()));
  for (const int process : chosen) kill(process, number);
}

void Running::limit_files_to(std::size_t bytes) const {
  const rlimit limit{bytes, bytes};
  for (const int process : processes())
    EXPECT_EQ(prlimit(process, RLIMIT_FSIZE, &limit, nullptr), 0);
}

}  // namespace selvage::test
