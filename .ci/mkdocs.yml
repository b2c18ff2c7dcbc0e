site_name: gri
docs_dir: ../docs
site_dir: ../build/site
use_directory_urls: false  # so that the site also opens from a disk

nav:
  - index.md
  - tutorial.md
  - Guides:
      - guides/install.md
      - guides/files.md
      - guides/spelling.md
      - guides/dictionary.md
      - guides/vectors.md
      - guides/search.md
      - guides/sweeps.md
      - guides/clusters.md
      - guides/python.md
      - guides/lightning.md
  - method.md
  - results.md
  - paper.md
  - Reference:
      - reference/runs.md
      - reference/keys.md
      - reference/api.md
      - glossary.md
  - contributing.md

validation:  # with --strict, each of these fails the build
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another site

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { permalink: true }

hooks: [site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [..]
          options:
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            filters: ["!^_"]
