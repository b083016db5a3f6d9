# The manual as a site. Build it with tools/build-docs.
site_name: Selvage
site_dir: build/docs
use_directory_urls: false

theme:
  name: material
  font: false # The reader's own fonts, and none from another host.
  features:
    - content.code.copy
    - navigation.footer
    - navigation.tabs
    - search.highlight
    - toc.follow

plugins:
  - search:
      separator: '[\s\-,:!=\[\]()"`/<>]+|\.(?!\d)' # So that `kernel` finds `Tasks::kernel`.

hooks:
  - tools/docs/api_reference.py
  - tools/docs/repository_links.py

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - toc:
      permalink: true
      # The anchors that a git browser gives the headings.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
  - pymdownx.highlight
  - pymdownx.superfences

nav:
  - Home:
      - index.md
      - Overview: overview.md # README.md
      - Changelog: changelog.md # CHANGELOG.md
      - Contributing: contributing.md # CONTRIBUTING.md
  - Guide:
      - guide/building.md
      - guide/tutorial.md
      - guide/input.md
      - guide/initial.md
      - guide/walls.md
      - guide/output.md
      - guide/sampling.md
      - guide/inspecting.md
      - guide/python.md
      - guide/studies.md
      - guide/restart.md
      - guide/memory.md
      - guide/devices.md
      - guide/tiles.md
      - guide/balancing.md
      - guide/scaling.md
      - guide/components.md
      - guide/fusion.md
      - guide/control.md
      - guide/modules.md
      - guide/arrays.md
      - guide/examples.md
      - guide/particles.md
      - guide/refinement.md
      - guide/solver.md
      - guide/sweeps.md
      - guide/flows.md
      - guide/dense.md
      - guide/compression.md
  - Physics:
      - physics/model-problems.md
      - physics/euler.md
      - physics/incompressible.md
      - physics/lulesh.md
      - MPM:
          - physics/mpm.md
          - physics/mpm-materials.md
          - physics/mpm-contact.md
          - physics/mpm-models.md
          - physics/mpm-accuracy.md
          - physics/mpm-uintah.md
      - ICE and MPMICE:
          - physics/ice.md
          - physics/mpmice.md
          - physics/ice-models.md
          - physics/ice-uintah.md
      - Arches:
          - physics/arches.md
          - physics/arches-tables.md
          - physics/arches-models.md
          - physics/arches-radiation.md
          - physics/arches-rays.md
          - physics/arches-coal.md
          - physics/arches-walls.md
          - physics/arches-validation.md
          - physics/arches-uintah.md
      - physics/radiation.md
      - physics/rcs.md
      - physics/scattering.md
      - physics/uintah.md
  - Internals:
      - internals/architecture.md
      - internals/step.md
      - internals/partition.md
      - internals/compiler.md
      - internals/scheduler.md
      - internals/devices.md
      - internals/refinement.md
      - internals/particles.md
      - internals/flows.md
      - internals/reproducibility.md
  - Performance: performance.md
  - Gallery: gallery.md
  - Glossary: glossary.md
  - API reference: # api_reference.py adds a page for each public header.
      - api.md
