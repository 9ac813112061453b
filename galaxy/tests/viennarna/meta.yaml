# ViennaRNA's Python bindings, repackaged from their PyPI wheel for `galaxy/dev.sh conda`, so that the test
# needs no channel but conda-forge. Real installations get the package of the same name from Bioconda.
{% set version = "2.7.2" %}

package:
  name: viennarna
  version: {{ version }}

build:
  binary_relocation: false
  # conda-build disables pip's index by default.
  script: PIP_NO_INDEX=False {{ PYTHON }} -m pip install --no-deps --only-binary viennarna viennarna=={{ version }}
  script_env:
    - PIP_INDEX_URL
    - PIP_CONFIG_FILE
    - PIP_CERT

requirements:
  host:
    - python 3.11.*
    - pip
  run:
    - python 3.11.*
