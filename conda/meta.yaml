{% set name = "knotfold-tool" %}
{% set version = "0.1.0" %}

package:
  name: {{ name }}
  version: {{ version }}

source:
  # build_package.sh sets both for an archive of the checkout. A release replaces them; see docs/install.md.
  url: {{ environ["SOURCE_URL"] }}
  sha256: {{ environ["SOURCE_SHA256"] }}

build:
  number: 0
  noarch: python
  script: {{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir -vvv
  entry_points:
    - knotfold-tool = knotfold_tool.cli.main:run
  run_exports:
    - {{ pin_subpackage(name, max_pin="x.x") }}

requirements:
  host:
    - python 3.11.*
    - hatchling >=1.27
    - pip
  run:
    - python >=3.11
    - biopython >=1.85
    - click >=8.2
    - lazy-loader >=0.4
    - matplotlib-base >=3.9
    - numba >=0.68
    - numpy >=2.0
    - onnx >=1.18
    # Pinned, as in the Dockerfile: predictions differ slightly between ONNX Runtime versions.
    - onnxruntime ==1.26.0
    - rustworkx >=0.16
    - tqdm >=4.66
    - viennarna >=2.7
    - xopen >=2.1

test:
  imports:
    - knotfold_tool
    - RNA
  commands:
    - knotfold-tool --version | grep -Fx "{{ version }}"
    - printf '>hairpin\nGGCAGCUCGGCGAAAGCCGAGCUGCC\n' > hairpin.fasta
    - knotfold-tool predict hairpin.fasta -o hairpin.dbn
    - grep -F '(((((' hairpin.dbn
    - knotfold-tool draw hairpin.dbn -o hairpin.png

about:
  summary: RNA secondary structure prediction, pseudoknots included
  license: MIT
  license_family: MIT
  license_file: LICENSE

extra:
  identifiers:
    - doi:10.1038/s42003-024-05952-w
