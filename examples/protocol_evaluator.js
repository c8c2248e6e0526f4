// Single-person PCKh behind the JSON-lines protocol of docs/protocol.md. It needs only Node.js.
//
//   mpii check --exec "node examples/protocol_evaluator.js"

const readline = require("node:readline");

const SCORED = [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14, 15, 8, 9];

// The protocol writes NaN as null, and infinities as the strings that Number() reads.
const number = (value, ifNull = NaN) => (value === null ? ifNull : Number(value));
const length = (dx, dy) => Math.sqrt(dx * dx + dy * dy);

// One person's errors in head sizes. A missing prediction is infinitely far away.
function distances(gt, pred, box) {
  const [x1, y1, x2, y2] = box.map((value) => number(value));
  const headSize = 0.6 * length(x2 - x1, y2 - y1);
  const error = (joint, axis) => number(pred[joint][axis], Infinity) - number(gt[joint][axis]);
  return gt.map((_, joint) => length(error(joint, 0), error(joint, 1)) / headSize);
}

// The percentage of correct joints. A NaN distance is not counted.
function pckh(people, joints, threshold = 0.5) {
  const counted = people.flatMap((person) => joints.map((joint) => person[joint])).filter((d) => !Number.isNaN(d));
  return (100 * counted.filter((d) => d <= threshold).length) / counted.length;
}

function score({ gt, pred, head_box }) {
  const people = gt.map((truth, index) => distances(truth, pred[index], head_box[index]));
  return {
    total: pckh(people, SCORED),
    joints: SCORED.map((joint) => pckh(people, [joint])),
    upper_body: pckh(people, [10, 11, 12, 13, 14, 15]),
    at: { 0.1: pckh(people, SCORED, 0.1) },
  };
}

// JSON.stringify writes NaN as null.
const send = (message) => console.log(JSON.stringify(message));

send({ protocol: 1, name: "javascript-example", version: "1.0", tasks: ["single"] });
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  send({ id: request.id, result: score(request) });
});
