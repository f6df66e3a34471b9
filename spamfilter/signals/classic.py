"""The classic marks of a spam blog's address and name. Many honest blogs bear one or two.

Their weights are fixed: a sample's hosts and names tell where it was collected, not what spam is.
"""

import re

from spamfilter.hosts import decode_host, free_host_of
from spamfilter.signals.base import CLEAR, Case, Finding, signal
from spamfilter.signals.measures import ramp
from spamfilter.signals.timing import burst

# Between two words: not a dash, a date, an initial or a model number.
_JOINING_HYPHEN = re.compile(r"(?<=[^\W\d_]{2})-(?=[^\W\d_]{2})")


@signal(prior=1.0, is_fixed=True)
def hyphens(case: Case) -> Finding | None:
    host = decode_host(case.host)
    # The hyphen of over-blog.com is not its users' choice.
    chosen = host.removesuffix(free_host_of(host, case.free_hosts) or "")
    in_host, in_name = chosen.count("-"), len(_JOINING_HYPHEN.findall(case.blog.name))
    if in_name == 1 and " " in case.blog.name.strip():
        in_name = 0  # ordinary spelling, as in "Notes of a part-time baker"
    count = max(in_host, in_name)
    if not count:
        return None
    where = f"the domain {host}" if in_host >= in_name else f"the name “{case.blog.name[:80]}”"
    return Finding(CLEAR + (1 - CLEAR) * ramp(count, 1, 3), f"{count} hyphen{'s' * (count > 1)} in {where}")


@signal(prior=0.3, is_fixed=True)
def free_host(case: Case) -> Finding | None:
    host = free_host_of(case.host, case.free_hosts)
    return Finding(1.0, f"hosted free of charge on {host}") if host else None


@signal(prior=12.0, is_fixed=True)
def classic_trio(case: Case) -> Finding | None:
    if all(map(case.finding, (free_host, hyphens, burst))):
        return Finding(1.0, "posts in bursts, under a hyphenated name, on a free host")
    return None
