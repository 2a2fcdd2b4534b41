# What building and testing gtc need, from conda-forge. See docs/guides/install.md.
name: gtc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - patchelf
  - pkg-config
  - antlr=4.13.1
  - antlr-cpp-runtime=4.13.1
  - cli11<2.5  # later versions split a --regex in brackets into a list
  - expat
  - graphviz
  - howardhinnant_date
  - libz3
  - llvmdev=19
  - pugixml
  - re2
  - simdjson
  - sqlite
  - tomlplusplus
  - zlib
  - zstd
  # Only the tests need these.
  - catch2
  - clangxx=19
  - git
  - groff
  - make
  - mosquitto
  - nodejs
  - plantuml
  - pytest
  - python
  - rapidcheck
  - zsh
