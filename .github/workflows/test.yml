name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: ubuntu-latest, python: "3.11"}
          - {system: ubuntu-latest, python: "3.x"}
          - {system: macos-latest, python: "3.x"}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends texlive-latex-recommended
      - if: runner.os == 'macOS'
        run: brew install libomp  # for LightGBM and XGBoost
      - run: make test
      - if: matrix.python == '3.11'
        run: make test-oldest

  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    defaults:
      run: {shell: bash}
    env:
      PYTHONUTF8: "1"  # the tests read and write their own files without naming an encoding
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - run: pip install -e ".[dev]"
      # The checkout and the temporary folder are on different drives.
      - run: imbx run configs/paper.yaml --out "$LOCALAPPDATA/results"
      - run: imbx verify "$LOCALAPPDATA/results/paper" configs/published/paper.csv
      # Left out: the tests that send POSIX signals or set limits, and those that run shell examples.
      - run: >
          pytest -q -n auto --ignore tests/test_docs.py --ignore tests/runner/test_processes.py
          --ignore tests/runner/test_storage.py --ignore tests/runner/test_cluster.py
