# Copy to .github/workflows/mpii.yml in your evaluator's repository.
# For OWNER and COMMIT, put the account that you get the suite from, and a commit of it.
name: MPII conformance
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/mpii-conformance@COMMIT
        with:
          evaluator: my_eval.py:pckh
          baseline: mpii-baseline.json
          options: --html mpii.html
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: mpii-report
          path: mpii.html
