"""Verdicts of the built-in model on short, model-written articles."""

import hashlib

import pytest

from numfill.filler import Filler, NumfillError
from support.files import lines

# An article, a headline with one quantity, and the reason that it must get.
CASES = """
The fund lost €8.2 billion. | Fund Loses €8.2bn | stated
The fund lost €8.2 million. | Fund Loses €8.2bn | scale
The fund lost €8,200. | Fund Loses €8M | scale
The plant employs 75 000 workers. | Plant Employs 75 Workers | scale
The plant employs 75 000 workers. | Plant Employs 75K | stated
The state seized Rs 40 lakh. | State Seizes Rs 4 Million | stated
The state seized Rs 40 lakh. | State Seizes Rs 40 Crore | scale
He fell 12 metres from the roof. | Man Falls 12m From Roof | stated
She lost the 400 meters in Oslo. | Champion Loses 400M | stated
Stamps now cost 85p. | Stamps Now Cost £0.85 | derived
Some 48,900 fans came. | 49,000 Fans Come | rounded
Some 48,900 fans came. | 50K Fans Come | rounded
Some 48,900 fans came. | 48K Fans Come | rounded
Some 48,900 fans came. | 40,000 Fans Come | absent
Some 48,900 fans came. | 48,912 Fans Come | absent
The blast killed 38 people. | Blast Kills 40 | absent
The blast killed 38 people. | Blast Kills About 40 | rounded
The blast killed 38 people. | Blast Kills Nearly 40 | rounded
The blast killed 38 people. | Blast Kills Over 30 | rounded
The blast killed 38 people. | Blast Kills at Least 40 | bound
The blast killed 42 people. | Blast Kills Nearly 40 | bound
The blast killed 42 people. | Blast Kills Fewer Than 40 | bound
The blast killed 42 people. | Blast Toll Tops 40 | rounded
The blast killed 38 people. | Blast Toll Tops 40 | bound
The blast killed 260 people. | Blast Kills More Than 100 | rounded
The blast killed 40 people. | Blast Kills More Than 40 | bound
The blast killed more than 40 people. | Blast Kills 40 | stated
The blast killed nearly 40 people. | Blast Kills 40+ | bound
The mayor was sued for a $5 million loan. | Mayor Sued Over $5M Loan | stated
The dam will cost between $4 and $6 billion. | Dam to Cost Up to $6B | stated
The dam will cost between $4 and $6 billion. | Dam to Cost at Least $6B | bound
The strike lasted 90 days. | Strike Ends After 3 Months | derived
The strike lasted a fortnight. | Strike Ends After 14 Days | derived
She was jailed for 18 months. | Woman Jailed for 1.5 Years | derived
She was jailed for 18 months. | Woman Jailed for 18 Years | unit
She was jailed for six months. | Woman Jailed for One Year | absent
The fire spread 10 miles. | Fire Spreads 16 km | derived
The fire spread 10 miles. | Fire Spreads 10 km | unit
The train reached 200 miles per hour. | Train Hits 200 mph | stated
The bank cut its rate by 25 basis points. | Bank Cuts Rate 0.25 Percentage Points | derived
The bank cut its rate by 25 basis points. | Bank Cuts Rate 25% | unit
It reached 40 degrees Celsius. | Heat Hits 104°F | derived
The flood displaced 60 families. | Flood Displaces 60% | unit
The yacht sold for 9 million euros. | Yacht Sells for $9M | unit
A fifth of pupils skip lunch. | 20% of Pupils Skip Lunch | derived
Some 51% of pupils skip lunch. | Half of Pupils Skip Lunch | derived
Some 15% of pupils skip lunch. | Half of Pupils Skip Lunch | absent
Some 66% of pupils skip lunch. | Two-Thirds of Pupils Skip Lunch | derived
One in four pupils skips lunch. | 25% of Pupils Skip Lunch | derived
Some three-quarters of voters stayed home. | 3 Quarters of Voters Stay Home | stated
The poet died in a hospital at age 91. | Poet Dead at 91 | stated
He got a two-year ban. | Player Gets One-Year Ban | absent
Police held 36 people. | Police Hold __36__ People | stated
Police held 36 people. | Three Dozen Held | stated
Police held 35 people. | Three Dozen Held | rounded
Police held 5 people. | Three Dozen Held | absent
About 250,000 people marched. | Quarter of a Million March | stated
Floods forced 6,000 people to flee. | Thousands Flee Floods | rounded
Floods forced 60 people to flee. | Thousands Flee Floods | absent
Three people died in the crash. | One Dead in Crash | absent
A man died in the crash. | 1 Dead in Crash | derived
A third victim has died. | Fifth Victim Dies | absent
It fell to minus 8 degrees. | Low of 8 Degrees | absent
Output fell 4% in May. | Output Change Is -4% | stated
The crash injured 14 people. | 14 Dead in Crash | misplaced
The fire destroyed 40 homes. | 40 Killed in Fire | misplaced
The fire hurt 14 people. Crews saved 61 cars. | Fire Hurts 61 People | misplaced
The crash killed 11 men and six boys. | Crash Kills 17 | derived
The vote is on June 9. | Vote Set for July 9 | unit
The bridge shuts on March 4. | Bridge Shuts on April 4 | unit
The shop shuts at 9pm. | Shop Shuts at 9am | unit
It reached 35C in Rome. | Rome Hits 35F | unit
The farm covers 1,280 acres. | Farm Covers 2 Square Miles | derived
The plant makes 3,000 megawatts. | Plant Makes 3 GW | derived
Cleaners earn $15 an hour. | Cleaners Earn $15 a Day | unit
The deal is worth C$8 million. | Deal Is Worth US$8M | unit
She was jailed for 30 months. | Woman Jailed for 3 Years | absent
The index rose to 9,950. | Index Crosses 10,000 | bound
Congress approved a $59.7 billion bill. | Congress Passes $60bn Bill | rounded
Congress approved a $90 billion bill. | Congress Passes $60bn Bill | absent
Eight out of 10 vets agree. | 8% of Vets Agree | unit
Inflation fell from 3.9% to 3.2%. | Inflation Falls to 3.9% | misplaced
Revenue rose 12% last quarter. | Revenue Falls 12% | contradicted
The mill made a profit of $4 million. | Mill Posts $4M Loss | contradicted
Senators rejected the $9 billion plan. | Senate Approves $9B Plan | contradicted
Sales rose 4% in May and 7% in June. | June Sales Rise 4% | misplaced
Sales rose 4% in May and 7% in June. | June Sales Rise 7% | stated
Orla Foods cut 300 jobs, and Brant Steel 120. | Brant Steel Cuts 300 Jobs | misplaced
Visits rose from 40,000 to 81,000. | Visits Double | derived
Visits rose from 40,000 to 81,000. | Visits Triple | absent
Profit fell from $80 million to $40 million. | Profit Halves | derived
Profit fell 12% last year. | Profit Halves | absent
Profit doubled last year. | Profit Doubles | stated
The chain will shut its shops in Leeds, York and Derby. | Chain to Shut 3 Shops | derived
The chain will shut its shops in Leeds, York and Derby. | Chain to Shut 5 Shops | absent
Each tablet holds 60 mg of the drug. | Tablet Holds 60 g of Drug | unit
The clerk was robbed. | Robbers hit shop at Seven Dials | name
The virus is spreading. | COVID-19 Spreads | name
The shop never shuts. | Shop Opens 24/7 | name
The fare rose by 30 cents. | Fare Rises $30 | unit
It was fined 4 million Danish kroner. | Firm Fined SEK 4M | unit
It was fined 4 million Danish kroner. | Firm Fined DKK 4M | stated
The shop shuts at 21:15. | Shop Shuts at 9:15pm | stated
The shop shuts at a quarter to ten at night. | Shop Shuts at 9:15pm | absent
The baby weighed 6 pounds, 4 ounces. | Baby Weighs 6.25lb | stated
The race took 3 hours and 40 minutes. | Race Takes 40 Minutes | absent
The mill closed in 1974. | Mill Closed in the '70s | rounded
It broke even in fiscal 2031. | It Broke Even in FY31 | stated
Sales grew from $40 million to $50 million. | Sales Up 25% | derived
Sales grew from $40 million to $50 million. | Sales Up 35% | absent
The rate rose from 3% to 5%. | Rate Up 2 Percentage Points | derived
A third of the 900 staff will go. | 300 Staff to Go | derived
Three friends will split a $900 prize. | Friends Get $300 Each | derived
Sales doubled last year. | Sales Up 100% | derived
It paid €15m for the land and $8m for the mill. | It Paid $23m for Land and Mill | absent
It paid $15m for the land and $8m for the mill. | It Paid $23m for Land and Mill | derived
Debris from Flight 370 was found. | Flight 370 Debris Found | name
Debris from Flight 370 was found. | Flight 307 Debris Found | absent
"""


pytestmark = pytest.mark.usefixtures("builtin_cache")


@pytest.fixture(scope="module")
def filler():
    with Filler() as opened:
        yield opened


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_reasons(filler, case):
    news, headline, reason = case.split(" | ")
    (verdict,) = filler.check(news, headline)
    assert verdict.reason == reason, verdict.explanation
    assert verdict.supported == (reason in ("stated", "rounded", "derived", "name"))
    assert headline[verdict.start : verdict.end] == verdict.number
    assert all(news[each.start : each.end] == each.text for each in verdict.evidence)
    assert 0.5 <= verdict.confidence <= 0.99


# An article, a headline, and that headline mended, or nothing if no fix may be offered.
FIXES = """
He was jailed for six months. | Man Jailed for 6 Years | Man Jailed for 6 Months
He got a six-month term. | man gets 6-year term | man gets 6-month term
The bridge will cost $40 million. | Bridge to cost £40m | Bridge to cost $40m
The bridge will cost £2.5 billion. | Bridge to cost £2.5m | Bridge to cost £2.5bn
Repairs will cost $48,700. | Repairs Will Cost $48.7M | Repairs Will Cost $48.7K
Repairs will cost $48,700. | REPAIRS WILL COST $48.7 MILLION | REPAIRS WILL COST $48,700
The fire hurt 4 people. | Fire Hurts Nine People | Fire Hurts Four People
The fire hurt 1400 people. | Fire Hurts 2,300 People | Fire Hurts 1,400 People
She won her 21st title. | She Wins 12th Title | She Wins 21st Title
Police found an 8-year-old boy. | Police Find a 6-Year-Old Boy | Police Find an 8-Year-Old Boy
Some 4,900 fans came. | More Than 5,000 Fans Come | Nearly 5,000 Fans Come
Some 30% of pupils skip lunch. | Half of Pupils Skip Lunch | 30% of Pupils Skip Lunch
The fire hurt 4 people and cost $2 million. | Fire Hurts 9, Costs $3M | Fire Hurts 4, Costs $2M
Growth was -0.4%. | Growth at -4% | Growth at -0.4%
The fee is €40. | Fee Is **$40** | Fee Is **€40**
The yacht costs $2.4 million. | <b>Yacht Costs $500</b>K | <b>Yacht Costs $2.4M</b>
The firm cut 25 jobs. | UPDATE 3-Firm cuts 52 jobs | UPDATE 3-Firm cuts 25 jobs
The cod weighed 8lb 3oz. | Cod Weighs 8lb 9oz | Cod Weighs 8lb 3oz
Oil closed at $101. | Oil Falls Below $100 |
The yacht costs $2.4 million. | Yacht Costs $500K | Yacht Costs $2.4M
Three in four couples stay wed. | 3 in 5 Couples Stay Wed | 3 in 4 Couples Stay Wed
One man died in the crash. | 3 Men Die in Crash |
The crash injured 14 people. | 9 Dead in Crash |
Revenue rose 12%, and costs fell. | Revenue Falls 12% |
The conductor, who made 200 records in 30 halls, has died. | Conductor Dies at 83 |
"""


@pytest.mark.parametrize("case", FIXES.strip().splitlines())
def test_fixes(filler, case):
    news, headline, fixed = (part.strip() for part in case.split("|"))
    verdicts = filler.check(news, headline)
    assert not all(each.supported for each in verdicts)
    assert {each.fixed_headline for each in verdicts} - {None} == ({fixed} if fixed else set())


def test_explanations(filler):
    news = "(May 2, 2021) He was jailed for six months in 1991. He had stolen 29,800 eggs."
    news += " Egg prices rose 12%."
    expected = {
        "Man Jailed for 6 Years": "The article says six months, not years.",
        "Man Stole 30K Eggs": "The article says 29,800 eggs, which rounds to 30K eggs.",
        "Man Was Jailed 30 Years Ago": "It follows from the article's date and 1991.",
        "Man Fined $75": "The article does not give $75 for this.",
        "Egg Prices Fall 12%": "The article gives 12% for a rise.",
    }
    assert {each: filler.check(news, each)[0].explanation for each in expected} == expected


@pytest.mark.parametrize(
    "headline",
    [
        "No One Hurt in First Test",
        "One of the Twins Is a Top Chef",
        "Boss Spends Millions on Gifts",
        "Baker Doubles Down on Rye",
    ],
)
def test_loose_talk_gets_no_verdict(filler, headline):
    assert filler.check("The bakery opened 12 shops in 2019.", headline) == []


@pytest.mark.parametrize(
    ("news", "headline", "supported"),
    [
        ("Hull beat Leeds 3-1.", "Leeds Lose 1-3 to Hull", True),
        ("Hull beat Leeds 3-1, after leading 2-0.", "Hull Win 2-1", False),
        ("It passed by 52 votes to 48.", "Bill Passes 52-48", True),
        ("Lee has 52% in the poll, against 44% for Roy.", "Lee Leads 52-44", True),
        ("Some 20% of adults smoke.", "1 in 5 Adults Smoke", True),
        ("Some 40% of adults smoke.", "1 in 5 Adults Smoke", False),
        ("It will cost $5 million to $7 million.", "It Will Cost $5-7M", True),
    ],
)
def test_two_numbers_that_are_one_claim(filler, news, headline, supported):
    verdicts = filler.check(news, headline)
    assert (len(verdicts), all(each.supported for each in verdicts)) == (2, supported)


@pytest.mark.parametrize(
    ("news", "headline"),
    [
        ("Two people were killed and nine injured.", "Nine Killed, Two Injured"),
        ("Police arrested 12 and seized 30 knives.", "30 Arrested, 12 Knives Seized"),
    ],
)
def test_numbers_that_have_changed_places(filler, news, headline):
    assert "misplaced" in [each.reason for each in filler.check(news, headline)]


@pytest.mark.parametrize(
    ("headline", "passes"),
    [
        ("Revenue Falls 12%, Profit Up 5%", [False, True]),
        ("Revenue Up 12%, Profit Falls 5%", [True, False]),
        ("Revenue rose 12% to $95 million.", [True, False]),
    ],
)
def test_only_the_wrong_number_of_several_is_flagged(filler, headline, passes):
    news = "Revenue rose 12% to $80 million last year. Profit rose 5%."
    assert [each.supported for each in filler.check(news, headline)] == passes


def test_a_number_from_another_story_is_no_support(filler):
    stories = [
        f"Shop {n} in Derby sold {n + 20} bicycles and hired {n} staff." for n in range(2, 90)
    ]
    stories.insert(60, "A fire at the harbour fair hurt 14 people.")
    true, wrong = filler.check_many((stories, f"Harbour Fair Fire Hurts {n}") for n in (14, 41))
    assert (true[0].supported, true[0].evidence[0].source) == (True, 60)
    assert wrong[0].fixed_headline == "Harbour Fair Fire Hurts 14"


def test_the_reference_cases_of_meaning(filler, shared):
    """Of the articles that are not set aside for reporting."""
    cases = [
        case
        for case in lines(shared.parent / "cases/meaning.jsonl")
        if int(hashlib.sha256(str(case["article_id"]).encode()).hexdigest(), 16) % 3
    ]
    verdicts = filler.check_many((case["news"], case["headline"]) for case in cases)
    found = ["supported" if all(v.supported for v in each) else "flagged" for each in verdicts]
    assert sum(
        each == case["expect"] for case, each in zip(cases, found, strict=True)
    ) >= 0.86 * len(cases)


def test_a_summary_of_a_long_article(filler):
    filler_text = "".join(f"The crowd on day {n} was {n + 100} strong. " for n in range(300))
    news = f"{filler_text}A fire at the fair hurt 14 people. {filler_text}Repairs cost $48,700."
    summary = "The fair is over. A fire there hurt 14 people. Repairs cost $84,700, it says."
    verdicts = filler.check(news, summary)
    assert [(summary[each.start : each.end], each.supported) for each in verdicts] == [
        ("14", True),
        ("84,700", False),
    ]
    assert verdicts[1].fixed_headline == summary.replace("84,", "48,")


def test_the_threshold_moves_only_numbers_that_the_article_holds(filler):
    def passes(number, threshold):
        news = "The fire hurt 14 people. Crews saved 61 cars."
        return filler.check(news, f"Fire Hurts {number} People", threshold=threshold)[0].supported

    assert [passes(number, 0) for number in (14, 61, 90)] == [True, True, False]
    assert [passes(number, 1) for number in (14, 61, 90)] == [False, False, False]
    with pytest.raises(NumfillError, match="from 0 to 1"):
        passes(14, 50)


@pytest.mark.parametrize(("name", "misses"), [("check", 0), ("written_check", 4)])
def test_the_reference_cases(filler, shared, name, misses):
    cases = lines(shared.parent / "cases" / f"{name}.jsonl")
    verdicts = filler.check_many((case["news"], case["headline"]) for case in cases)
    found = ["supported" if all(v.supported for v in each) else "flagged" for each in verdicts]
    wrong = [case for case, each in zip(cases, found, strict=True) if each != case["expect"]]
    assert len(wrong) <= misses, wrong
