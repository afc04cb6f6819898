"""The shorter names by which a user's own files may call a model."""


def names_of(model: str) -> list[str]:
    """From the fullest: then without its address, its provider and its owner.

    >>> names_of("hf/org/small"), names_of("openai/m@http://127.0.0.1/v1")[1:]
    (['hf/org/small', 'org/small', 'small'], ['openai/m', 'm'])
    """
    parts = model.partition("@http")[0].split("/")
    return list(dict.fromkeys([model, *("/".join(parts[at:]) for at in range(len(parts)))]))
