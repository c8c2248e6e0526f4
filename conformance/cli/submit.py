"""`mpii submit`"""

from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options
from conformance.scoring import in_groups, submissions
from conformance.terminal import show_problems, show_progress
from matlab_eval.files import FILE_NAMES
from mpii_ref.errors import InputError, about, counted, printable
from mpii_ref.io import load_truth, read_predictions, require_writable


def command(
    release: Annotated[
        Path,
        typer.Argument(
            metavar="RELEASE", help="mpii_human_pose_v1_u12_1.mat. For --check, test.json will do."
        ),
    ],
    pred: Annotated[
        Path | None, typer.Argument(metavar="PRED", help="Test-set predictions, or a submission to check.")
    ] = None,
    task: options.Task = "single",
    groups: options.Groups = None,
    origin: options.Origin = 1,
    joints: options.Joints = None,
    output: Annotated[Path | None, options.file("Where to write. By default, the official name.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Check an existing submission. Exit 1 if there is any warning.")
    ] = False,
    export_groups: Annotated[
        Path | None, options.file("Only write each test group's box and scale, as CSV.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Make or check a submission file for the test set. Poses that miss their people need --force."""
    if export_groups and (pred or check or output):
        raise InputError("--export-groups is a step of its own. Give it only RELEASE and --groups.")
    if check and (output or origin != 1):
        raise InputError("--check takes the file as it is, and writes none. Leave out --output and --origin.")
    if not (pred or export_groups):
        raise InputError("give the predictions after RELEASE, or give --export-groups.")
    target = export_groups or output or Path(FILE_NAMES[task]["pred"])
    if not check:
        require_writable(target, [release, pred, groups], force=force, report=bool(export_groups))

    truth = load_truth(release, groups=groups, progress=show_progress)
    submissions.require_test_people(truth, "multi" if export_groups else task)
    if pred is None:
        count = submissions.export_groups(truth, target, origin)
        print(printable(f"wrote {target}: {counted(count, 'group')}"))
        return

    predictions = read_predictions(pred, origin, show_progress, options.joint_ids(joints))
    with about(pred):
        if check and predictions.form != "submission" and truth.release:
            raise InputError(
                "it holds arrays, which the organisers cannot read. Leave out --check to convert it."
            )
        if not check and predictions.form == "submission":
            raise InputError("it is a submission already. Give --check to check it.")
    if task == "multi":
        predictions = in_groups(truth, predictions, "test")
    review = submissions.review(truth, predictions, task)
    show_problems(pred, problems := review.problems + review.broken)
    if check:
        verdict = counted(len(problems), "warning") if problems else "no problem found"
        print(printable(f"{pred}: {review.summary}, {verdict}"))
        if truth.release is None and predictions.form == "submission":
            print("Only RELEASE can show whether the unscored people are in their places too.")
        raise typer.Exit(1 if problems else 0)
    if truth.release is None:
        with about(release):
            raise InputError(
                f"the rows fit its {review.summary}, but the organisers' code needs an entry for every test "
                "image, with the unscored people in their places too (S2), and only RELEASE tells those. To "
                "write the submission, put mpii_human_pose_v1_u12_1.mat first."
            )
    if review.broken and not force:
        with about(pred):
            raise InputError(
                "its poses look broken, and MPII allows few submissions, so nothing was written. Mend them, "
                "or give --force."
            )
    submissions.write_submission(truth, predictions, task, target)
    doubt = ", though they look broken" if review.broken else ""
    print(printable(f"wrote {target}: {review.summary}{doubt}"))
