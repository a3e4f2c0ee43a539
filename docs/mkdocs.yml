site_name: bendbook
site_description: The manual of bendbook, which builds technical books whose examples are true
docs_dir: pages

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle: {icon: material/weather-night, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle: {icon: material/weather-sunny, name: Switch to light}

extra_css: [theme/manual.css]
extra_javascript: [theme/manual.js]
markdown_extensions: [admonition, def_list]
hooks: [demos.py]

validation:
  anchors: warn
  omitted_files: warn

nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/compare.md
      - guides/commands.md
      - guides/move-in.md
      - guides/publish.md
      - guides/gpu.md
      - guides/print.md
      - guides/git.md
      - guides/ci.md
  - Reference:
      - reference/directives.md
      - reference/figures.md
      - reference/charts.md
      - reference/manifest.md
      - reference/transcripts.md
      - reference/lock.md
      - reference/options.md
      - reference/commands.md
      - reference/languages.md
      - reference/lanes.md
      - reference/recordings.md
      - reference/publishing.md
      - reference/mdbook.md
      - reference/other-tools.md
      - reference/limits.md
      - reference/troubleshooting.md
  - Reasons:
      - reasons/tested.md
      - reasons/timing.md
      - reasons/cache.md
      - reasons/benchmarks.md
      - reasons/architecture.md
      - reasons/extending.md
  - bendlet:
      - bendlet/index.md
      - bendlet/proofs.md
      - bendlet/devices.md
      - bendlet/upstream.md
      - bendlet/speed.md

plugins:
  - search
  - bendbook:
      bend: bendlet
      timeout: 300
      languages: [python]
      toolchains:
        some-rust: {language: rust, compiler: rustc, optional: true}
