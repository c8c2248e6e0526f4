"""Single-person PCKh behind the JSON-lines protocol of docs/protocol.md. It needs only Python.

mpii check --exec "python3 examples/protocol_evaluator.py"
"""

import json
import math
import sys

SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9]


def number(value, if_null=math.nan):
    """The protocol writes NaN as null, and infinities as the strings that `float` reads."""
    return if_null if value is None else float(value)


def head_size(box):
    x1, y1, x2, y2 = map(number, box)
    return 0.6 * math.sqrt((x2 - x1) * (x2 - x1) + (y2 - y1) * (y2 - y1))


def distance(truth, guess, size):
    """The error in head sizes. A missing prediction is infinitely far away."""
    dx, dy = (number(guess[axis], if_null=math.inf) - number(truth[axis]) for axis in (0, 1))
    error = math.sqrt(dx * dx + dy * dy)
    return error / size if size else error * math.inf  # As in IEEE division, 0/0 is NaN.


def pckh(people, joints, threshold=0.5):
    """The percentage of correct joints. A NaN distance is not counted."""
    counted = [person[joint] for person in people for joint in joints if not math.isnan(person[joint])]
    return 100 * sum(each <= threshold for each in counted) / len(counted) if counted else None


def score(request):
    people = [
        [distance(truth, guess, head_size(box)) for truth, guess in zip(gt, pred, strict=True)]
        for gt, pred, box in zip(request["gt"], request["pred"], request["head_box"], strict=True)
    ]
    return {
        "total": pckh(people, SCORED),
        "joints": [pckh(people, [joint]) for joint in SCORED],
        "upper_body": pckh(people, range(10, 16)),
        "at": {"0.1": pckh(people, SCORED, 0.1)},
    }


def send(message):
    print(json.dumps(message, allow_nan=False), flush=True)


if __name__ == "__main__":
    send({"protocol": 1, "name": "python-example", "version": "1.0", "tasks": ["single"]})
    for line in sys.stdin:
        request = json.loads(line)
        send({"id": request["id"], "result": score(request)})
