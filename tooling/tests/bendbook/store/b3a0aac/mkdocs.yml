site_name: Stored by b3a0aac
docs_dir: chapters
plugins:
  - bendbook
