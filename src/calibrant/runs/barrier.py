"""A point in a plan that is passed only once every job before it is in the journal."""


class Barrier:
    """The rest of the plan may be made from the replies so far."""


BARRIER = Barrier()
