"""Numbers as logs and papers write them."""

import pytest

from conformance.verifying.text import read_rows

KEYS = ["head", "shoulder", "elbow", "wrist", "hip", "knee", "ankle", "total"]
NUMBERS = "96.8 95.2 89.1 84.2 87.0 83.2 80.4 88.4"
ROW = dict(zip(KEYS, map(float, NUMBERS.split()), strict=True))
HEADINGS = "Head Shoulder Elbow Wrist Hip Knee Ankle Mean"


def joined(mark, words=NUMBERS):
    return words.replace(" ", mark)


def read(text):
    return [{key: each.value for key, each in row.numbers.items()} for row in read_rows(text.split("\n"))]


@pytest.mark.parametrize(
    "text",
    [
        f"| Arch | {joined(' | ', HEADINGS)} |\n|---|:-:|\n"
        f"| [**ours**](http://a.b/1.5) | **{joined('** | **')}** |",
        f"2020-01-01 10:00:00,123 | Arch | {joined(' | ', HEADINGS)} |\n"
        f"2020-01-01 10:00:00,124 | a | {joined(' | ')} |",
        f'Method,Params,{joined(",", HEADINGS)},GFLOPs\n"Sun, et al.",28.5,{joined(",")},9.5',
        f"Rank,Method,{joined(',', HEADINGS)}\n1,ours,{joined(',')}",
        f"Method;{joined(';', HEADINGS)}\nours;{joined(';').replace('.', ',')}",
        f"Method\t{joined(chr(9), HEADINGS)}\nours\t{joined(chr(9))}",
        f"Method,{joined(',', HEADINGS)}\nours\t| large,{joined(',')}",
        f"# {joined(',', HEADINGS)}\n" + ",".join(f"{value:.18e}" for value in ROW.values()),
        f"  {joined(' , ', HEADINGS)} , \nours , {joined(' , ')}",
        f"Method & AP & AR & {joined(' & ', HEADINGS)} \\\\\nours & 62.6 & 70.1 & {joined(' & ')} \\\\",
        f"<tr><th>{joined('</th><th>', HEADINGS)}</th></tr>\n<tr>\n<td rowspan='2'>ours</td>\n<td><b>"
        + joined("</b></td>\n<td align='center'>")
        + "</td>\n</tr>",
        f"Head,   Shoulder, Elbow,  Wrist,   Hip ,     Knee  , Ankle ,  Mean\n{joined('  ')}",
        f"Method #Params Hea. Sho. Elb. Wri. Hip Kne. Ank. Total\nNewell et al. [40] 25.6 {NUMBERS}",
        f"Method Hea Sho Elb Wri Hip Kne Ank Avg. Input size FLOPs (G)\n"
        f"Wei et al. (2016) {NUMBERS} 256x256 9.5",
        f"Method\n{joined(chr(10), HEADINGS)}\nOurs\n{joined(chr(10))}",
        f"Method {HEADINGS}\nours {joined(' ± 0.1 ')} (+0.3)",
        "\\begin{tabular}{l|c}\\toprule\n"
        "Method & \\textbf{Head} & Sho. & Elb. & Wri. & Hip & Knee & Ank. & PCKh@0.5 $\\uparrow$\\\\\n"
        f"\\midrule\n% old & {joined(' & ').replace('8', '7')} \\\\\n"
        f"Sun~\\etal~\\cite{{sun2019,a}}$^\\dagger$ & {{\\bf 96.8}} & $\\mathbf{{95.2}}$ & "
        f"\\underline{{89.1}} &\n"
        "\\textcolor{red}{84.2} & 87.0\\% & 83.2$_{\\pm 0.1}$ & 80.4$^{*}$ & \\textbf{88.4} \\\\ \\hline",
        str(dict(zip(HEADINGS.split(), ROW.values(), strict=True))),
        "OrderedDict([" + ", ".join(f"('{key}', np.float64({value}))" for key, value in ROW.items()) + "])",
        "\n".join(f"\x1b[1m{key.title():10}\x1b[0m {value}%" for key, value in ROW.items()),
        "part   n   PCKh\n" + "\n".join(f"{key}  5864  {value}" for key, value in ROW.items()),
        "Epoch(test) [93/93] "
        + "  ".join(f"{key.title()} PCK: {value / 100:.3f}" for key, value in ROW.items()),
    ],
)
def test_a_row_in_each_style(text):
    assert read(text) == [pytest.approx(ROW)]
    assert not any(row.is_multi for row in read_rows(text.split("\n")))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("PCKh@0.5: 88.43", {"total": 88.43}),
        ("12/30 05:10:49 train.py INFO Epoch 3/10 val PCKh 88.43 loss 0.001", {"total": 88.43}),
        ("PCKh @ 0.5 on 2958 people is 88.43 %", {"total": 88.43}),
        ("pckh_0.5=0.8843, pckh_0.1=0.2159", {"total": 88.43, "at.0.1": 21.59}),
        ("Mean: 88.43  Mean@0.1: 21.59  AUC: 0.565", {"total": 88.43, "at.0.1": 21.59, "auc": 56.5}),
        ("threshold=0.2 PCKh=50.1", {"at.0.2": 50.1}),
        ("PCKh 0.8843 loss 0.0012", {"total": 88.43}),
        ("Scored with PCKh=0.5\n\nloss 0.5 PCKh=0.5: 88.43", {"total": 88.43}),
        ("| Arch | Mean | Mean 0.1 |\n| a | 88.43 | 21.59 |", {"total": 88.43, "at.0.1": 21.59}),
        ("joint\tPCKh\n" + "".join(f"{at}\t80.1\n" for at in range(16)) + "total\t88.43", {"total": 88.43}),
        ("[rank 0] Mean PCKh: 88.43", {"total": 88.43}),
        ("Eval Accuray 0.8843", {"total": 88.43}),
        (f"PCKh {NUMBERS}\nOverall PCKh: 88.43", {"total": 88.43}),
        ("88.43 PCKh", {"total": 88.43}),
        ("33983/38430 = 0.8843", {"total": 88.43}),
        ("PCKh (visible only): 92.10\nPCKh: 88.43\nPCKh@0.6: 91.0\ntotal time: 3.5", {"total": 88.43}),
        ("Test: [10/93] Accuracy 0.9 (0.8)\nbatch 3 PCKh 80.1\nmean: 3.2\nPCKh 88.43", {"total": 88.43}),
        ("rank: 80.1, l_knee: 83.0, neck: 97.7, head: 95.9", None),
    ],
)
def test_labelled_numbers(text, numbers):
    joints = {
        "joints.right_ankle": 80.1,
        "joints.left_knee": 83,
        "joints.upper_neck": 97.7,
        "joints.head_top": 95.9,
    }
    assert read(text) == [pytest.approx(numbers or joints)]


def test_columns_at_another_threshold_are_not_those_at_a_half():
    assert read(f"PCKh@0.1\nMethod {HEADINGS}\nours {NUMBERS}") == [{"at.0.1": 88.4}]


def test_a_spoilt_cell_does_not_hide_its_row_and_the_name_may_come_last():
    (row,) = read_rows([f"{joined(',', HEADINGS)},Method", f"{joined(',').replace('88.4', '#REF!')},ours"])
    assert (row.name, list(row.numbers)) == ("ours", KEYS[:-1])


def test_a_link_in_an_html_table_is_named_by_its_text():
    head = f"<tr><th>Method</th><th>{joined('</th><th>', HEADINGS)}</th></tr>"
    body = f'<tr><td><a href ="https://a.b/1902.09212">ours</a></td><td>{joined("</td><td>")}</td></tr>'
    assert [row.name for row in read_rows([head, body])] == ["ours"]


def test_a_tables_headings_are_not_the_title_of_the_next():
    table = f"| Arch | {joined(' | ', HEADINGS)} | Mean@0.1 |\n|---|\n| a | {joined(' | ')} | 21.6 |\n"
    assert read(2 * table) == 2 * [pytest.approx(ROW | {"at.0.1": 21.6})]
