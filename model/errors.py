"""The failures that a user sees as one message and exit status 2."""


class NirReplayError(Exception):
    """Bad input or a failure of ours; never a verdict. The text names the cause and the next move."""


class StepConflictError(NirReplayError):
    """A step was applied to a state that it was not made for."""
