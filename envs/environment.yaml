# What jobs run in under `snakemake --sdm conda`. They take randfeat itself from the workflow.
# The libraries come from pip at the versions of pins.txt, so that they are the very builds that
# `make paper` uses.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - Jinja2==3.1.6
      - joblib==1.6.0
      - markdown-it-py==4.4.0
      - matplotlib==3.11.2
      - numpy==2.4.6
      - openpyxl==3.1.5
      - pandas==3.1.2
      - pooch==1.9.0
      - psutil==7.2.2
      - pyarrow==27.0.0
      - pydantic==2.14.4
      - PyYAML==6.0.5
      - requests==2.34.2
      - scikit-learn==1.9.1
      - scipy==1.17.1
      - tabulate==0.10.0
      - tensorflow==2.22.0
      - threadpoolctl==3.8.0
      - urllib3==2.8.1
      - xopen==2.1.0
