# Copy to .github/workflows/mpii.yml in your evaluator's repository.
name: MPII conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      # Set this repository variable to the suite's git URL and a commit: git+https://...@COMMIT
      - run: pip install "$SUITE"
        env:
          SUITE: ${{ vars.MPII_CONFORMANCE_URL }}
      - run: mpii check my_eval.py:pckh --baseline mpii-baseline.json --markdown mpii.md --html mpii.html
      - if: always() && hashFiles('mpii.md') != ''
        run: cat mpii.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: mpii-report
          path: mpii.html
