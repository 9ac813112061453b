"""``knotfold-tool warmup``"""

import click


@click.command("warmup")
@click.option(
    "--portable",
    is_flag=True,
    help="Also compile for other processors of this architecture, for a container image or a cluster.",
)
def command(portable: bool) -> None:
    """Compile the numerical code ahead of the first run, and print the directories that hold it.

    The code goes to $KNOTFOLD_CACHE_DIR if that is set, or else into the installation, where every user finds
    it even if it is read-only. If neither is writable, it goes to per-user directories.
    """
    from knotfold_tool.api.warmup import warm_up

    for directory in warm_up(portable):
        click.echo(directory)
