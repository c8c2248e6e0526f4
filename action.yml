name: MPII conformance
description: Gate an MPII Human Pose evaluator, or verify the numbers that an evaluation prints.
inputs:
  evaluator:
    description: What mpii check takes, such as my_eval.py:pckh or a folder. Give this or command.
  baseline:
    description: For evaluator, the file of known failures. Without it, the evaluator must conform.
  command:
    description: The evaluation to run under mpii verify. It is split into words, and no shell runs it.
  truth:
    description: For command, the file of labels to judge against.
  options:
    description: Further options of mpii check or mpii verify, such as --output total.
  working-directory:
    description: The folder to run in.
    default: .
runs:
  using: composite
  # No input is pasted into a script. Each reaches the program in a variable.
  steps:
    # The job's own Python and packages stay as they are, since the evaluation needs them.
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/mpii-conformance"
        "$RUNNER_TEMP/mpii-conformance/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_EVALUATOR: ${{ inputs.evaluator }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TRUTH: ${{ inputs.truth }}
        INPUT_OPTIONS: ${{ inputs.options }}
      run: |
        "$RUNNER_TEMP/mpii-conformance/bin/python" -I "$GITHUB_ACTION_PATH/tools/action.py"
