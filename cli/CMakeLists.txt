# The command line and its tools. They wait for files and people, so compiling them is what counts.
selvage_layer(cli
  SOURCES
    run.cpp
    catalog/commands.cpp catalog/describe.cpp catalog/dry_run.cpp catalog/explore.cpp
    catalog/listing_rows.cpp
    compare/compare.cpp compare/compare_fields.cpp compare/compare_particles.cpp
    compare/compare_series.cpp compare/findings.cpp compare/tally.cpp
    inspect/commands.cpp inspect/extract.cpp
    options/command_line.cpp options/uintah_flags.cpp
    plot/cut.cpp plot/plot_curves.cpp plot/plot_particles.cpp plot/plot_patches.cpp
    plot/plot_slice.cpp plot/quantity.cpp
    results/output_file.cpp results/run_folder.cpp results/series.cpp results/stored_field.cpp
    results/stored_particles.cpp
    scaling/child.cpp scaling/commands.cpp scaling/division.cpp scaling/grid_overrides.cpp
    scaling/launcher.cpp scaling/model.cpp scaling/prediction.cpp scaling/prediction_output.cpp
    scaling/rate_sources.cpp scaling/run_report.cpp scaling/study.cpp scaling/study_plot.cpp
    scaling/study_results.cpp scaling/table.cpp
  USES selvage_simulation)
target_link_libraries(selvage_cli PRIVATE CLI11::CLI11 HDF5::HDF5 nlohmann_json::nlohmann_json)
target_compile_definitions(selvage_cli PRIVATE SELVAGE_VERSION="${PROJECT_VERSION}")
target_compile_options(selvage_cli PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(selvage_cli PROPERTIES SELVAGE_RUNS_BRIEFLY ON)
add_subdirectory(drawing)
add_subdirectory(starter)
