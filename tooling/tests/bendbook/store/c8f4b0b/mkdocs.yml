site_name: Stored in format 1
docs_dir: chapters
plugins:
  - bendbook
