#pragma once

#include "scheduler/executor/job_graph.hpp"
#include "scheduler/flow/setting.hpp"

namespace selvage {

class Flow;

/// Posts the flow's function as a fiber task, and whenever it is tested moves the flow's messages
/// and devices on. Its vertex must have `may_wait`, and the setting must outlast it.
std::unique_ptr<Job> make_flow_job(const std::string& name, std::function<void(Flow&)> function,
                                   const FlowSetting& setting);

}  // namespace selvage
