version: 2

build:
  os: ubuntu-24.04
  tools:
    python: "3.12"
  jobs:
    install:
      - python -m pip install --constraint envs/pins.txt -e ".[docs]"
    build:
      html:
        # The repository's root is the source folder, so that links work there and on the site alike.
        - python -m sphinx --fail-on-warning --conf-dir docs . $READTHEDOCS_OUTPUT/html

sphinx:
  configuration: docs/conf.py
