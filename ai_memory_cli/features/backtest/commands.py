"""backtest and tune."""

from ...cli import options as opt
from ...cli.call import Call
from ...cli.output import Part, count, day, say, table
from ...cli.words import percent
from .backtest import Backtest, Outcome, PolicyOutcome

_ALL_PAGES = opt.flag("--all", "Treat every page as episodic, with no pins or holds.")
_MARKS = (("●", "bold green"), ("○", "cyan"), ("+", "yellow"), ("*", "magenta"))  # in the policies' order
_FEW_RETURNS = 20
_PLOT_ROWS, _PLOT_COLUMNS = 11, 61
_AS_EPISODIC = "Every page is treated as episodic, with no pins or holds."


def backtest(
    call: Call,
    all_pages: bool = _ALL_PAGES,
    half_life_days: float | None = opt.option(
        "--half-life-days DAYS", "Try this half-life, and change no setting."
    ),
) -> None:
    """Replay the git history, to see what forgetting would have cost.

    A return is a day on which you came back to a page. A miss is a return that would have found it in the trash.

    mem backtest
    mem backtest --all --half-life-days 90
    """  # noqa: E501
    found = call.report(call.vault.backtest(all_pages=all_pages, half_life_days=half_life_days))
    say(
        (f"{count(found.pages)}, {count(found.returns, 'return')}", "bold"),
        (f" · git history from {day(found.since)} to {day(found.until)}", "dim"),
    )
    if not found.returns:
        say("No page was used again after its first day, so there is nothing to miss yet.")
        return
    if found.all_pages:
        say(_AS_EPISODIC)
    if half_life_days:
        say(f"With a half-life of {half_life_days:g} days. No setting was changed.")
    if found.can_decay:
        _policies(found)
    else:
        say("No page can decay yet, so none would have been trashed.")
    say()
    _folders(found)
    say()
    say(("Size is the average share of pages outside the trash. Missed is the share of", "dim"))
    say(("returns that would have found the page there. Git sees edits, not all reading.", "dim"))
    tuning = "tune --miss-rate 5% --all" if found.all_pages else "tune --miss-rate 5%"
    say("Next: ", call.step(tuning if found.can_decay else "backtest --all"))


def _policies(found: Backtest) -> None:
    ours, other, untouched, _ = found.policies
    names = (
        f"your settings ({ours.name})",
        f"the other model ({other.name})",
        f"untouched for {count(round(untouched.days or 0), 'day')} (the dots are other limits)",
        "perfect foresight",
    )
    rows = [_row(*policy) for policy in zip(found.policies, _MARKS, names, strict=True)]
    say()
    table(("size", "missed", "misses", "", "policy"), rows, right=(0, 1, 2), indent=2)
    if found.can_decay < found.pages:
        part = found.decaying
        say()
        say(
            f"Among the {count(found.can_decay)} that can decay, your settings missed ",
            (percent(part.miss_rate), "bold"),
            f" of {count(part.returns, 'return')}.",
        )
    say()
    points = [(policy.size, policy.miss_rate) for policy in found.policies]
    _draw([(p.size, p.miss_rate) for p in found.curve], dict(zip(_MARKS, points, strict=True)))


def _row(outcome: Outcome | PolicyOutcome, *labels: Part) -> tuple[Part, ...]:
    return percent(outcome.size), percent(outcome.miss_rate), f"{outcome.misses:,}", *labels


def _draw(line: list[tuple[float, float]], marks: dict[Part, tuple[float, float]]) -> None:
    """Miss rate against size, from (size, miss rate) points. Marks that would hide another move aside."""
    highest = max(rate for _, rate in marks.values())
    top = next((top for top in (0.02, 0.05, 0.1, 0.2, 0.5) if top >= 1.3 * highest), 1.0)

    def cell(size: float, rate: float) -> tuple[int, int]:
        return round(rate / top * (_PLOT_ROWS - 1)), round(size * (_PLOT_COLUMNS - 1))

    placed: dict[tuple[int, int], Part] = {}
    for mark, point in marks.items():
        row, column = cell(*point)
        free = (other for other in range(_PLOT_COLUMNS) if (row, other) not in placed)
        placed[row, min((abs(other - column), other) for other in free)[1]] = mark
    cells: dict[tuple[int, int], Part] = {cell(*point): ("·", "dim") for point in line}
    cells.update(placed)
    say(("  missed", "dim"))
    for row in reversed(range(_PLOT_ROWS)):
        label = f"{100 * top * row / (_PLOT_ROWS - 1):7g}% ┤" if row % 5 == 0 else f"{'':8} │"
        width = max((column + 1 for at, column in cells if at == row), default=0)
        say((label, "dim"), *(cells.get((row, column), " ") for column in range(width)))
    step = (_PLOT_COLUMNS - 1) // 4
    say((f"{'':8} └{'┬'.ljust(step, '─') * 4}┬", "dim"))
    say((f"{'size':>8}  " + "".join(f"{n}%".ljust(step) for n in range(0, 100, 25)) + "100%", "dim"))


def _folders(found: Backtest) -> None:
    mixed = found.can_decay < found.pages
    rows = []
    for folder in found.folders:
        episodic = folder.if_episodic
        row: list[Part] = [f"{folder.pages:,}", f"{folder.returns:,}"]
        row += [percent(folder.size), _missed(folder.miss_rate, folder.returns)]
        row += [percent(episodic.size), _missed(episodic.miss_rate, folder.returns)] if mixed else []
        rows.append([*row, "(top level)" if folder.name == "." else folder.name])
    if_episodic = ["if episodic: size", "missed"] if mixed else []
    head = ["pages", "returns", "size", "missed", *if_episodic, "folder"]
    table(head, rows, right=range(len(head) - 1), indent=2)
    if any(0 < folder.returns < _FEW_RETURNS for folder in found.folders):
        say((f"  ~ rests on fewer than {_FEW_RETURNS} returns", "dim"))


def _missed(rate: float, returns: int) -> str:
    if not returns:
        return "-"
    return f"~{percent(rate)}" if returns < _FEW_RETURNS else percent(rate)


def tune(
    call: Call,
    miss_rate: str = opt.option(
        "--miss-rate RATE", "The share of returns that may find their page in the trash.", "5%"
    ),
    apply: bool = opt.flag("--apply", "Write the half-life to the settings."),
    all_pages: bool = _ALL_PAGES,
) -> None:
    """Find the half-life that gives the smallest vault within a miss rate.

    It fits on the first two thirds of the returns in the git history, and reports on the last third.

    mem tune --miss-rate 5%
    mem tune --miss-rate 5% --apply
    """
    found = call.report(call.vault.tune(miss_rate, apply=apply, all_pages=all_pages))
    target = f"{100 * found.target:g}%"
    say(f"For at most {target} missed: ", (f"a half-life of {count(found.half_life_days, 'day')}", "bold"))
    if found.all_pages:
        say(_AS_EPISODIC if all_pages else "No page can decay yet, so all are treated as episodic.")
    fitted = count(found.returns - found.held_out.returns, "return")
    say(f"Fitted on {fitted} up to {day(found.split_at)}. On the {found.held_out.returns:,} since:")
    say()
    was = f"{found.old_half_life_days:,.4g}, {'before' if found.applied else 'as set now'}"
    rows = [_row(found.held_out, f"{found.half_life_days:,}, tuned"), _row(found.old_held_out, was)]
    table(("size", "missed", "misses", "half-life in days"), rows, right=(0, 1, 2), indent=2)
    say()
    if found.held_out.miss_rate > found.target:
        say((f"That is over {target}: you have lately come back to older pages than before.", "yellow"))
    if (found.refit_half_life_days or 0) > found.half_life_days:
        step = call.command(f"config half_life_days {found.refit_half_life_days}")
        say("The whole history asks for more: ", (step, "cyan"))
    if found.applied:
        say("Written to .mem/config.toml. Next: ", call.step("sweep --dry-run"))
    elif found.model != "decay":
        say(f"These figures are for the decay model. This vault uses {found.model}.")
    else:
        step = f"tune --miss-rate {target}{' --all' if all_pages else ''} --apply"
        say("Nothing was changed. To use it: ", call.step(step))
