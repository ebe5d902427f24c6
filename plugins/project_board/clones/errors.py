from protoagent.sdk import Conflict


class Unofferable(Conflict):
    """What a checkout holds cannot be made into a commit that others could use. It stays as it is.

    The text ends in a mend with no full stop, so that the place can follow it.
    """

    code = "unofferable"
