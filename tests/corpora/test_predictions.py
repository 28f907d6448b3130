"""`score` finds the system's answers and their rows, says which it found, or refuses."""

from pathlib import Path

import pytest

from support.files import headline, save
from support.tables import workbook

ANSWERS = ["11", "12", "13", "14"]


@pytest.fixture
def score(numfill):
    def call(content, *arguments, code=0, **gold_columns):
        """In `content`, a space parts the lines, and `~` stands for a space."""
        gold = [
            headline(n, ans=answer, **{name: ids[n] for name, ids in gold_columns.items()})
            for n, answer in enumerate(ANSWERS)
        ]
        if isinstance(content, str):
            content = f"{content}\n".replace(" ", "\n").replace("~", " ").encode()
        Path("answers").write_bytes(content)
        result = numfill(
            "score", "answers", save("gold.json", gold), "--json", *arguments, code=code
        )
        if code:
            return result.err
        (line,) = result.rows
        return line["correct"], line["column"], line["id_column"], result.err

    return call


def beside(header, first, second):
    return " ".join([header, *(f"{a},{b}" for a, b in zip(first, second, strict=True))])


WRONG, ONE_RIGHT, SURE = ["99"] * 4, ["11", "9", "9", "9"], ["0.9"] * 4


@pytest.mark.parametrize(
    "name",
    [
        "model_pred",
        "yPred",
        "Predicted~Answer",
        "pred_seed1",
        "predicted_count",
        "llm_answer",
        "answer",
    ],
)
def test_the_gold_answers_beside_a_systems_are_not_scored(score, name):
    assert score(beside(f"ans,{name}", ANSWERS, ONE_RIGHT))[:2] == (1, name.replace("~", " "))


@pytest.mark.parametrize("answers", ["answer", "pred", "model_pred"])
@pytest.mark.parametrize(
    "detail", ["pred_certainty", "pred_prob", "PredScore", "prediction_time_s", "gold_answer"]
)
@pytest.mark.parametrize("given", [ANSWERS, ONE_RIGHT])
def test_a_detail_of_a_prediction_is_never_scored(score, answers, detail, given):
    correct = len(set(given) & set(ANSWERS))
    assert score(beside(f"{detail},{answers}", SURE, given))[:2] == (correct, answers)


@pytest.mark.parametrize(
    ("names", "first"),
    [
        (("ans", "gpt4"), ANSWERS),
        (("answer", "response"), ANSWERS),
        (("ans", "output"), ONE_RIGHT),
        (("ans", "text"), ANSWERS),
        (("pred_a", "pred_b"), ONE_RIGHT),
        (("pred", "base_pred"), ONE_RIGHT),
        (("answer", "pred_b"), ONE_RIGHT),
    ],
)
def test_real_ambiguity_is_refused_until_a_column_is_named(score, names, first):
    content = beside(",".join(names), first, WRONG)
    error = score(content, code=2)
    assert all(f"`{name}`" in error for name in names) and "--column" in error
    assert score(content, "--column", names[1].upper())[:2] == (0, names[1].upper())


def test_columns_of_any_name_can_be_named(score):
    content = "Results,~May k;out 1;12 0;11 3;9 2;13"
    assert "--column" in score(content, code=2)
    assert score(content, "--column=out", "--id-column=k")[:3] == (3, "out", "k")
    assert "found no header row with `output`" in score(content, "--column=output", code=2)
    assert "has no column 'key'" in score(content, "--column=out", "--id-column=key", code=2)


def test_it_always_says_what_it_used(score):
    assert score("ID,Pred 0,11 1,12 2,13 3,9")[3] == (
        "answers: answers from column `Pred`, matched to the gold rows by `ID`\n"
    )
    assert "from each line, matched to the gold rows by position" in score("11 12 13 9")[3]
    assert "`ans` may be a copy of the gold answers" in score("ans 11 12 13 14")[3]


@pytest.mark.parametrize("name", ["row_id", "questionid", "row_number", "idx", "Unnamed:~0", ""])
def test_a_column_of_the_gold_rows_ids_is_used(score, name):
    assert score(f"{name},Pred 2,13 0,11 3,14 1,12")[:3] == (4, "Pred", name.replace("~", " "))


def test_ids_are_looked_up_in_the_gold_column_of_their_name(score):
    assert score("row_id,Pred 0,14 1,13 2,12 3,11", row_id=[3, 2, 1, 0])[0] == 4
    assert score("k,Pred d,14 c,13 b,12 a,11", "--id-column=k", k="abcd")[0] == 4
    assert score("uid,Pred d,14 c,13 b,12 a,11", id="abcd")[0] == 4


def test_two_ways_to_match_are_refused(score):
    content = "index,row_id,Pred 1,3,14 0,2,13 2,1,12 3,0,11"
    assert "--id-column" in score(content, code=2)
    assert score(content, "--id-column=row_id")[0] == 4


@pytest.mark.parametrize(
    ("content", "gold_ids", "warning"),
    [
        ("ID,Pred 1,11 2,12 5,13 9,14", {}, "`ID` is ignored"),
        ("doc_id,Pred x,11 y,12 z,13 z,14", {}, "`doc_id` is ignored"),
        (",Pred 0,11 1,12 2,13 3,14", {"id": [3, 2, 1, 0]}, "so they are ignored"),
        ("11 12 13 14", {"id": "abcd"}, "the gold rows' ids, so they are ignored"),
        ("Pred 11  12 13 14", {}, "row 3: this is empty, and is taken for spacing"),
    ],
)
def test_matching_by_position_warns_of_what_it_ignores(score, content, gold_ids, warning):
    correct, _, id_column, log = score(content, **gold_ids)
    assert (correct, id_column, warning in log) == (4, None, True)


@pytest.mark.parametrize(
    "content",
    [
        'Pred 11 "" 13 14',
        "Pred 11  13 14  ",
        'Pred 11 12 13 ""',
        "Pred,conf 11,1 , 13,1 14,1",
        "Pred  11  12 13  9",
        '[{"pred":11},{},{"pred":13},{"pred":14}]',
        workbook([["Pred"], [11], [], [13], [14]]),
        "11 prediction~failed 13 14",
        "11 12 answer 14",
        "prediction~failed 12 13 14",
        "no~answer 12 13 14",
        "no_answer 12 13 14",
        "Sorry,~no~answer 12 13 14",
        "[11,null,13,14]",
        "Predictions id,Pred 0,11 1, 2,13 3,14",
        "Results,~model~predictions id,Pred 0,11 1, 2,13 3,14",
        workbook([["Predictions"], ["id", "Pred"], [0, 11], [1], [2, 13], [3, 14]]),
        workbook([["Pred"], [11], [12], [13], [""]]),
    ],
    ids=lambda content: content[:20] if isinstance(content, str) else "xlsx",
)
def test_a_missing_answer_keeps_its_place(score, content):
    assert score(content)[0] == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("7 8 pred 11 12 13 14", "holds 7 answers"),
        ("Pred 11 12 13", "holds 3 answers"),
        ("1.~11 2.~12 3.~13 4.~14", "line 1: nothing shows which number"),
        ("Guess 11 12 13 14", "--column"),
        (",row_id,Pred 0,3,11 1,1,12 2,4,13 3,2,14", "by `row_id`, its rows are not in"),
        ("story,Pred 3,11 1,12 0,13 2,14", "by `story`, its rows are not in"),
        (
            "cloze,Pred Farm~Sells~[MASK]~Tons,11 Other~____,12 ,13 ,14",
            "row 3: its headline is not",
        ),
        ("pred_prob,x 0.1,1 0.2,1 0.3,1 0.4,1", "--column"),
    ],
)
def test_no_line_is_swallowed_to_make_the_count_fit(score, content, cause):
    assert cause in score(content, code=2)


def test_a_likely_column_is_refused_beside_one_that_is_far_more_often_right(score):
    assert "(`pred_ms`, `output`)" in score(beside("output,pred_ms", ANSWERS, WRONG), code=2)
    assert "`ms` may hold answers too" in score(beside("ms,pred_t5", WRONG, ONE_RIGHT))[3]


@pytest.mark.parametrize(
    "form",
    [
        "Farm~Sells~{}~Tons",
        "In~2020,~Farm~Sells~**{}**~Tons",
        "Answer:{}",
        "Sure,~the~answer~is~{}.",
        "<think>Not~3.</think>{}",
    ],
)
def test_an_answer_is_read_from_a_chat_reply_or_a_whole_headline(score, form):
    correct, _, _, log = score(" ".join(map(form.format, ["11", "12", "13", "9"])))
    assert (correct, "4 answers were read from text" in log) == (3, True)


def test_a_gold_file_may_hold_one_answer_a_line(numfill):
    Path("gold.txt").write_text("1,500\r\n9/11\r\n7\r\n\r\n")
    Path("a.txt").write_text("1,500\nOf 3 dates, **9/11**\n8\n")
    (line,) = numfill("score", "a.txt", "gold.txt", "--json").rows
    assert (line["correct"], line["total"], line["by_headline"]) == (2, 3, {})
    assert "A: 0.667" in numfill("compare", "a.txt", "a.txt", "--gold", "gold.txt").out
    Path("b.txt").write_text("3 Men Fined $1,500\n9/11\n7\n")
    assert "nothing shows which" in numfill("score", "b.txt", "gold.txt", code=2).err
    Path("gold.txt").write_text("1\n\n3\n")
    assert "gold.txt, line 2" in numfill("score", "a.txt", "gold.txt", code=2).err


def test_a_system_that_is_nearly_perfect_is_not_taken_for_the_gold_column(numfill):
    gold = save("gold.json", [headline(n, ans=str(n)) for n in range(100)])
    rows = [{"ans": n, "model_answer": max(n, 2)} for n in range(100)]
    assert numfill("score", save("a.json", rows), gold, "--json").rows[0]["correct"] == 98


def test_answers_that_became_floats_are_pointed_out(score):
    correct, _, _, log = score("Pred 11.0 12.0 9.0 14")
    assert (correct, "2 answers are wrong only by a last `.0`" in log) == (1, True)


def test_compare_takes_its_columns_after_the_files_name(numfill):
    gold = save("gold.json", [headline(0, ans="11"), headline(1, ans="12")])
    Path("both.csv").write_text("k,old,new\n1,9,12\n0,9,11\n")
    systems = [f"both.csv#answer={name}#id=k" for name in ("old", "new")]
    (result,) = numfill("compare", *systems, "--gold", gold, "--json").rows
    assert (result["a"]["correct"], result["b"]["correct"]) == (0, 2)
