"""The ``rocwise`` command. Each subcommand is a module that `app.COMMANDS` lists."""

from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command.

    Parameters
    ----------
    arguments : list of str, optional
        By default ``sys.argv[1:]``.

    Returns
    -------
    int
        The exit status: 0, 1 for invalid input, or 130 after Ctrl-C. Invalid usage exits with 2.
    """
    try:
        # The import takes long enough to be interrupted.
        from rocwise.cli.app import run_command

        return run_command(arguments)
    except KeyboardInterrupt:
        return 130
