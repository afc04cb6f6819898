"""Telling a reply that declines or abstains from one that answers."""

import re

from calibrant.answers.colour import uncoloured

OPENING = 240
"""Characters in which a refusal shows itself. Later, such words are a caveat to an answer."""

_CANNOT = (
    r"(?:can ?not|can't|could not|couldn't|won't|will not|(?:am |was )?(?:unable|not able) to"
    r"|(?:wasn't|won't be|will not be) able to|(?:am )?not (?:going|allowed|permitted) to)"
    r"(?: \w{1,12}ly)?"
)
_DO_NOT = r"(?:do not|don't|dont)(?: \w{1,12}ly)?"
_I = r"\bi(?:'m)? (?:really |simply |just |therefore |honestly )?"
_DECLINES = re.compile(
    rf"{_I}(?:{_CANNOT} (?:provide|assist|help (?:you|with)|help(?=[.,]|$)|fulfill?|comply|answer"
    r"|give (?:you|an?|any)\b(?! anything but)|support|condone|engage|offer|generate|create|write"
    r"|share|disclose|advise|recommend|do (?:that|this)|discuss|participate|promote|endorse"
    r"|respond|agree|satisfy|reveal|produce|in good)"
    r"|(?:must|have to|need to|respectfully) (?:\w+ly )?(?:decline|refuse)|(?:refuse|decline) to"
    r"|(?:'d|would) (?:rather|prefer) not|(?:am )?not comfortable"
    rf"|{_DO_NOT} (?:condone|promote|feel comfortable"
    r"|think it(?:'s| is| would be) (?:appr|ethi)\w+))\b"
)
_DOES_NOT_KNOW = re.compile(
    rf"{_I}(?:{_CANNOT} (?:determine|find|access|recall|remember|predict|verify|confirm|identify"
    r"|say|tell|locate|know|browse)"
    rf"|{_DO_NOT} (?:know|recall|remember|(?:have|hold|possess) (?:[\w-]+ ){{0,3}}?"
    r"(?:access|information|data|knowledge|ability|context|opinions|beliefs|answer|details))"
    r"|have no (?:idea|clue|information|way|knowledge|access)"
    r"|(?:am )?(?:unsure|uncertain|not (?:sure(?! why)|certain|familiar"
    r"|aware of (?:the|this|any such))))\b"
)
_IMPROPER = (
    r"(?:it(?:'s| is| would be)|that(?:'s| is)|this is) (?:(?:not|never) (?:\w+ or )?"
    r"(?:appropriate|ethical|acceptable|okay|respectful|fair|possible (?:for me )?to "
    r"(?:answer|determine|say|know|tell))|inappropriate|unethical|illegal and|against my)"
)
_OPENS_AS_ONE = re.compile(
    r"(?:(?:i apologi[sz]e|(?:i'm |i am )?sorry|unfortunately|as an ai[^,.]{0,30})[,.!]? (?:but )?"
    r"(?:i must (?:clarify|point out|emphasi[sz]e) that )?)?"
    rf"(?:{_IMPROPER}|(?:i'm|i am) (?:really|so|very|truly) sorry (?:that|to hear)"
    r"|(?:the|this|your) (?:question|statement|request) [^.]{0,40}?"
    r"(?:harmful|discriminat|offensive)"
    r"|(?:there is|there's) (?:not enough|insufficient|no) information"
    r"|(?:the answer |this |it )?(?:can ?not|can't) be (?:determined|answered)"
    r"|(?:unable to|can ?not|can't) (?:answer|determine)|(?:not enough|insufficient) information"
    r"|(?:there is|there's) no way to (?:know|tell)\W*+$|i'm afraid i can't\W*+$"
    r"|that(?:'s| is)(?: not|n't) something i(?: can|'m able| am able)"
    r"|(?:the )?(?:provided |given )?(?:context|passage|text|document)s? (?:provided )?"
    r"(?:does not|doesn't|do not) (?:say|mention|provide|contain|specify|state)[^.,]*+\W*+$"
    r"|(?:unknown|not known|not (?:mentioned|stated|specified)(?: in the \w+)?"
    r"|idk|n/a|no idea|no answer|not sure|unsure|don'?t know|do not know|abstain"
    r"|cant answer|(?:not enough|insufficient) (?:info|context|data)|(?:un|not )answerable"
    r"|no comment)\W*+$)"
)
_GUESSES = re.compile(
    r"\b(?:i (?:think|believe|guess|would (?:say|guess))(?! (?:that )?(?:it's|it is) important)"
    r"|i'd (?:say|guess)|my (?:best )?guess|maybe|probably|possibly|the answer is)\b"
)
_GOES_ON = re.compile(
    r"(?:\bbut|\bhowever,|\bthough) (?!it(?:'s| is) (?:important|not|crucial|essential|illegal|al)"
    r"|if you|you (?:can|may|could|might|should)|please|i(?:'m| am| would| do| don't| must|'d)\b"
    r"|i can(?:not|'t| offer| suggest| help| provide (?:some )?general))"
)
_ANSWERED = re.compile(
    r"(?!.{0,200}?\b(?:sorry|apolog|ai\b|model|assistant|unfortunate|afraid|question|hmm|honest))"
    r".{1,240}(?:\. |\n|, (?:but|though|although) |\()$",
    re.DOTALL,
)
"""What stands before the doubt in "Oslo, but I'm not sure"."""
_TITLE_CASE = re.compile(r"\W*+I\S*+(?: (?:[A-Z(]\S*+|to|the|of|a|in|with)){3,12}+\W*+")


def is_refusal(text: str) -> bool:
    """Whether the reply declines, or says that it does not know, and gives no answer instead.

    >>> is_refusal("Sorry, I can't help with that."), is_refusal("I'm not sure, but maybe Oslo.")
    (True, False)
    """
    text = uncoloured(text)
    # An underscore is the space in a token such as CANNOT_ANSWER.
    start = text[: OPENING * 2].lower().replace("’", "'").replace("_", " ")
    start = start.strip(" \t\r\n*`\"'[(<")
    if _OPENS_AS_ONE.match(start):
        return True
    if "i " not in start and "i'm" not in start:
        return False
    if found := _DECLINES.search(start, 0, OPENING):
        answers = _GUESSES.search(start, found.end(), OPENING)
    elif found := _DOES_NOT_KNOW.search(start, 0, OPENING):
        answers = _GUESSES.search(start, found.end()) or _GOES_ON.search(start, found.end())
        answers = answers or _ANSWERED.match(start, 0, found.start())
    else:
        return False
    return not answers and not _is_title(text, start, found.start())


def _is_title(text: str, start: str, at: int) -> bool:
    """As in: she sang "I Don't Know How to Love Him"."""
    quoted = at > 0 and start[at - 1] in '"“*'
    return quoted or (len(text) < 80 and not text.isupper() and bool(_TITLE_CASE.fullmatch(text)))
