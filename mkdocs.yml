# scripts/docs builds this site from the Markdown in docs/.
site_name: ohmlens
site_description: Resistivity and impedance tomography (ERT and EIT)
site_dir: build/site
use_directory_urls: false  # so that the pages also open from the disk

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from the network
  navigation_depth: 2
extra_css:
  - site.css

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - install.md
  - tutorial.md
  - Cookbooks:
      - cookbooks/bedrock.md
      - cookbooks/site.md
      - cookbooks/monitoring.md
      - cookbooks/cleaning.md
  - How to:
      - how-to/instrument-files.md
      - how-to/soundings.md
      - how-to/topography.md
      - how-to/bad-readings.md
      - how-to/stalled-fit.md
      - how-to/geometry.md
      - how-to/range.md
      - how-to/appraisal.md
      - how-to/figures.md
      - how-to/depths.md
      - how-to/maps.md
      - how-to/viewing.md
      - how-to/prior.md
      - how-to/ip.md
      - how-to/time-lapse.md
      - how-to/planning.md
      - how-to/tanks.md
      - how-to/large-runs.md
      - how-to/gpu.md
      - how-to/comparing-methods.md
      - how-to/libsvm.md
  - Reference:
      - reference/commands.md
      - reference/parameter-files.md
      - reference/formats.md
      - reference/quality.md
      - reference/results.md
      - reference/optimizers.md
      - benchmarks.md
  - Methods:
      - methods/reading-files.md
      - methods/forward-model.md
      - methods/inversion.md
      - methods/statistics.md
      - methods/priors.md
      - methods/ip-time-lapse-appraisal.md
      - methods/sampling.md
      - methods/optimizers.md
      - methods/bibliography.md
  - For programmers:
      - python.md
      - api.md
      - library.md
      - architecture.md
