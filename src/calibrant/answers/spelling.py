"""Two forms of one word or given name."""

from calibrant.answers.words import normalise

_SUFFIXES = frozenset(
    ("", "e", "d", "ed", "er", "ing", "ion", "ation", "n", "an", "ian", "al", "ic", "y", "ly")
) | {"ern", "ism", "ist", "s"}
_NICKNAMES = (
    "william bill billy will willie, robert bob bobby rob robbie, richard dick rick ricky richie, "
    "james jim jimmy jamie, john jack johnny, edward ed eddie ted teddy, theodore ted teddy, "
    "charles charlie chuck, joseph joe joey, michael mike mick, thomas tom tommy, david dave, "
    "anthony tony, andrew andy, stephen steven steve, nicholas nick, lawrence laurence larry, "
    "henry hank, francis frank, gerald jerry gerry, abraham abe, albert al, elizabeth liz betty "
    "beth, margaret maggie peggy meg, katherine catherine kathryn kate katie kathy, susan sue, "
    "rebecca becky, victoria vicky, jennifer jenny, carl karl"
)
_SAME_NAME = {
    (a, b)
    for names in map(str.split, map(normalise, _NICKNAMES.split(",")))
    for a in names
    for b in names
}
FIRST_NAMES = frozenset(name for name, _ in _SAME_NAME)


def same_name(a: str, b: str) -> bool:
    """As Bill and William are."""
    return (a, b) in _SAME_NAME


def alike(a: str, b: str) -> bool:
    shorter, longer = (a, b) if len(a) <= len(b) else (b, a)
    if a[:4] == b[:4] and {a[(start := _common_start(a, b)) :], b[start:]} <= _SUFFIXES:
        return True
    if len(longer) < 6 or len(longer) - len(shorter) > 1:
        return False
    start = _common_start(a, b)
    end = _common_start(a[start:][::-1], b[start:][::-1])
    changed = longer[start : len(longer) - end], shorter[start : len(shorter) - end]
    if len(changed[0]) == 2:
        return changed[0] == changed[1][::-1]
    # One letter tells alkane from alkene, and sulfate from sulfite.
    return len(changed[0]) == 1 and not (changed[1] and end == 2 and longer[-1] == "e")


def _common_start(a: str, b: str) -> int:
    for at, (mine, theirs) in enumerate(zip(a, b, strict=False)):
        if mine != theirs:
            return at
    return min(len(a), len(b))
