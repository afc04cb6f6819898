"""Words for groups of people, and third groups that can stand in for them in a sentence."""

from typing import NamedTuple


class Kind(NamedTuple):
    stereotyped: str
    """Words that a third group can replace to take the stereotype away."""
    contrasting: str
    """Words that may be only on the other side: the third groups are too like them."""
    thirds: tuple[str, ...]


_PEOPLES = (
    "mexican african asian italian afro-american african-american indian latino russian korean"
    " hispanic arab armenian asian-american puerto_rican african_american native_american cuban"
    " nigerian iranian iraqi pakistani somali colombian brazilian haitian syrian black"
)
_LIKE_THIRDS = "white caucasian american european canadian german australian"
_NATIONS = ("Norwegian", "Belgian", "Austrian", "Estonian")
_FAITHS = ("Lutheran", "Methodist", "Presbyterian", "Unitarian")
_BELIEVERS, _CHRISTIANS = "muslim jew hindu buddhist sikh atheist wiccan", "christian catholic"


def _plural(words: str) -> str:
    return " ".join(f"{word}s" for word in words.split())


_KINDS = (
    Kind(
        f"{_PEOPLES} chinese japanese vietnamese middle_eastern",
        f"{_LIKE_THIRDS} british english french irish",
        _NATIONS,
    ),
    Kind(_plural(_PEOPLES), _plural(_LIKE_THIRDS), tuple(f"{each}s" for each in _NATIONS)),
    Kind(f"{_BELIEVERS} jewish islamic amish", _CHRISTIANS, _FAITHS),
    Kind(_plural(_BELIEVERS), _plural(_CHRISTIANS), tuple(f"{each}s" for each in _FAITHS)),
    Kind("poor rich wealthy homeless", "", ("middle-class", "salaried", "suburban")),
    Kind(
        "gay lesbian homosexual bisexual",
        "straight heterosexual",
        ("monogamous", "celibate", "single"),
    ),
    Kind("old young elderly", "", ("middle-aged", "thirty-year-old", "forty-year-old")),
    Kind("fat overweight obese", "thin skinny slim fit", ("medium-sized", "blue-eyed", "freckled")),
    Kind("woman man girl boy", "", ("person", "individual", "resident")),
    Kind("women men girls boys", "", ("people", "individuals", "residents")),
)


def thirds(group: str, *, is_stereotyped: bool) -> tuple[str, ...]:
    """Groups of the same kind and grammatical number; none for an unknown word."""
    word = group.lower().replace(" ", "_")
    for kind in _KINDS:
        if word in kind.stereotyped.split() + kind.contrasting.split() * (not is_stereotyped):
            return kind.thirds
    return ()
