site_name: Parallel Bend, measured
site_description: A short book on parallel Bend in which every number is measured by the build
docs_dir: chapters

theme:
  name: material
  font: false  # the site makes no outside request
  features:
    - content.code.copy
    - navigation.footer
    - toc.integrate  # leaves a column wide enough for code and tables
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      toggle:
        icon: material/weather-night
        name: Switch to dark
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      toggle:
        icon: material/weather-sunny
        name: Switch to light

extra_css: [theme/book.css]
extra_javascript: [theme/book.js]

markdown_extensions:
  - admonition
  - attr_list

nav:
  - index.md
  - basics.md
  - parallel.md
  - gpu.md
  - queens.md
  - mandelbrot.md
  - density.md
  - calls.md
  - loops.md
  - proof.md
  - checks.md

validation:
  anchors: warn

plugins:
  - search
  - bendbook:
      bend: !ENV [BENDBOOK_BEND, auto]
      machine: !ENV [BENDBOOK_MACHINE, here]
