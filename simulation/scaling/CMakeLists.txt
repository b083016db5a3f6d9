target_sources(selvage_cli PRIVATE
  child.cpp commands.cpp division.cpp launcher.cpp model.cpp outlook.cpp outlook_output.cpp
  rate_sources.cpp regrid.cpp run_report.cpp study.cpp study_plot.cpp study_results.cpp table.cpp)
