site_name: My book
docs_dir: chapters
theme:
  name: material
  font: false
plugins:
  - search
  - bendbook
