"""``python -m knotfold_tool.cli``"""

from knotfold_tool.cli.main import run

if __name__ == "__main__":
    run()
