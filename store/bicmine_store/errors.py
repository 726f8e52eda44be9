"""Why a request is refused, besides `bicmine.InputError`. Each message is fit to show a user."""


class RefusalError(Exception):
    pass


class NotFoundError(RefusalError):
    """It does not exist, or it is another project's: callers cannot tell which."""


class ConflictError(RefusalError):
    """It cannot be done to the thing in its present state."""


class InFlightError(ConflictError):
    """The same request is being worked on, and a repeat will soon get its answer."""


class QueueFullError(RefusalError):
    """The project has as many queued jobs as it may."""


class ForbiddenError(RefusalError):
    """The key lacks the right."""


class SetupError(RefusalError):
    """The service is not set up to run."""
