site_name: mpii-conformance
site_description: Is your MPII Human Pose number the official one?
# The built site can then be opened from disk too.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false # It would be loaded from another host.
  navigation_depth: 2
extra_css: [site.css]
hooks: [tools/site_hooks.py]
plugins:
  - search:
      min_search_length: 2 # Rules have ids such as M6.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start: index.md
  - Verify a number:
      - verify.md
  - Score:
      - scoring.md
      - analysis.md
      - files.md
      - submit.md
      - convert.md
      - audit.md
      - paper-metrics.md
      - training.md
  - Check and fix a scorer:
      - tutorial.md
      - check.md
      - repositories.md
      - protocol.md
      - evaluators.md
      - fuzz.md
  - Gate CI:
      - gate.md
  - Look up a quirk:
      - quirks.md
      - deviations.md
      - rules.md
      - glossary.md
  - Reference:
      - api.md
      - toolkit.md
      - benchmarks.md
      - architecture.md
