"""Markdown tables, printed a row at a time as the figures come in."""


def begin(title: str, *headers: str) -> None:
    print(f"\n{title}\n")
    row(*headers)
    row(*["---"] * len(headers))


def row(*cells: str | float) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)
