# The jobs' environment, for `snakemake --sdm conda`. The versions are those of requirements.txt.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  - pip:
      - anndata==0.14.0
      - beautifulsoup4==4.15.0
      - jinja2==3.1.6
      - kmedoids==0.5.5
      - matplotlib==3.11.2
      - minisom==2.3.6
      - numpy==2.6.0
      - pandas==3.1.2
      - pydantic==2.14.4
      - python-calamine==0.12.0
      - scikit-learn==1.10.0
      - scipy==1.18.1
      - pyyaml==6.0.5
      - statsmodels==0.15.0
      - threadpoolctl==3.8.0
      - xlsxwriter==3.3.8
