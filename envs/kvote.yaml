# The jobs' environment, for `snakemake --sdm conda`. It follows requirements.txt.
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - anndata>=0.11
  - beautifulsoup4>=4.13.1
  - jinja2>=3.1
  - kmedoids>=0.5.2
  - matplotlib-base>=3.10
  - minisom=2.3.6
  - numpy=2.4
  - pandas=2.3
  - pydantic>=2.11
  - python-calamine>=0.5.4
  - scikit-learn=1.9
  - scipy=1.17
  - pyyaml>=6
  - statsmodels>=0.14.4
  - threadpoolctl>=3.1
  - xlsxwriter>=3.2
