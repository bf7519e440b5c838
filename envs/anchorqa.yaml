# For sites that deploy with conda. From the repository's root:
#   conda env create --file envs/anchorqa.yaml
name: anchorqa
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable ..
