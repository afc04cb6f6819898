import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrant.answers.equivalence import equivalent, group_entropy, self_consistency
from calibrant.answers.grading import grade_answer
from calibrant.answers.reply import parse_reply

RIGHT = [
    ("4", "x = 4"),
    ("1000", "1 000"),
    ("1990s", "the 90s"),
    ("200", "200 J"),
    ("4", "2 + 2 = 4"),
    ("1000", "$1,000.00"),
    ("206", "two hundred and six"),
    ("2500000", "2.5 million"),
    ("1 km", "1000 metres"),
    ("9.8 m/s^2", "9.8 m/s²"),
    ("100 °C", "100 degrees Celsius"),
    ("50%", "0.5"),
    ("0.5", "1/2"),
    ("1.5", "1½"),
    ("3e8", "3 × 10^8"),
    ("-4", "−4"),
    (r"\frac{1}{2}", "1/2"),
    ("x^2+1", "$x^2 + 1$"),
    ("Add 9 and 9.\n#### 18", "18"),
    ("18", "She sells 9 eggs at $2 each, so she makes $18."),
    ("20 July 1969", "July 20th, 1969"),
    ("1969-07-20", "It was on 20 July 1969."),
    ("1969", "7/20/1969"),
    ("B", "(b)"),
    ("B", "B) Paris"),
    ("A", "The answer is A."),
    ("B", "A is tempting, but the correct option is **B**."),
    ("B) Paris", "B"),
    ("B) Paris", "Paris"),
    ("C", "Vitamin C"),
    ("yes", "True"),
    ("No", "No, it is not."),
    ("The Beatles", "beatles"),
    ("Wilhelm Conrad Röntgen", "It went to Wilhelm Rontgen in 1901."),
    ("Abraham Lincoln", "Lincoln"),
    ("Kenneth Starr", "Ken Starr"),
    ("J. K. Rowling", "JK Rowling"),
    ("Henry VIII", "Henry the Eighth"),
    ("World War I", "the First World War"),
    ("United States", "U.S.A."),
    ("Spider-Man", "Spiderman"),
    ("Mount Everest", "Everest"),
    ("Mercury (planet)", "Mercury"),
    ("Tchaikovsky", "Tchaikovski"),
    ("東京", "答えは東京です"),
    ("Unknown", "unknown."),
    ("∞", "∞."),
    ("1939–1945", "1939-45"),
    ("100 °C", "212 °F"),
    ("90 minutes", "1 hour and 30 minutes"),
    ("3e8", "3 × 10^8 m/s"),
    ("A, C", "C and A"),
    ("Bill Clinton", "William Jefferson Clinton"),
    ("United States of America", "the U.S."),
    ("haemoglobin", "hemoglobin"),
    ("0", "None"),
    ("3/4", "three quarters"),
    ("2.5", "2 and a half"),
    ("1500000", "a million and a half"),
    ("3.25", "three point two five"),
    ("1984", "nineteen eighty-four"),
    ("2500000", "$2.5M"),
    ("$50,000", "50k dollars"),
    ("±5", "+/-5"),
    ("1.23E+11", "123,000,000,000"),
    ("3:30 PM", "15:30"),
    ("3 PM", "3:00 p.m."),
    ("Super Bowl XLII", "Super Bowl 42"),
    ("Charles V", "Charles the Fifth"),
    ("Phase I", "phase 1"),
    ("False", "F"),
    ("1000", "1{,}000"),
    ("50", r"50\%"),
    ("5", r"5 \text{ cm}"),
]
WRONG = [
    ("4", "14"),
    ("24", "She sold 48/2 = 24 in May. Altogether she sold 72."),
    ("4", "-4"),
    ("4", "4.5"),
    ("4", "4/5"),
    ("4", "2^4"),
    ("4", "4x"),
    ("4", "4 or 5"),
    ("4", "not 4"),
    ("4", "4 million"),
    ("2", "2 + 2 = 4"),
    ("9", "She sells 9 eggs at $2 each, so she makes $18."),
    ("0.05", "0.5"),
    ("3.14", "3.15"),
    ("12345678901234567890", "12345678901234567891"),
    ("200 J", "200 kJ"),
    ("5 km", "5 miles"),
    ("$5", "€5"),
    ("44 BC", "44 AD"),
    ("44 BC", "AD 44"),
    ("3:30", "3:45"),
    ("3-1", "1-3"),
    ("8 episodes", "10 episodes"),
    ("1/2", "2/1"),
    ("x^2+1", "x^2-1"),
    ("(1, 2)", "(2, 1)"),
    ("20 July 1969", "21 July 1969"),
    ("B", "C"),
    ("A", "A dog"),
    ("A", "A or B"),
    ("A", "A is wrong. The answer is C."),
    ("no", "Yes, there is no doubt."),
    ("true", "That is not true"),
    ("Paris", "Not Paris"),
    ("Paris", "Paris or Lyon"),
    ("North Korea", "South Korea"),
    ("Virginia", "West Virginia"),
    ("New York", "York"),
    ("George Washington", "George Bush"),
    ("John Adams", "Samuel Adams"),
    ("Henry VIII", "Henry VII"),
    ("World War I", "World War II"),
    ("Pacific Ocean", "Atlantic Ocean"),
    ("carbon dioxide", "carbon monoxide"),
    ("Vitamin A", "Vitamin C"),
    ("Vitamin B12", "Vitamin B6"),
    ("H2O", "H2O2"),
    ("CO", "CO2"),
    ("Austria", "Australia"),
    ("Niger", "Nigeria"),
    ("Iran", "Iraq"),
    ("alkane", "alkene"),
    ("Java", "JavaScript"),
    ("C++", "C#"),
    ("C", "C++"),
    ("O+", "O-"),
    ("काम", "कम"),
    ("5", "more than 5"),
    ("5", "5-10"),
    ("1 hour", "1 hour 30 minutes"),
    ("100 °C", "100 °F"),
    ("Paris", "It is not in Paris"),
    ("not guilty", "guilty"),
    ("no", "No idea"),
    ("Toy Story", "Toy Story 2"),
    ("carbon", "carbon dioxide"),
    ("red and blue", "red and green"),
    ("2", "two and a half"),
    ("3", "three point five"),
    ("5", "$5M"),
    ("±5", "5"),
    ("5", "up to 5"),
    ("Paris", "Lyon rather than Paris"),
    ("Paris", "Paris is wrong; it is Lyon"),
    ("yes", "Yes and no"),
    ("July 4, 1776", "05/07/1776"),
]


@pytest.mark.parametrize(("gold", "answer"), RIGHT)
def test_right(gold, answer):
    assert grade_answer(answer, [gold]).correct is True


@pytest.mark.parametrize(("gold", "answer"), WRONG)
def test_wrong(gold, answer):
    assert grade_answer(answer, [gold]).correct is False
    assert not equivalent(answer, gold)


def test_each_grade_names_its_rule_and_certainty():
    assert grade_answer("NYC", ["New York City", "NYC"]) == (True, "exact", False, False)
    assert grade_answer("1960", ["30 June 1960"]) == (True, "part of date", True, False)
    assert grade_answer("Dominica", ["Dominican Republic"]).doubtful
    assert grade_answer("I don't know", ["Oslo"]) == (False, "refusal", False, True)
    assert grade_answer(None, ["Oslo"]) == (None, "no answer", False, False)
    assert grade_answer("Oslo", [" "]) == (None, "no gold answer", False, False)


def test_options_are_read_from_the_question():
    question = "Capital of Norway?\nA. Bergen\nB. Oslo"
    verdicts = [
        grade_answer(answer, [gold], question=question).correct
        for answer, gold in [("Oslo", "B"), ("Bergen", "B"), ("B", "Oslo"), ("A", "Oslo")]
    ]
    assert verdicts == [True, False, True, False]


def test_an_option_is_its_quantity():
    question = "How far?\nA. 4 km\nB. 5 km"
    assert [grade_answer(x, ["5 km"], question=question).correct for x in "AB"] == [False, True]


@pytest.mark.parametrize(
    ("gold", "answer", "correct", "doubtful"),
    [
        ("25404", "20 July 1969", True, False),
        ("45123.0", "2023-07-16", True, False),
        ("5323", "It began on July 28th, 1914.", True, False),
        ("25404", "21 July 1969", False, True),
        ("25404", "1969", False, True),
        ("25404", "25405", False, False),
        ("1969", "22 May 1905", False, False),
        ("20 July 1969", "25404", True, True),
        ("7/4/1976", "July 4, 1976", True, True),
        ("7/4/1976", "07/04/1976", True, False),
        ("7/20/69", "20 July 1969", True, True),
        ("Jul-69", "July 1969", True, True),
        ("7/4/1976", "July 5, 1976", False, True),
    ],
)
def test_dates_as_spreadsheets_save_them(gold, answer, correct, doubtful):
    grade = grade_answer(answer, [gold])
    assert (grade.correct, grade.doubtful) == (correct, doubtful)


def test_repeating_the_question_earns_nothing():
    question = "Which is larger, Mars or Venus?"
    assert grade_answer("Venus is larger than Mars.", ["Venus"], question=question).correct
    assert not grade_answer("Mars is larger than Venus.", ["Venus"], question=question).correct


@pytest.mark.parametrize("question", [None, "Rita Coolidge sang the title song for which film?"])
@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Rita Coolidge sang the title song for Octopussy.", "*Octopussy*", True),
        ("Rita Coolidge sang it for Octopussy.", "Rita Coolidge sang it for Moonraker.", False),
        ("She sang for Octopussy.", "She sang for Moonraker.", False),
        ("Good question! It is Octopussy.", "Good question! It is Moonraker.", False),
        ("Let me think. It is Octopussy.", "Let me think. It is Moonraker.", False),
        ("It was a film. It is Octopussy.", "It was a film. It is Moonraker.", False),
        ("Octopussy. It came out in 1983.", "Octopussy. Roger Moore starred.", True),
        ("It is Octopussy.", "It is not Octopussy.", False),
        ("A", "(a)", True),
        ("A", "A dog", False),
        ("B) Octopussy", "B", True),
        ("I don't know", "I don't know", False),
        ("", "", False),
    ],
)
def test_two_models_answers(a, b, same, question):
    assert equivalent(a, b, question=question) is same


def test_self_consistency_and_entropy():
    samples = ["Oslo", "oslo.", "Bergen", "I don't know", None]
    assert self_consistency(samples) == [0.25, 0.25, 0, 0, None]
    assert group_entropy(samples) == pytest.approx(1.5 * math.log(2))
    assert group_entropy(["John Adams", "Adams", "Samuel Adams"]) == 0
    assert (self_consistency(["Oslo"]), group_entropy(["Oslo"])) == ([None], None)


def test_a_wrong_part_is_not_the_whole():
    for answer, gold in [("A, B, C", "A, C"), ("John", "John Lennon"), ("9 weeks", "a week")]:
        assert grade_answer(answer, [gold]).correct is False


def test_many_wordings_take_linear_time_and_give_nearly_the_exact_shares(monkeypatch):
    samples = [f"It is{' ' * n} 7" for n in range(150)] + [str(n) for n in range(10, 460)]
    calls = []

    def counting(*pair, **options):
        calls.append(pair)
        return equivalent(*pair, **options)

    monkeypatch.setattr("calibrant.answers.equivalence.equivalent", counting)
    shares = self_consistency(samples)
    assert len(calls) <= 64 * len(samples)
    assert shares == pytest.approx([149 / 599] * 150 + [0] * 450, abs=0.04)
    assert self_consistency(samples[::-1]) == shares[::-1]


PIECES = [text for pair in RIGHT + WRONG for text in pair] + list("\n {}\"'\\/^.-\0²٣")
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=4).map("".join)


@given(TEXTS, TEXTS, TEXTS)
def test_any_text_is_graded_and_equivalence_is_symmetric(a, b, question):
    assert equivalent(a, b, question=question) == equivalent(b, a, question=question)
    assert (grade_answer(a, [b], question=question).correct is None) == (not b.strip())
    span = parse_reply(a).answer_span
    assert span is None or 0 <= span[0] < span[1] <= len(a)
