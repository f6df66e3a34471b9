"""`spam`: reports, and the operator's decisions."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feedhunt.cli import common, spam_views
from feedhunt.cli.common import Group, counted, json_option, open_app, print_json, print_table, say, warn
from feedhunt.errors import FeedhuntError
from feedhunt.times import iso

if TYPE_CHECKING:
    from feedhunt.moderation.decisions import Outcome
    from feedhunt.moderation.rule_list import Rule

VERDICTS = ("accepted", "suspect", "rejected")
RULES_A_PAGE, BLOGS_NAMED = 50, 3

targets_argument = click.argument("names", nargs=-1, metavar="TARGET...")
host_option = click.option("--host", "scope", flag_value="host", help="Every blog on the host.")
domain_option = click.option("--domain", "scope", flag_value="domain", help="Every blog at or below the domain.")


@click.group(cls=Group, params=common.shared_options())
def spam() -> None:
    """See what the spam filter rejected and why, and overrule it.

    \b
    feedhunt spam report --closest
    feedhunt spam why example.org
    feedhunt spam block --domain pills.example
    """


@spam.command()
@click.option("--all", "everything", is_flag=True, help="Accepted blogs too.")
@click.option("--verdict", "verdicts", type=click.Choice(VERDICTS, case_sensitive=False), multiple=True)
@click.option("--signal", metavar="NAME", help="Only blogs that this signal weighs against.")
@click.option(
    "--since", "--after", type=spam_views.moment, metavar="DATE", help="Judged from then on: 2024-03-05, or 7d."
)
@click.option("--until", "--before", type=spam_views.moment, metavar="DATE", help="Judged before then.")
@click.option("--closest", is_flag=True, help="The closest calls first.")
@click.option("--limit", "-n", type=click.IntRange(0), metavar="N", help="List this many (default: 50 in a table).")
@click.option("--json", "form", flag_value="json", help="Print JSON Lines.")
@click.option("--csv", "form", flag_value="csv", help="Print CSV.")
@click.option("--html", "form", flag_value="html", help="Print one self-contained page.")
def report(
    everything: bool, verdicts: Sequence[str], closest: bool, limit: int | None, form: str | None, **filters: Any
) -> None:
    """List rejected and suspect blogs, with totals by signal, source and day.

    \b
    feedhunt spam report --since 7d --signal burst
    feedhunt spam report --html > report.html
    """
    wanted = verdicts or (VERDICTS if everything else VERDICTS[1:])
    found = open_app().spam.reports.report(wanted, closest_first=closest, **filters)
    if form == "json":
        print_json(found.cases[:limit])
    elif form == "csv":
        spam_views.print_csv(found.cases[:limit])
    elif form == "html":
        spam_views.print_page(found, limit)
    else:
        spam_views.print_report(found, 50 if limit is None else limit)


@spam.command()
@click.argument("name", metavar="BLOG")
@json_option
def why(name: str, as_json: bool) -> None:
    """Show each signal, its weight and its evidence, with sample posts."""
    case, samples = open_app().spam.reports.why(name)
    if as_json:
        print_json([vars(case) | {"judged": iso(case.judged), "samples": samples}])
    else:
        spam_views.print_case(case, samples)


@spam.command()
@targets_argument
@host_option
@domain_option
def allow(names: Sequence[str], scope: Any) -> None:
    """Accept a blog, host or domain whatever its score. Its posts come back, and its feed is read afresh.

    A TARGET is a blog's id or URL, or a host name.
    """
    if not names:
        raise click.UsageError("Name a blog, host or domain.")
    _tell("Allowed", open_app().spam.decisions.decide("allow", *names, scope=scope or None))


@spam.command()
@targets_argument
@host_option
@domain_option
@click.option("--list", "lists", type=click.Path(path_type=Path), multiple=True, help="A domain list or hosts file.")
def block(names: Sequence[str], scope: Any, lists: Sequence[Path]) -> None:
    """Hide a blog, host or domain from search, and stop fetching it.

    \b
    feedhunt spam block 42 pills.example
    feedhunt spam block --list hosts.txt
    """
    if not names and not lists:
        raise click.UsageError("Name a blog, host or domain, or a --list.")
    moderation = open_app().spam
    decisions = moderation.decisions
    for path in lists:
        outcome, skipped = decisions.block_list(path)
        common.warn_some([f"no domain, skipped: {path}: {line}" for line in skipped])
        _tell("Blocked", outcome)
    if names:
        _tell("Blocked", decisions.decide("block", *names, scope=scope or None))
        with suppress(FeedhuntError):  # the name may be that of no known blog, or of several
            spam_views.print_alike(moderation.reports.most_like(names[0]))


@spam.command()
@click.argument("names", nargs=-1, metavar="[TARGET]...")
@click.option("--all", "every", is_flag=True, help="Every decision on each TARGET, not only the latest.")
@click.option(
    "--rule", "ids", type=click.IntRange(0, 2**62), multiple=True, metavar="ID", help="As `spam rules` has it."
)
def undo(names: Sequence[str], every: bool, ids: Sequence[int]) -> None:
    """Take back the latest decision: of all, or on a blog, host or domain. An imported list is taken back whole.

    \b
    feedhunt spam undo pills.example
    feedhunt spam undo --rule 17
    """
    if (every and not names) or (ids and names):
        raise click.UsageError("--all needs a TARGET, and --rule takes none.")
    decisions = open_app().spam.decisions
    _tell("Undone", decisions.undo_rule(*ids) if ids else decisions.undo(*names, every=every))


def _tell(done: str, outcome: "Outcome") -> None:
    say(f"{done}: {counted(outcome.rules, 'rule')}, which changed {counted(outcome.blogs, 'known blog')}.")
    for label, told in (("taken back", outcome.undone), ("holds now", outcome.restored)):
        for description in told:
            say(f"  {label}: {description}")


@spam.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--action", type=click.Choice(["allow", "block"], case_sensitive=False), help="Only these.")
@click.option("--limit", "-n", type=click.IntRange(1, 10**9), metavar="N", help="Rules a page (default: all).")
@click.option("--page", type=click.IntRange(1, 10**9), metavar="N", help=f"Which page, of {RULES_A_PAGE} unless -n.")
@json_option
def rules(words: Sequence[str], action: str | None, limit: int | None, page: int | None, as_json: bool) -> None:
    """List your allow and block rules, the latest first. TEXT finds them by a blog's name, an address or a list.

    \b
    feedhunt spam rules pills --action block
    feedhunt spam rules -n 20 --page 2
    """
    decisions, which = open_app().spam.decisions, {"text": " ".join(words), "action": action or ""}
    limit = limit or (RULES_A_PAGE if page else None)
    first = ((page or 1) - 1) * (limit or 0)
    made = decisions.rules(limit, offset=first, **which)
    if as_json:
        print_json(made)
        return
    total = decisions.count(**which) if limit else len(made)
    none = "No rule matches." if any(which.values()) else "You have made no rules."
    rows = (
        (rule.id, iso(rule.made), rule.action + " (replaced)" * rule.replaced, rule.scope, rule.target, rule.note,
         _covered(rule))
        for rule in made
    )  # fmt: skip
    past_the_end = f"There is no page {page} of {counted(total, 'rule')}."
    print_table(
        ("id", "made", "action", "scope", "target", "from list", "blogs"), rows, past_the_end if total else none
    )
    if 0 < len(made) < total:
        warn(f"Showing {first + 1:,}-{first + len(made):,} of {total:,}.")


def _covered(rule: "Rule") -> str:
    """The first of its blogs, by the ids that `spam why` takes."""
    named = ", ".join(f"{blog.id} {common.shortened(blog.title, 30)}" for blog in rule.blogs[:BLOGS_NAMED])
    return named + (f" and {len(rule.blogs) - BLOGS_NAMED:,} more" if rule.blogs[BLOGS_NAMED:] else "")


@spam.command()
@click.option("--accepted", is_flag=True, help="The accepted blogs that score highest, in place of the doubtful.")
def review(accepted: bool) -> None:
    """Step through the doubtful blogs that you have not ruled on. A network's blogs are decided together."""
    moderation = open_app().spam
    groups = [[case] for case in moderation.reports.top_accepted()] if accepted else moderation.reports.queue()
    while groups:
        group = groups.pop(0)
        spam_views.print_group(group, moderation.reports.why(group[0].id)[1])
        choices = {"a": "[a]llow", "b": "[b]lock", "s": "[s]kip", "q": "[q]uit"}
        choices |= {"o": "[o]ne by one"} if len(group) > 1 else {}
        question = f"{counted(len(groups), 'more group')}. {', '.join(choices.values())}"
        answer = click.prompt(question, "s", type=click.Choice(list(choices), case_sensitive=False), show_choices=False)
        if answer == "q":
            return
        if answer == "o":
            groups[:0] = [[case] for case in group]
        elif answer == "a":
            _tell("Allowed", moderation.decisions.decide("allow", *(case.id for case in group)))
        elif answer == "b":
            _tell("Blocked", moderation.decisions.decide("block", *(case.id for case in group)))
            if alike := moderation.reports.most_like(group[0].id):
                say(f"Next: {counted(len(alike), 'accepted blog')} like it.")
                ids = {case.id for case in alike}
                groups = [[case] for case in alike] + [later for later in groups if later[0].id not in ids]
    say("Nothing is left to review.")


@spam.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@json_option
def rescore(dry_run: bool, as_json: bool) -> None:
    """Judge every stored blog again, under the present settings.

    \b
    FEEDHUNT_SPAM_REJECT_AT=0.6 feedhunt spam rescore --dry-run
    """
    changes = open_app().spam.tuning.rescore(dry_run=dry_run)
    if as_json:
        print_json(changes)
    else:
        spam_views.print_changes(changes, dry_run=dry_run)


@spam.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--undo", is_flag=True, help="Take back what was last learned.")
@json_option
def learn(dry_run: bool, undo: bool, as_json: bool) -> None:
    """Teach the filter from the blogs that you have allowed and blocked, and judge every blog again.

    \b
    feedhunt spam learn --dry-run
    """
    if dry_run and undo:
        raise click.UsageError("Give either --dry-run or --undo.")
    tuning = open_app().spam.tuning
    if undo:
        changes = tuning.unlearn()
    else:
        learning = tuning.learn(dry_run=dry_run)
        changes = learning.changes
        warn(f"{'Would learn' if dry_run else 'Learned'} from {counted(learning.decisions, 'decision')}.")
    if as_json:
        print_json(changes)
    else:
        spam_views.print_changes(changes, dry_run=dry_run)


@spam.command()
def refit() -> None:
    """Print weights that agree better with your decisions, as a line for config.toml."""
    weights = open_app().spam.tuning.refit()
    say("spam_weights = { " + ", ".join(f'"{name}" = {weight:.2f}' for name, weight in weights.items()) + " }")
    warn("Put that line in config.toml; `feedhunt spam rescore --dry-run` then shows what it changes.")
